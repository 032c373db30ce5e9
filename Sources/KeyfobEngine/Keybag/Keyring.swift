import KeyfobCrypto
import KeyfobModel

/// The keys that are in memory. There is no "locked" flag: a class is locked when its key is not here.
final class Keyring {
  let keybag: Keybag
  let device: DeviceKeys
  let cipher: Cipher
  private var classKeys: [Protection: SymmetricKey] = [:]

  /// Makes the device secret and the keybag of a new keychain, which has no passcode.
  static func makeKeybag(in enclave: any Enclave) throws -> [UInt8] {
    let storeID = StoreID.random()
    let (secret, handle) = try enclave.createDeviceSecret(for: storeID)
    let device = try DeviceKeys(deviceSecret: secret, store: storeID)
    let cipher = try Cipher()
    var keybag = Keybag(storeID: storeID, enclave: enclave.kind, enclaveHandle: handle)
    func newKey(for job: String) throws -> [UInt8] {
      try cipher.seal(SymmetricKey.random(), under: device.wrapping, binding: keybag.binding(for: job))
    }
    keybag.deviceBackupKey = try newKey(for: "backup")
    for protection in Protection.allCases where protection != .whenPasscodeSetThisDeviceOnly {
      keybag.classKeys[protection.rawValue] = SecretBytes(try newKey(for: protection.rawValue))
    }
    return try keybag.stored(under: device)
  }

  /// Opens the first sound copy of the keybag, as far as the device secret alone can.
  convenience init(loadingFrom store: Store, enclave: any Enclave) throws {
    let copies = try store.keybagCopies()
    var problem = Failure.damagedStore(store.database.path, "both copies of its keys are unreadable")
    for (keybag, body, authenticator) in copies.compactMap(Keybag.parse) {
      do {
        guard keybag.enclave == enclave.kind else {
          throw Failure(.notAvailable, "this keychain's device secret is in the TPM, which this program cannot use")
        }
        let secret = try enclave.deviceSecret(for: keybag.storeID, handle: keybag.enclaveHandle)
        let device = try DeviceKeys(deviceSecret: secret, store: keybag.storeID)
        guard try device.keybagAuthenticator.verify(authenticator, of: body) else {
          let location = enclave.location(for: keybag.storeID, handle: keybag.enclaveHandle)
          throw Failure(
            .invalidKeychain,
            "the device secret in \(location.quoted) is not the one that this keychain was made with; supply that one")
        }
        try self.init(keybag: keybag, device: device)
        return
      } catch let failure as Failure {
        problem = failure
      }
    }
    throw problem
  }

  private init(keybag: Keybag, device: DeviceKeys) throws {
    self.keybag = keybag
    self.device = device
    cipher = try Cipher()
    for protection in Protection.allCases where !hasPasscode || protection.availability == .always {
      classKeys[protection] = keybag.classKeys[protection.rawValue].flatMap {
        cipher.unwrap($0.revealed, under: device.wrapping, binding: keybag.binding(for: protection.rawValue))
      }
    }
  }

  var hasPasscode: Bool { keybag.passcodeLock != nil }

  var lockState: LockState {
    guard hasPasscode else { return .noPasscode }
    if classKeys[.whenUnlocked] != nil { return .unlocked }
    return classKeys[.afterFirstUnlock] != nil ? .locked : .beforeFirstUnlock
  }

  /// Whether the keybag has a key for this class at all, in memory or not.
  func hasClass(_ protection: Protection) -> Bool { keybag.classKeys[protection.rawValue] != nil }

  subscript(protection: Protection) -> SymmetricKey? { classKeys[protection] }

  /// Throws why the class cannot be used now.
  func key(for protection: Protection) throws -> SymmetricKey {
    if let key = classKeys[protection] { return key }
    throw unavailability(of: protection)
  }

  func unavailability(of protection: Protection) -> Failure {
    guard hasClass(protection) else {
      return Failure(.notAvailable, "\(protection.name) items need a passcode and none is set; set one first")
    }
    let state = lockState == .locked ? "is locked" : "has not been unlocked since it started"
    return Failure(
      .interactionNotAllowed,
      "the keychain \(state), so \(protection.name) items are out of reach, not gone; try again after `keyfob unlock`")
  }
}
