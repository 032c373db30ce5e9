import KeyfobCrypto
import KeyfobModel
import TestSupport
import Testing

@testable import KeyfobSecurity

/// A key pair that the tests share, since an RSA key is slow to make.
struct SamplePair: Sendable, CustomTestStringConvertible {
  private static let rsa2048 = Result { try SamplePair(.rsa, bits: 2048) }
  private static let rsa4096 = Result { try SamplePair(.rsa, bits: 4096) }
  static let sizes = [256, 384, 521, 2048, 4096]

  let key: PrivateKey

  private init(_ kind: KeyKind, bits: Int) throws { key = try .generate(kind, bits: bits) }

  /// A new key on a curve, or the one RSA key of that size.
  init(bits: Int) throws {
    self = try bits < 2048 ? SamplePair(.ellipticCurve, bits: bits) : (bits == 2048 ? Self.rsa2048 : Self.rsa4096).get()
  }

  var isRSA: Bool { key.publicKey.kind == .rsa }
  var secret: SecKey { SecKey(.privateKey(key)) }
  var open: SecKey { SecKey(.publicKey(key.publicKey)) }
  var secretBytes: Data { Data(key.externalRepresentation.revealed) }
  var openBytes: Data { Data(key.publicKey.externalRepresentation) }
  var testDescription: String { secret.description }
}

/// The error that a key function handed back.
struct KeyError: Error, Equatable {
  static let badParameter = KeyError(code: errSecParam)
  static let verifyFailed = KeyError(code: errSecVerifyFailed)

  let code: OSStatus

  static func unwrapping<Value>(_ call: (UnsafeMutablePointer<Unmanaged<CFError>?>) -> Value?) throws -> Value {
    var error: Unmanaged<CFError>?
    if let value = call(&error) { return value }
    let failure = try #require(error).takeRetainedValue()
    #expect(failure.domain == NSOSStatusErrorDomain)
    throw KeyError(code: OSStatus(failure.code))
  }
}

/// The public functions, with `Data` and `throws`.
extension SecKey {
  static func importing(_ data: Data, isRSA: Bool, isPrivate: Bool) throws -> SecKey {
    let attributes = [
      kSecAttrKeyType: isRSA ? kSecAttrKeyTypeRSA : kSecAttrKeyTypeECSECPrimeRandom,
      kSecAttrKeyClass: isPrivate ? kSecAttrKeyClassPrivate : kSecAttrKeyClassPublic,
    ]
    return try KeyError.unwrapping { SecKeyCreateWithData(data as CFData, attributes as CFDictionary, $0) }
  }

  func exported() throws -> Data { try KeyError.unwrapping { SecKeyCopyExternalRepresentation(self, $0) } as Data }

  func signing(_ data: Data, _ algorithm: SecKeyAlgorithm) throws -> Data {
    try KeyError.unwrapping { SecKeyCreateSignature(self, algorithm, data as CFData, $0) } as Data
  }

  func check(_ signature: Data, of data: Data, _ algorithm: SecKeyAlgorithm) throws {
    try KeyError.unwrapping {
      SecKeyVerifySignature(self, algorithm, data as CFData, signature as CFData, $0) ? () : nil
    }
  }

  func encrypting(_ data: Data, _ algorithm: SecKeyAlgorithm) throws -> Data {
    try KeyError.unwrapping { SecKeyCreateEncryptedData(self, algorithm, data as CFData, $0) } as Data
  }

  func decrypting(_ data: Data, _ algorithm: SecKeyAlgorithm) throws -> Data {
    try KeyError.unwrapping { SecKeyCreateDecryptedData(self, algorithm, data as CFData, $0) } as Data
  }

  func exchanging(
    with peer: SecKey, _ algorithm: SecKeyAlgorithm, _ parameters: [SecKeyKeyExchangeParameter: Any] = [:]
  ) throws -> Data {
    try KeyError.unwrapping { SecKeyCopyKeyExchangeResult(self, algorithm, peer, parameters as CFDictionary, $0) }
      as Data
  }
}

extension Data {
  static func noise(_ count: Int) -> Data { Data(Random.bytes(count)) }

  func flippingBit(at offset: Int) -> Data {
    var bytes = [UInt8](self)
    bytes[offset] ^= 1
    return Data(bytes)
  }
}

/// One algorithm, under the name that Swift gives it. That name is all that the Python side is told.
struct NamedAlgorithm: Sendable {
  let name: String
  let algorithm: SecKeyAlgorithm

  init(_ name: String, _ algorithm: SecKeyAlgorithm) { (self.name, self.algorithm) = (name, algorithm) }

  var isRSA: Bool { name.hasPrefix("rsa") }

  /// Random bytes of a length that the algorithm takes.
  func input() -> Data {
    let digestLengths = ["SHA1": 20, "SHA224": 28, "SHA256": 32, "SHA384": 48, "SHA512": 64]
    if name.contains("Message") || name.hasSuffix("AESGCM") { return .noise(1000) }
    return .noise(digestLengths.first { name.hasSuffix($0.key) }?.value ?? 32)
  }
}
