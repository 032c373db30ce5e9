import KeyfobModel

/// Where an engine keeps its store.
package enum Storage: Sendable {
  case folder(KeychainFolder)
  case memory
}

/// The store and the keys, opened on demand and kept in step with what other processes do to them.
final class OpenKeychain {
  /// What a transaction works with.
  struct Context {
    let store: Store
    let state: Store.State
    let keyring: Keyring
    let enclave: any Enclave
  }

  private let storage: Storage
  private let enclave: any Enclave
  private var store: Store?
  private var keyring: Keyring?
  /// The generation at which `keyring` was last seen to match the open store.
  private var generation: Int64?

  init(storage: Storage, enclave: any Enclave) {
    self.storage = storage
    self.enclave = enclave
  }

  func transaction<Result>(writing: Bool, _ body: (Context) throws -> Result) throws -> Result {
    do {
      let store = try openStore()
      return try store.transaction(writing: writing) { state in
        try body(Context(store: store, state: state, keyring: keyring(of: store, in: state), enclave: enclave))
      }
    } catch let failure as Failure where [.readOnly, .inputOutput].contains(failure.status) {
      // A connection that was opened read-only stays so, and the user may put that right while we run.
      close()
      throw failure
    }
  }

  /// Keeps the keys.
  func close() {
    guard case .folder = storage else { return }
    store = nil
    generation = nil
  }

  private func openStore() throws -> Store {
    // A write to a file that has been deleted or replaced would be acknowledged and lost.
    if let store, !store.database.hasMoved { return store }
    try store?.checkReplacement()
    close()
    let opened =
      switch storage {
      case .memory: try Store(inMemoryWith: Keyring.makeKeybag(in: enclave))
      case .folder(let folder): try Store(in: folder) { try Keyring.makeKeybag(in: enclave) }
      }
    store = opened
    return opened
  }

  private func keyring(of store: Store, in state: Store.State) throws -> Keyring {
    if let keyring, generation == state.generation { return keyring }
    let loaded = try Keyring(loadingFrom: store, enclave: enclave)
    // The keys that an unlock brought into memory stay for as long as the keybag is the same.
    let current = if let keyring, keyring.keybag == loaded.keybag { keyring } else { loaded }
    (keyring, generation) = (current, state.generation)
    return current
  }
}
