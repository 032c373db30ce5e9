import KeyfobModel
import Synchronization

/// Every rule of the keychain, behind one function. Any thread may call it, and many processes may share its store.
package final class Engine: Sendable {
  private let clock: any WallClock
  private let keychain: Mutex<OpenKeychain>

  /// Touches nothing until the first request.
  package init(storage: Storage, enclave: any Enclave, clock: any WallClock = SystemClock()) {
    self.clock = clock
    keychain = Mutex(OpenKeychain(storage: storage, enclave: enclave))
  }

  package func handle(_ request: Request, from claim: AppClaim) -> Reply {
    do {
      let operation = try request.operation.validated()
      let access = try GroupAccess(claim)
      return try .success(
        keychain.withLock { keychain in
          try keychain.transaction(writing: operation.isWrite) { context in
            let items = ItemTransaction(
              table: ItemTable(store: context.store), sealer: ItemSealer(keyring: context.keyring), access: access,
              clock: clock, wantsDiagnosis: request.wantsDiagnosis)
            return try perform(operation, on: items, in: context)
          }
        })
    } catch {
      return .failure(Failure(engineError: error))
    }
  }

  /// Folds the log into the store and closes it, unless a request is under way. The next request opens it again.
  package func closeIfIdle() {
    keychain.withLockIfAvailable { $0.close() }
  }

  private func perform(_ operation: Operation, on items: ItemTransaction, in context: OpenKeychain.Context) throws
    -> Outcome
  {
    switch operation {
    case .add(let itemClass, let values): return .items(Matches([try items.add(itemClass, values)]))
    case .copy(let query, let limit, let includingSecrets):
      return .items(try items.copy(query, limit: limit, includingSecrets: includingSecrets))
    case .update(let query, let changes): try items.update(query, changes)
    case .put(let query, let values): try items.put(query, values)
    case .delete(let query): try items.delete(query)
    case .status:
      let keybag = context.keyring.keybag
      return .status(
        KeychainStatus(
          lockState: context.keyring.lockState, enclave: keybag.enclave,
          deviceSecretLocation: context.enclave.location(for: keybag.storeID, handle: keybag.enclaveHandle),
          formatVersion: context.state.format, itemCount: try items.countItems()))
    }
    return .done
  }
}
