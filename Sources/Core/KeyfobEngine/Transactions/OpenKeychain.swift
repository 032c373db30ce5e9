import KeyfobModel
import KeyfobSystem
import Synchronization

/// The store and the keys, opened on demand and kept in step with what other processes do to them.
final class OpenKeychain: Sendable {
  /// What a transaction works with. None of it may outlive the transaction.
  struct Context {
    let store: Store
    let state: Store.State
    let keys: KeyContext
    /// True if there is no store yet, and the transaction reads an empty one in memory.
    let isBlank: Bool
  }

  /// The witness objects, perhaps only because the keys changed after the transaction began.
  private struct Suspicion: Error {}

  let vault: KeyVault
  private let pool: ConnectionPool
  private let witness: WitnessKeeper?
  /// Of the keys that the witness has passed.
  private let witnessedLineage = Atomic(-1)
  private let isBlank: Bool
  private let blank = Mutex<OpenKeychain?>(nil)
  private let onChange: @Sendable (EngineConfiguration.Change) -> Void

  init(_ configuration: EngineConfiguration, isBlank: Bool = false) {
    self.isBlank = isBlank
    witness = configuration.folder.map(WitnessKeeper.init)
    vault = KeyVault(enclaves: configuration.enclaves)
    pool = ConnectionPool(configuration, witness: witness)
    onChange = configuration.onChange
  }

  /// Runs `body` in one transaction. It may be run again from the start, so it must keep nothing from a failed try.
  func transaction<Result: Sendable>(_ use: ConnectionPool.Use, _ body: (Context) throws -> Result) throws -> Result {
    do {
      let result = try pool.withStore(for: use) { try run(on: $0, writing: use.isWrite, body) }
      if use == .write { onChange(.store) }
      return result
    } catch is ConnectionPool.NoStoreYet {
      let keychain = blank.withLock { blank in
        let keychain = blank ?? OpenKeychain(EngineConfiguration(), isBlank: true)
        blank = keychain
        return keychain
      }
      return try keychain.transaction(use, body)
    }
  }

  /// Runs a transaction that stores a new keybag, and takes up the keys that `body` returns only if it commits.
  /// They start locked if there has been a lock since `lockCount`.
  func replaceKeys(lockCount: Int, _ body: (Context) throws -> KeyContext) throws {
    try pool.withStore(for: .write) { store in
      var didCommit = false
      defer { vault.finishPrepared(didCommit: didCommit) }
      try run(on: store, writing: true) { try vault.prepare(body($0).snapshot, lockCount: lockCount) }
      didCommit = true
      store.scrub()
    }
    // This shows the new keys to the witness. The change has been made, whatever comes of it.
    try? transaction(.read) { _ in }
    onChange(.keys)
  }

  var isOpen: Bool { pool.isOpen }

  func foldLog() -> Bool { pool.foldLog() }

  func closeIfIdle() { if pool.closeIfIdle() { vault.forget() } }

  private func run<Result>(on store: Store, writing: Bool, _ body: (Context) throws -> Result) throws -> Result {
    var needsScrub = false
    var isSuspect = false
    defer { if needsScrub { store.scrub() } }
    while true {
      let version = vault.version
      do {
        return try store.transaction(writing: writing) { state in
          needsScrub = state.isScrubPending
          do {
            return try vault.withKeys(for: store, at: state.generation, version: version) { keys in
              if witnessedLineage.load(ordering: .acquiring) != keys.snapshot.lineage {
                try observe(keys.keybag, in: state, isSuspect: isSuspect)
                witnessedLineage.store(keys.snapshot.lineage, ordering: .releasing)
              }
              return try body(Context(store: store, state: state, keys: keys, isBlank: isBlank))
            }
          } catch let missing as MissingEnclave {
            try observe(missing.keybag, in: state, isSuspect: isSuspect)
            throw missing
          } catch let failure as Failure
            where failure.status == .invalidKeychain && witnessedLineage.load(ordering: .acquiring) < 0
          {
            // A copy from before a move has lost its secret on purpose, and the witness can say so.
            if let keybag = try store.keybagCopies().lazy.compactMap(Keybag.parse).first?.keybag {
              try observe(keybag, in: state, isSuspect: isSuspect)
            }
            throw failure
          }
        }
      } catch is KeyVault.KeysChanged {
        continue
      } catch is Suspicion {
        isSuspect = true
      }
    }
  }

  /// Shows the keybag to the witness. Its first objection is only a `Suspicion`.
  private func observe(_ keybag: Keybag, in state: Store.State, isSuspect: Bool) throws {
    do {
      try witness?.observe(Witness.Sighting(of: keybag, generation: Int(clamping: state.generation.number)))
    } catch {
      throw isSuspect ? error : Suspicion()
    }
  }
}
