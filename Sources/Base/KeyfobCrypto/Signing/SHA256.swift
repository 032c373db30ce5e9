internal import CKeyfobCrypto
import KeyfobModel

/// SHA-256 of a message that arrives in pieces. OpenSSL's, since it uses the processor's instructions for it.
package struct SHA256: ~Copyable {
  package static let length = 32

  /// OpenSSL would otherwise look it up by name for each message. It is never changed or freed.
  private nonisolated(unsafe) static let algorithm = EVP_MD_fetch(nil, "SHA256", nil)

  private let context: OpaquePointer

  package init() throws {
    try Libraries.start()
    let context = EVP_MD_CTX_new()
    guard let context, EVP_DigestInit_ex(context, Self.algorithm, nil) == 1 else {
      EVP_MD_CTX_free(context)
      throw Libraries.failure(to: "load SHA-256")
    }
    self.context = context
  }

  deinit { EVP_MD_CTX_free(context) }

  package static func hash(_ message: some ByteSource) throws -> [UInt8] {
    var hash = try SHA256()
    try hash.update(with: message)
    return try hash.finish()
  }

  package mutating func update(with bytes: some ByteSource) throws {
    guard bytes.withUnsafeBytes({ EVP_DigestUpdate(context, $0.baseAddress, $0.count) }) == 1 else {
      throw Libraries.failure(to: "hash")
    }
  }

  /// Call it once, after the last piece.
  package mutating func finish() throws -> [UInt8] {
    var digest = [UInt8](repeating: 0, count: Self.length)
    guard EVP_DigestFinal_ex(context, &digest, nil) == 1 else { throw Libraries.failure(to: "hash") }
    return digest
  }
}
