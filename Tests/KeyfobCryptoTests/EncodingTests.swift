import KeyfobModel
import TestSupport
import Testing

struct EncodingTests {
  private var metadata: Metadata {
    var metadata = Metadata()
    metadata.attributes = [
      .account: .text("zoë\0"), .generic: .data([0, 255]), .port: .integer(.min), .label: .real(-1.5),
      .creationDate: .date(Timestamp(secondsSince2001: 0.1)), Attribute(rawValue: .max): .boolean(true),
    ]
    metadata.discriminator = [UInt8](repeating: 9, count: 130)
    metadata.tags = [.init(name: "", value: "é"), .init(name: "", value: "e\u{301}")]
    metadata.extras["b"] = SecretBytes([1])
    metadata.extras["a"] = SecretBytes([2])
    return metadata
  }

  private func expectRoundTrip<Value: ByteCodable & Equatable>(_ value: Value) throws {
    let bytes = value.encoded()
    #expect(try Value(decoding: bytes) == value)
    #expect(try Value(decoding: value.encoded(paddedToMultipleOf: 64)) == value)
    for length in 0..<bytes.count { #expect(throws: MalformedBytes.self) { try Value(decoding: bytes[0..<length]) } }
  }

  @Test func valuesRoundTripAndTheirPrefixesAreRefused() throws {
    try expectRoundTrip(metadata)
    try expectRoundTrip(Metadata())
    try expectRoundTrip(Protection.allCases)
    try expectRoundTrip([.userPresence, .applicationPassword] as AccessFlags)
    for value in [nil, SecretBytes(utf8: ""), SecretBytes(utf8: "secret")] {
      var content = SecretContent()
      content.value = value
      content.extras = metadata.extras
      try expectRoundTrip(content)
    }
  }

  @Test(arguments: [(0, "00"), (127, "7f"), (128, "8001"), (624_485, "e58e26"), (UInt64.max, "ffffffffffffffffff01")])
  func numbersAreLEB128(number: UInt64, digits: String) throws {
    var writer = ByteWriter()
    writer.write(number: number)
    let bytes = writer.finish()
    var reader = ByteReader(bytes)
    #expect(bytes.hexadecimal == digits)
    #expect(try reader.number() == number)
  }

  @Test func falseLengthsAndBadTextAreRefused() {
    let huge = [UInt8](repeating: 0xFF, count: 9)
    for bytes: [UInt8] in [huge + [1], huge + [2], huge + huge, [5, 97], [1, 0xFF]] {
      #expect(throws: MalformedBytes.self) { try String(decoding: SecretBytes(bytes)) }
    }
  }

  @Test func garbageIsRefusedOrReadConsistently() throws {
    func accepts<Value: ByteCodable & Equatable>(_ type: Value.Type, _ bytes: [UInt8]) throws -> Bool {
      guard let value = try? Value(decoding: SecretBytes(bytes)) else { return false }
      #expect(try Value(decoding: value.encoded()) == value, "\(bytes.hexadecimal)")
      return true
    }
    var generator = SeededGenerator(seed: 3)
    let sound = metadata.encoded().revealed
    var verdicts: Set<Bool> = []
    for round in 0..<1500 {
      var bytes = round.isMultiple(of: 2) ? sound : (0...round % 40).map { _ in .random(in: 0...3, using: &generator) }
      for _ in 0..<2 { bytes[.random(in: bytes.indices, using: &generator)] = generator.next() }
      verdicts.formUnion([try accepts(Metadata.self, bytes), try accepts(SecretContent.self, bytes)])
    }
    #expect(verdicts == [true, false])
  }
}
