import KeyfobCrypto
import KeyfobModel
import Synchronization

/// Checks and changes the passcode. Tries go one at a time, and the slow part never holds the keychain up.
final class Passcodes: Sendable {
  private static let lengths: ClosedRange<Int> = 1...4096

  /// What it takes to try a passcode, as it was when the try began.
  private struct Snapshot {
    let keybag: Keybag
    let deviceKey: SymmetricKey
    var attempts: WrongAttempts
  }

  private struct Memory {
    /// Counts too, so that a full disk does not stop the delays.
    var unsavedAttempts: WrongAttempts?
    /// A hash of the last wrong key: typing the same mistake again is no new guess.
    var lastMistake: [UInt8]?
  }

  private let keychain: OpenKeychain
  private let ledger: ProofLedger
  private let surroundings: Surroundings
  private let memory = Mutex(Memory())

  init(of keychain: OpenKeychain, ledger: ProofLedger, surroundings: Surroundings) {
    self.keychain = keychain
    self.ledger = ledger
    self.surroundings = surroundings
  }

  func unlock(with passcode: SecretBytes) throws {
    try memory.withLock { memory in
      let snapshot = try snapshot(memory)
      guard snapshot.keybag.passcodeLock != nil else { return }
      let key = try verify(passcode, against: snapshot, &memory)
      try keychain.transaction(writing: false) { try $0.keyring.unlock(with: key) }
    }
  }

  /// Checks a passcode that was typed at a prompt, and unlocks nothing.
  func accepts(_ passcode: SecretBytes) throws -> Bool {
    do {
      _ = try memory.withLock { try verify(passcode, against: snapshot($0), &$0) }
      return true
    } catch let failure as Failure where failure.status == .authenticationFailed {
      return false
    }
  }

  /// Sets, changes or removes the passcode, and leaves the keychain unlocked.
  func change(from old: SecretBytes?, to new: SecretBytes?) throws {
    guard Self.lengths.contains(new?.count ?? 1) else {
      throw Failure(.badParameter, "a passcode has 1 to 4,096 bytes; choose another")
    }
    try memory.withLock { memory in
      let snapshot = try snapshot(memory)
      let keybag = snapshot.keybag
      guard keybag.passcodeLock != nil || new != nil else { return }
      guard (keybag.passcodeLock == nil) == (old == nil) else {
        throw old == nil
          ? Failure(.authenticationFailed, "the keychain has a passcode already; give it in order to change it")
          : Failure(.badParameter, "the keychain has no passcode to change; set one instead")
      }
      let oldKey = try old.map { try verify($0, against: snapshot, &memory) }
      let lock = PasscodeLock(hash: PasswordHash(cost: surroundings.passwordCost))
      let newKey = try new.map { try lock.wrappingKey(for: $0, deviceKey: snapshot.deviceKey, store: keybag.storeID) }

      try keychain.replaceKeyring { context in
        guard context.keyring.keybag == keybag else { throw Failure.passcodeChangedMeanwhile }
        let old = try context.keyring.copy(unlockedWith: oldKey)
        let new = try old.withNewClassKeys(under: newKey.map { (lock, $0) })
        try Rekeying(store: context.store, from: old, to: new, at: surroundings.clock.now).run()
        return new
      }
      ledger.forgetProofs()
    }
  }

  /// What a restart forgets.
  func forget() { memory.withLock { $0 = Memory() } }

  private func snapshot(_ memory: Memory) throws -> Snapshot {
    try keychain.transaction(writing: false) { context in
      let saved: WrongAttempts? = try context.store.setting(WrongAttempts.settingName)
      return Snapshot(
        keybag: context.keyring.keybag, deviceKey: context.keyring.device.wrapping,
        attempts: memory.unsavedAttempts ?? saved ?? WrongAttempts())
    }
  }

  /// Returns the wrapping key if the passcode is right.
  private func verify(_ passcode: SecretBytes, against snapshot: Snapshot, _ memory: inout Memory) throws
    -> SymmetricKey
  {
    guard let lock = snapshot.keybag.passcodeLock else { throw AuthenticationError.passcodeNotSet.failure }
    var attempts = snapshot.attempts
    let now = surroundings.clock.now
    if now < attempts.last {
      // The clock was set back. The wait starts again, and does not last until the clock catches up.
      attempts.last = now
      save(attempts, &memory)
    }
    guard attempts.remainingDelay(at: now) == 0 else {
      throw Failure(.authenticationFailed, "there have been too many wrong passcodes; \(advice(attempts, at: now))")
    }

    let key = try lock.wrappingKey(for: passcode, deviceKey: snapshot.deviceKey, store: snapshot.keybag.storeID)
    if try snapshot.keybag.opens(with: key) {
      if attempts.count > 0 { save(WrongAttempts(), &memory) }
      memory.lastMistake = nil
      ledger.clearMisses()
      return key
    }
    let mistake = try KeyedHash(key: key).hash([UInt8]())
    if mistake != memory.lastMistake {
      attempts = WrongAttempts(count: attempts.count + 1, last: now)
      save(attempts, &memory)
    }
    memory.lastMistake = mistake
    throw Failure(.authenticationFailed, "the passcode is wrong; \(advice(attempts, at: now))")
  }

  private func save(_ attempts: WrongAttempts, _ memory: inout Memory) {
    let saved: Void? = try? keychain.transaction(writing: true) {
      try $0.store.set(attempts, as: WrongAttempts.settingName)
    }
    memory.unsavedAttempts = saved == nil ? attempts : nil
  }

  private func advice(_ attempts: WrongAttempts, at now: Timestamp) -> String {
    let seconds = Int(attempts.remainingDelay(at: now).rounded(.up))
    return switch seconds {
    case 0: "try again"
    case 1...90: "try again in \(seconds) second\(seconds == 1 ? "" : "s")"
    default: "try again in \((seconds + 59) / 60) minutes"
    }
  }
}
