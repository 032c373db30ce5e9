internal import CKeyfobCrypto
import KeyfobModel

/// HMAC-SHA-256 under one key. It keeps its OpenSSL context, so it serves one thread at a time.
package final class KeyedHash {
  package static let length = 32

  private let context: OpaquePointer

  package init(key: some ByteSource) throws {
    try Libraries.start()
    guard let context = key.withUnsafeBytes({ keyfob_hmac_sha256_new($0.start, $0.count) }) else {
      throw Libraries.failure(to: "load HMAC-SHA-256")
    }
    self.context = context
  }

  deinit { EVP_MAC_CTX_free(context) }

  package func hash(_ message: some ByteSource) throws -> [UInt8] {
    var digest = [UInt8](repeating: 0, count: Self.length)
    var written = 0
    guard EVP_MAC_init(context, nil, 0, nil) == 1,
      message.withUnsafeBytes({ EVP_MAC_update(context, $0.start, $0.count) }) == 1,
      EVP_MAC_final(context, &digest, &written, Self.length) == 1
    else { throw Libraries.failure(to: "hash") }
    return digest
  }

  /// Compares in constant time.
  package func verify(_ digest: [UInt8], of message: some ByteSource) throws -> Bool {
    try digest.count == Self.length && CRYPTO_memcmp(digest, hash(message), Self.length) == 0
  }
}
