import KeyfobCrypto
import KeyfobModel
import KeyfobSystem

/// Everything outside an engine that it depends on. A virtual device differs from a real one only in this.
package struct EngineConfiguration: Sendable {
  /// What an engine has just changed.
  package enum Change: Sendable {
    /// A write has committed.
    case store
    /// The keychain was locked, unlocked or restarted, or its passcode changed.
    case keys
  }

  package var storage: Storage
  /// A new keychain uses the software one.
  package var enclaves: [EnclaveKind: any Enclave]
  package var authenticator: any Authenticator = AbsentAuthenticator()
  package var clock: any WallClock = SystemClock()
  /// For the pages that SQLite keeps on the connection that writes, and on each that reads while that one is busy.
  package var cacheKibibytes = (writer: 16 << 10, reader: 16 << 10)
  package var synchronizer: (any Synchronizer)?
  /// Whether a login that an app adds to the user's own is synchronizable.
  package var syncsNewLogins: @Sendable () -> Bool = { false }
  /// Called on the thread that made the change, and must not block.
  package var onChange: @Sendable (Change) -> Void = { _ in }

  /// The keychain in a folder, with its device secret in a file.
  package init(_ folder: KeychainFolder) {
    storage = .folder(folder)
    enclaves = [.software: SoftwareEnclave(folder)]
  }

  /// A keychain that lasts as long as its engine.
  package init() {
    storage = .memory
    enclaves = [.software: MemoryEnclave()]
  }

  /// Nil for a keychain in memory.
  var folder: KeychainFolder? {
    if case .folder(let folder) = storage { folder } else { nil }
  }

  func enclave(_ kind: EnclaveKind) throws -> any Enclave {
    guard let enclave = enclaves[kind] else {
      throw Failure(.notAvailable, "only the daemon can use the TPM; start it with `keyfob unlock`")
    }
    return enclave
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

/// For a program's own process, which has nobody to ask.
package struct AbsentAuthenticator: Authenticator {
  package init() {}

  package func sensors() -> Sensors { Sensors() }
  package func ask(_ prompt: PromptRequest, isAbandoned: () -> Bool) -> Answer { .refused(.notInteractive) }
}
