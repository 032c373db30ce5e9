import KeyfobCrypto
import KeyfobModel
import Testing

struct RedactionTests {
  private func renderings(of value: Any) -> [String] {
    var dumped = ""
    dump(value, to: &dumped)
    return ["\(value)", String(reflecting: value), dumped]
  }

  /// Whatever holds a secret prints the same for any two secrets, so it shows nothing of either.
  @Test func secretsAndKeysAreNeverShown() throws {
    func holders(of text: String) throws -> [Any] {
      let secret = SecretBytes(utf8: text)
      let key = try SymmetricKey(derivedFrom: secret, salt: [], purpose: "test")
      var values = ItemValues(value: secret)
      values.secretExtras = ["note": secret]
      var content = SecretContent()
      content.value = secret
      return [secret, key, [key], content, Request(.add(.genericPassword, values))]
    }
    for (first, second) in try zip(holders(of: "hunter2"), holders(of: "correct horse battery staple")) {
      #expect(renderings(of: first) == renderings(of: second))
      #expect(renderings(of: first).allSatisfy { $0.contains("<redacted>") })
    }
  }
}
