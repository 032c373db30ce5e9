import KeyfobModel

/// Every rule of the keychain, behind one function. Any thread may call it, and many processes may share its store.
package final class Engine: Sendable {
  let surroundings: Surroundings
  let ledger = ProofLedger()
  let passcodes: Passcodes
  private let keychain: OpenKeychain

  /// Touches nothing until the first request.
  package init(_ surroundings: Surroundings) {
    self.surroundings = surroundings
    keychain = OpenKeychain(storage: surroundings.storage, enclave: surroundings.enclave)
    passcodes = Passcodes(of: keychain, ledger: ledger, surroundings: surroundings)
  }

  /// Blocks while a prompt waits, or until `isAbandoned` says that the caller has gone.
  package func handle(_ request: Request, from claim: AppClaim, isAbandoned: @escaping () -> Bool = { false }) -> Reply
  {
    do {
      var authentication = Authentication(request.authentication, by: claim, in: self, isAbandoned: isAbandoned)
      switch try request.operation.validated() {
      case .lock: lock()
      case .unlock(let passcode): try passcodes.unlock(with: passcode)
      case .changePasscode(let old, let new): try passcodes.change(from: old, to: new)
      case .invalidateContext: authentication.invalidateContext()
      case .evaluate(let challenge, let prompting):
        return .success(.verdict(try authentication.evaluate(challenge, prompting: prompting)))
      case let operation:
        let access = try GroupAccess(claim)
        return try authentication.supplying { gate in
          try keychain.transaction(writing: operation.isWrite) { context in
            let items = ItemTransaction(
              table: ItemTable(store: context.store), sealer: ItemSealer(keyring: context.keyring), access: access,
              gate: gate, clock: surroundings.clock, wantsDiagnosis: request.wantsDiagnosis)
            return .success(try perform(operation, on: items, in: context))
          }
        }
      }
      return .success(.done)
    } catch {
      return .failure((error as? AuthenticationError)?.failure ?? Failure(engineError: error))
    }
  }

  package func lockState() throws -> LockState { try keychain.transaction(writing: false) { $0.keyring.lockState } }

  /// Forgets everything that is only in memory, as switching off does.
  package func restart() {
    keychain.forgetKeys()
    passcodes.forget()
    ledger.forgetProofs()
  }

  /// Notes that the lock screen has just accepted a finger or a face.
  package func recordBiometricUnlock() { ledger.recordBiometricUnlock(at: surroundings.clock.now) }

  /// Folds the log into the store, closes it and wipes the keys, unless a request is under way.
  package func closeIfIdle() { keychain.closeIfIdle() }

  private func lock() {
    // This reads nothing from the store, so that no fault there can keep a keychain open.
    keychain.lock()
    ledger.forgetProofs()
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
    case .inventory(let query): return .inventory(try items.inventory(query))
    case .status:
      let keybag = context.keyring.keybag
      return .status(
        KeychainStatus(
          lockState: context.keyring.lockState, enclave: keybag.enclave,
          deviceSecretLocation: context.enclave.location(for: keybag.storeID, handle: keybag.enclaveHandle),
          formatVersion: context.state.format, itemCount: try items.countItems()))
    default: throw Failure.unexpectedReply
    }
    return .done
  }
}
