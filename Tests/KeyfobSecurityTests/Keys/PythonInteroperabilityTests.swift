import KeyfobCrypto
import KeyfobModel
import TestSupport
import Testing

@testable import KeyfobSecurity

private let python = "/usr/bin/python3"

@Suite(.needs("python3-cryptography") { (try? Subprocess.run([python, "-c", "import cryptography"]).code) == 0 })
struct PythonInteroperabilityTests {
  private struct Request: Encodable {
    struct Case: Encodable {
      let name: String
      let input, output: Data
    }

    let key: Data
    let cases: [Case]
  }

  /// Stands in for a TPM: it can only sign a digest of the curve's width, and multiply a point.
  private struct DeviceKey: HeldKey {
    let key: PrivateKey
    var publicKey: PublicKey { key.publicKey }
    var extraAttributes: [String: AnyObject] { [:] }

    func perform(_ use: KeyUse) throws -> SecretBytes {
      let device = HardwareKey(publicKey: publicKey) { digest in
        #expect(digest.count == publicKey.blockSize || publicKey.sizeInBits == 521)
        let algorithm = SecKeyAlgorithm.ecdsaSignatureDigestRFC4754.name
        return try key.perform(KeyUse(.sign, algorithm: algorithm, input: SecretBytes(digest))).revealed
      } sharedSecret: { peer in
        let algorithm = SecKeyAlgorithm.ecdhKeyExchangeStandard.name
        return try key.perform(KeyUse(.exchange, algorithm: algorithm, input: SecretBytes(peer)))
      }
      return try device.perform(use)
    }
  }

  @Test(arguments: SamplePair.sizes) func everyAlgorithmWorksInBothDirections(bits: Int) throws {
    let pair = try SamplePair(bits: bits)
    try trade(with: pair, using: pair.secret)
  }

  @Test(arguments: [256, 384, 521]) func everyCurveAlgorithmWorksOverADevice(bits: Int) throws {
    let pair = try SamplePair(bits: bits)
    try trade(with: pair, using: SecKey(.held(DeviceKey(key: pair.key))))
  }

  private func trade(with pair: SamplePair, using key: SecKey) throws {
    let algorithms = NamedAlgorithm.all.filter { $0.isRSA == pair.isRSA }
    let cases = try algorithms.map { named -> Request.Case in
      if named.name.contains("KeyExchange") {
        let peer = try SamplePair(bits: pair.key.publicKey.sizeInBits)
        let secret = try key.exchanging(
          with: peer.open, named.algorithm, [.requestedSize: 77, .sharedInfo: Data("context".utf8)])
        return .init(name: named.name, input: peer.openBytes, output: secret)
      }
      let input = named.input()
      let operation = named.name.contains("Signature") ? key.signing : pair.open.encrypting
      return .init(name: named.name, input: input, output: try operation(input, named.algorithm))
    }

    let result = try Subprocess.run(
      [python, "\(Project.root)/Tests/KeyfobSecurityTests/Keys/peer.py"],
      input: JSONEncoder().encode(Request(key: pair.secretBytes, cases: cases)))
    try #require(result.code == 0, "\(result.errors)")
    let answers = try JSONDecoder().decode([Data].self, from: result.bytes)
    try #require(answers.count == (pair.isRSA ? 34 : 53))

    for (named, (ours, answer)) in zip(algorithms, zip(cases, answers)) {
      if named.name.contains("KeyExchange") {
        #expect(answer == ours.output, "\(named.name)")
      } else if named.name.contains("Signature") {
        try pair.open.check(answer, of: ours.input, named.algorithm)
        #expect(throws: KeyError.verifyFailed, "\(named.name)") {
          try pair.open.check(answer, of: ours.input.flippingBit(at: 3), named.algorithm)
        }
      } else {
        let zeros = named.algorithm == .rsaEncryptionRaw ? answer.count - ours.input.count : 0
        #expect(try key.decrypting(answer, named.algorithm) == Data(count: zeros) + ours.input, "\(named.name)")
      }
    }
  }
}
