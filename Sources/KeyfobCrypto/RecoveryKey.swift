internal import CKeyfobCrypto
import KeyfobModel

/// An X25519 key pair made from a seed. Anyone with the public half can seal a box that only the seed opens.
package struct RecoveryKey {
  package let publicKey: [UInt8]
  private let secretKey: SymmetricKey

  package init(seed: SymmetricKey) throws {
    try Libraries.start()
    var publicKey = [UInt8](repeating: 0, count: crypto_box_publickeybytes())
    secretKey = try SymmetricKey { secretKey in
      let result = seed.withUnsafeBytes { seed -> Int32 in
        guard let output = secretKey.start, let input = seed.start else { return -1 }
        return crypto_box_seed_keypair(&publicKey, output, input)
      }
      guard result == 0 else { throw Libraries.failure(to: "make a key pair") }
    }
    self.publicKey = publicKey
  }

  /// libsodium's sealed box.
  package static func seal(_ message: [UInt8], to publicKey: [UInt8]) throws -> [UInt8] {
    try Libraries.start()
    var box = [UInt8](repeating: 0, count: message.count + crypto_box_sealbytes())
    guard publicKey.count == crypto_box_publickeybytes(),
      crypto_box_seal(&box, message, UInt64(message.count), publicKey) == 0
    else { throw Libraries.failure(to: "seal a box") }
    return box
  }

  /// Nil if the box was not sealed to this key.
  package func open(_ box: [UInt8]) -> [UInt8]? {
    guard box.count > crypto_box_sealbytes() else { return nil }
    var message = [UInt8](repeating: 0, count: box.count - crypto_box_sealbytes())
    let result = secretKey.withUnsafeBytes { key in
      key.start.map { crypto_box_seal_open(&message, box, UInt64(box.count), publicKey, $0) }
    }
    return result == 0 ? message : nil
  }
}
