import KeyfobCrypto
import KeyfobModel

/// Keeps the device secret, which ties a store to one machine.
package protocol Enclave: Sendable {
  var kind: EnclaveKind { get }

  /// Makes a device secret and keeps it durably. The keybag stores the handle that comes back with it.
  func createDeviceSecret(for store: StoreID) throws -> (secret: SecretBytes, handle: [UInt8])

  /// Throws if the secret cannot be had. It never makes a new one.
  func deviceSecret(for store: StoreID, handle: [UInt8]) throws -> SecretBytes

  /// Where the secret is, for a person to read.
  func location(for store: StoreID, handle: [UInt8]) -> String
}

/// Names a store for good.
package struct StoreID: Hashable, Sendable {
  package let bytes: [UInt8]

  static func random() -> StoreID { StoreID(bytes: Random.bytes(16)) }
}

/// The enclave of a device that lives in memory.
package struct MemoryEnclave: Enclave {
  private let secret = SecretBytes(count: 32, filling: Random.fill)

  package init() {}

  package var kind: EnclaveKind { .software }

  package func createDeviceSecret(for store: StoreID) -> (secret: SecretBytes, handle: [UInt8]) { (secret, []) }
  package func deviceSecret(for store: StoreID, handle: [UInt8]) -> SecretBytes { secret }
  package func location(for store: StoreID, handle: [UInt8]) -> String { "memory" }
}
