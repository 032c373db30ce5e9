import KeyfobSecurity
import Testing

@Suite struct RandomBytesTests {
  @Test(arguments: [0, 1, 255, 256, 257, 1000])
  func fillsExactlyTheBytesAskedFor(count: Int) {
    // A byte that is written stays zero through all 16 rounds once in 2^128.
    var bitsSeen = [UInt8](repeating: 0, count: count + 8)
    for _ in 0..<16 {
      var bytes = [UInt8](repeating: 0, count: bitsSeen.count)
      #expect(SecRandomCopyBytes(kSecRandomDefault, count, &bytes) == errSecSuccess)
      bitsSeen = zip(bitsSeen, bytes).map(|)
    }
    #expect(!bitsSeen.prefix(count).contains(0))
    #expect(bitsSeen.dropFirst(count).allSatisfy { $0 == 0 })
  }

  @Test func twoCallsDiffer() {
    var first = [UInt8](repeating: 0, count: 32)
    var second = first
    #expect(SecRandomCopyBytes(nil, first.count, &first) == errSecSuccess)
    #expect(SecRandomCopyBytes(nil, second.count, &second) == errSecSuccess)
    #expect(first != second)
  }

  @Test func aNegativeCountIsRefused() {
    var bytes: [UInt8] = [7]
    #expect(SecRandomCopyBytes(kSecRandomDefault, -1, &bytes) == errSecParam)
    #expect(bytes == [7])
  }
}
