import KeyfobCrypto
import KeyfobModel
import KeyfobSystem
import Synchronization

/// Holds the current keys, and lends a context for them to each transaction.
///
/// Locking, unlocking and changing the passcode each put a new snapshot in place, and never wait for the store. A
/// transaction borrows its keys only once it has begun, so one that is still waiting for the write lock has none.
final class KeyVault: Sendable {
  /// The keybag was replaced after the transaction began, so its rows and the keys do not match. It must start again.
  struct KeysChanged: Error {}

  private static let idleContextLimit = 4

  private struct State {
    var current: KeySnapshot?
    /// The keys of a passcode change that is committing. A reader may see its rows before they become `current`.
    var pending: KeySnapshot?
    /// Where `current` was last seen to match the store's keybag.
    var verifiedAt: Store.Generation?
    var idle: [KeyContext] = []
    /// The contexts on loan that have the keys which a lock takes away.
    var lentUnlocked: [ObjectIdentifier] = []
    var lockCount = 0
  }

  private let enclaves: [EnclaveKind: any Enclave]
  private let state = Monitor(State())
  /// Opening the device secret can take a TPM seconds, and one thread's doing so serves them all.
  private let loading = Monitor(())
  private let replacements = Atomic(0)

  init(enclaves: [EnclaveKind: any Enclave]) { self.enclaves = enclaves }

  /// Rises whenever the keys become those of another keybag. A transaction reads it before it begins.
  var version: Int { replacements.load(ordering: .acquiring) }
  /// Rises at each lock.
  var lockCount: Int { state.withLock { $0.lockCount } }

  /// Runs `body` with the keys that match what the transaction sees.
  ///
  /// - Throws: `KeysChanged` if those are no longer in memory.
  func withKeys<Result>(
    for store: Store, at generation: Store.Generation, version: Int, _ body: (KeyContext) throws -> Result
  ) throws -> Result {
    let keys =
      try state.withLock { state in state.verifiedAt == generation ? try lend(state.current, from: &state) : nil }
      ?? matchingKeys(for: store, at: generation, version: version)
    defer { takeBack(keys) }
    keys.generation = generation
    return try body(keys)
  }

  /// Checking a passcode is slow. If there has been a lock since `lockCount`, that is the later wish, and this throws.
  func unlock(with wrappingKey: SymmetricKey, lockCount: Int) throws {
    try state.withLock { state in
      guard state.lockCount == lockCount else {
        throw Failure(.interactionNotAllowed, "the keychain was locked while the passcode was checked; unlock it again")
      }
      guard let current = state.current else { throw Failure.passcodeChangedMeanwhile }
      state.current = try current.unlocked(with: wrappingKey)
      state.idle = []
    }
  }

  /// Takes the keys away from every later transaction. Returns false if there is no passcode, and so nothing to lock.
  func lock(fully: Bool = false) -> Bool {
    state.withLock { state in
      state.lockCount += 1
      state.current = fully ? state.current?.fullyLocked : state.current?.locked
      state.pending = fully ? state.pending?.fullyLocked : state.pending?.locked
      state.idle = []
      return state.current?.hasPasscode ?? false
    }
  }

  /// Waits for the transactions that began before a lock. As each ends, its copy of the keys is wiped.
  func waitForUnlockedLoans(atMost limit: Duration) {
    state.wait(atMost: limit) { $0.lentUnlocked.isEmpty || $0.current?.lockState == .unlocked }
  }

  /// Offers new keys to the readers, just before their keybag commits. A lock since `lockCount` holds for them too.
  func prepare(_ new: KeySnapshot, lockCount: Int) {
    state.withLock { $0.pending = $0.lockCount == lockCount ? new : new.locked }
  }

  func finishPrepared(didCommit: Bool) {
    state.withLock { state in
      if didCommit { replace(with: state.pending, in: &state) }
      state.pending = nil
    }
  }

  func forget() { state.withLock { replace(with: nil, in: &$0) } }

  /// The keys that an unlock brought into memory stay for as long as the keybag is the same.
  private func matchingKeys(for store: Store, at generation: Store.Generation, version: Int) throws -> KeyContext {
    let copies = try store.keybagCopies()
    return try loading.withLock { _ in
      let known: KeyContext? = try state.withLock { state in
        for case let snapshot? in [state.current, state.pending] {
          guard try copies.contains(snapshot.keybag.stored(under: DeviceKeys(snapshot.deviceKeys))) else { continue }
          if snapshot === state.current { state.verifiedAt = generation }
          return try lend(snapshot, from: &state)
        }
        guard version == self.version else { throw KeysChanged() }
        // Another program has replaced the keybag, and the old keys must not outlive it.
        state.current = nil
        state.idle = []
        return nil
      }
      if let known { return known }
      let loaded = try KeyContext.load(from: store, enclaves: enclaves)
      return try state.withLock { state in
        guard version == self.version else { throw KeysChanged() }
        replace(with: loaded.snapshot, in: &state)
        state.verifiedAt = generation
        return loaded
      }
    }
  }

  private func replace(with snapshot: KeySnapshot?, in state: inout State) {
    state.current = snapshot
    state.verifiedAt = nil
    state.idle = []
    replacements.add(1, ordering: .releasing)
  }

  private func lend(_ snapshot: KeySnapshot?, from state: inout State) throws -> KeyContext? {
    guard let snapshot else { return nil }
    let keys = try (snapshot === state.current ? state.idle.popLast() : nil) ?? KeyContext(snapshot)
    if snapshot.lockState == .unlocked { state.lentUnlocked.append(ObjectIdentifier(keys)) }
    return keys
  }

  private func takeBack(_ keys: KeyContext) {
    state.withLock { state in
      if let loan = state.lentUnlocked.firstIndex(of: ObjectIdentifier(keys)) { state.lentUnlocked.remove(at: loan) }
      if keys.snapshot === state.current, state.idle.count < Self.idleContextLimit { state.idle.append(keys) }
    }
  }
}
