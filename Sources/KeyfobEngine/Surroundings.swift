import KeyfobCrypto

/// Everything outside an engine that it depends on. A virtual device differs from a real one only in this.
package struct Surroundings: Sendable {
  package var storage: Storage
  package var enclave: any Enclave
  package var authenticator: any Authenticator = AbsentAuthenticator()
  package var clock: any WallClock = SystemClock()

  /// The keychain in a folder, with its device secret in a file.
  package init(_ folder: KeychainFolder) {
    storage = .folder(folder)
    enclave = SoftwareEnclave(folder)
  }

  /// A keychain that lasts as long as its engine.
  package init() {
    storage = .memory
    enclave = MemoryEnclave()
  }

  /// Follows from the storage, so that nothing on a disk can be given a cheap passcode.
  var passwordCost: PasswordHash.Cost {
    if case .memory = storage { .negligible } else { .standard }
  }
}

package enum Storage: Sendable {
  case folder(KeychainFolder)
  case memory
}
