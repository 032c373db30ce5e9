import KeyfobCrypto
import KeyfobModel
import Testing

struct SigningVectorTests {
  /// RFC 8032, section 7.1, test 1.
  @Test func ed25519MatchesItsStandard() throws {
    let digits = Array("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60")
    let seed = stride(from: 0, to: 64, by: 2).compactMap { UInt8(String(digits[$0...$0 + 1]), radix: 16) }
    let key = try Ed25519.PrivateKey(seed: SecretBytes(seed))
    let signature = try key.signature(of: [])
    #expect(key.publicKey.hexadecimal == "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a")
    #expect(
      signature.hexadecimal == "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
        + "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b")
    #expect(try Ed25519.verify(signature, of: [], by: key.publicKey))
    #expect(try !Ed25519.verify(signature, of: [0], by: key.publicKey))
    #expect(try !Ed25519.verify(signature.dropLast(), of: [], by: key.publicKey))
    #expect(try !Ed25519.verify(signature, of: [], by: []))
  }

  /// FIPS 180-2, appendix B.3: a million times the letter a.
  @Test func sha256TakesItsMessageInPieces() throws {
    var hash = try SHA256()
    for length in [0, 1, 63, 999_936] { try hash.update(with: [UInt8](repeating: 0x61, count: length)) }
    let digest = try hash.finish()
    #expect(digest.hexadecimal == "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0")
  }
}
