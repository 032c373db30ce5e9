internal import CKeyfobCrypto
import KeyfobModel

/// AES-256-GCM. A sealed box is a random 12-byte nonce, the ciphertext and a 16-byte tag.
///
/// It reuses one OpenSSL context, which halves the cost of a small box. So it is not thread-safe, and the last key
/// stays in its memory until it is freed.
package final class Cipher {
  package static let nonceLength = 12
  package static let tagLength = 16
  package static let overhead = nonceLength + tagLength

  private let context: OpaquePointer

  package init() throws {
    try Libraries.start()
    let algorithm = EVP_CIPHER_fetch(nil, "AES-256-GCM", nil)
    defer { EVP_CIPHER_free(algorithm) }
    guard let context = EVP_CIPHER_CTX_new() else { throw Libraries.failure(to: "allocate") }
    self.context = context
    guard EVP_CipherInit_ex2(context, algorithm, nil, nil, 1, nil) == 1 else {
      throw Libraries.failure(to: "load AES-256-GCM")
    }
  }

  deinit { EVP_CIPHER_CTX_free(context) }

  /// Encrypts and authenticates `plaintext`.
  ///
  /// - Parameters:
  ///   - plaintext: The bytes to encrypt.
  ///   - key: The key.
  ///   - associatedData: Authenticated, but not stored in the box. `open` must be given the same bytes.
  /// - Returns: The sealed box.
  package func seal(
    _ plaintext: some ByteSource, under key: SymmetricKey, binding associatedData: some ByteSource
  ) throws -> [UInt8] {
    var box = [UInt8](repeating: 0, count: plaintext.count + Self.overhead)
    let didSeal = box.withUnsafeMutableBytes { box in
      let parts = Parts(box)
      Random.fill(parts.nonce)
      return key.withUnsafeBytes { EVP_CipherInit_ex2(context, nil, $0.start, parts.nonce.start, 1, nil) } == 1
        && associatedData.withUnsafeBytes { process($0, into: nil) }
        && plaintext.withUnsafeBytes { process($0, into: parts.body.start) } && AuthenticatedCipher.finish(context)
        && EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, Int32(Self.tagLength), parts.tag.baseAddress) == 1
    }
    guard didSeal else { throw Libraries.failure(to: "encrypt") }
    return box
  }

  /// Decrypts a box. Returns nil if it was altered, or the key or the associated data is wrong.
  package func open(_ box: [UInt8], under key: SymmetricKey, binding associatedData: SecretBytes) -> SecretBytes? {
    plaintext(of: box, under: key, binding: associatedData)
  }

  /// Like `open(_:under:binding:)`, for a key that was just decrypted. It avoids copying that key into the arena.
  package func open(_ box: [UInt8], underOpened key: SecretBytes, binding associatedData: SecretBytes) -> SecretBytes? {
    key.count == SymmetricKey.length ? plaintext(of: box, under: key, binding: associatedData) : nil
  }

  /// Opens a box that holds one key, straight into locked memory.
  package func unwrap(_ box: [UInt8], under key: SymmetricKey, binding associatedData: some ByteSource) -> SymmetricKey?
  {
    guard box.count == SymmetricKey.length + Self.overhead else { return nil }
    var didOpen = false
    let unwrapped = SymmetricKey { didOpen = open(box, into: $0, under: key, binding: associatedData) }
    return didOpen ? unwrapped : nil
  }

  private struct Parts {
    let nonce, body, tag: UnsafeMutableRawBufferPointer

    init(_ box: UnsafeMutableRawBufferPointer) {
      nonce = .init(rebasing: box[0..<nonceLength])
      body = .init(rebasing: box[nonceLength..<box.count - tagLength])
      tag = .init(rebasing: box[box.count - tagLength..<box.count])
    }
  }

  private func plaintext(of box: [UInt8], under key: some ByteSource, binding associatedData: some ByteSource)
    -> SecretBytes?
  {
    guard box.count >= Self.overhead else { return nil }
    var didOpen = false
    let plaintext = SecretBytes(count: box.count - Self.overhead) { output in
      didOpen = open(box, into: output, under: key, binding: associatedData)
    }
    return didOpen ? plaintext : nil
  }

  private func open(
    _ box: [UInt8], into output: UnsafeMutableRawBufferPointer, under key: some ByteSource,
    binding associatedData: some ByteSource
  ) -> Bool {
    box.withUnsafeBytes { box in
      // OpenSSL only reads these, but takes the tag through a mutable pointer.
      let parts = Parts(UnsafeMutableRawBufferPointer(mutating: box))
      let didBegin = key.withUnsafeBytes {
        keyfob_gcm_begin_opening(context, $0.start, parts.nonce.start, parts.tag.baseAddress, parts.tag.count) == 1
      }
      return didBegin && associatedData.withUnsafeBytes { process($0, into: nil) }
        && process(UnsafeRawBufferPointer(parts.body), into: output.start) && AuthenticatedCipher.finish(context)
    }
  }

  private func process(_ input: UnsafeRawBufferPointer, into output: UnsafeMutablePointer<UInt8>?) -> Bool {
    guard let count = Int32(exactly: input.count) else { return false }
    var written: Int32 = 0
    return count == 0 || EVP_CipherUpdate(context, output, &written, input.start, count) == 1
  }
}
