/// Which class keys are in memory.
package enum LockState: String, Sendable, ByteCodable {
  case noPasscode = "no-passcode"
  case beforeFirstUnlock = "before-first-unlock"
  case unlocked
  case locked
}

/// What holds the device secret.
package enum EnclaveKind: String, Sendable, ByteCodable {
  case software
  case tpm
}

/// What protects a keychain now.
package struct KeychainStatus: Equatable, Sendable {
  package var lockState: LockState
  package var enclave: EnclaveKind
  /// Where the device secret is, in words or as a path.
  package var deviceSecretLocation: String
  package var formatVersion: Int
  /// Only the caller's own items count.
  package var itemCount: Int

  package init(
    lockState: LockState, enclave: EnclaveKind, deviceSecretLocation: String, formatVersion: Int, itemCount: Int
  ) {
    self.lockState = lockState
    self.enclave = enclave
    self.deviceSecretLocation = deviceSecretLocation
    self.formatVersion = formatVersion
    self.itemCount = itemCount
  }
}
