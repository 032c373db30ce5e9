import KeyfobCrypto
import KeyfobModel

/// Takes a request about items through ownership and authentication to its transaction.
final class ItemRequest {
  private let caller: Caller
  private let engine: Engine
  private let access: GroupAccess
  private let wantsDiagnosis: Bool
  /// The key that the request's passcode gave. It stands in for ownership, and for an unlock.
  private let passcodeKey: SymmetricKey?
  private let sideband: Sideband?
  private let authentication: Authentication
  /// Set if the change is to be recorded.
  private var cause: String?
  private var mayApplyArrivals: Bool
  /// Whether the operation that is being carried out can give away a secret.
  private var reachesSecrets = true

  init(_ request: Request, from caller: Caller, in engine: Engine, authentication: Authentication) throws {
    self.caller = caller
    self.engine = engine
    self.authentication = authentication
    access = try GroupAccess(caller.claim)
    wantsDiagnosis = request.wantsDiagnosis
    sideband = request.sideband
    mayApplyArrivals = engine.configuration.synchronizer != nil
    passcodeKey = try caller.isAdministrator ? request.passcode.flatMap(engine.passcodes.wrappingKey) : nil
  }

  /// A read that meets a damaged item is tried again if sync could write that anew.
  func performHealingDamage(_ operation: ItemOperation) throws -> Outcome {
    func heal() -> Bool { operation.traits.mayBeResent && engine.healDamagedItems(unlockedBy: passcodeKey) }
    do {
      let outcome = try perform(operation)
      guard outcome.reportsDamage, heal() else { return outcome }
    } catch let failure as Failure where failure.status == .damaged {
      guard heal() else { throw failure }
    }
    return try perform(operation)
  }

  /// The dispatcher of item operations.
  func perform(_ operation: ItemOperation) throws -> Outcome {
    reachesSecrets = operation.reachesSecrets
    func inTransaction<Result: Sendable>(_ body: (ItemTransaction) throws -> Result) throws -> Result {
      try transaction(operation.needsWriter ? .write : .read, reaching: { try groups(usedBy: operation) }, body)
    }
    /// For a change that can take long. A user who has interrupted it expects it not to happen.
    func unlessAbandoned<Result: Sendable>(_ body: (ItemTransaction) throws -> Result) throws -> Result {
      try inTransaction { transaction in
        let result = try body(transaction)
        try sideband?.requireCaller()
        return result
      }
    }
    switch operation {
    case .add(let itemClass, let values): return .items(Matches([try inTransaction { try $0.add(itemClass, values) }]))
    case .addAll(let items, let skipsDuplicates):
      return .items(Matches(try unlessAbandoned { try $0.add(items, skippingDuplicates: skipsDuplicates) }))
    case .copy(let query, let limit, let includesSecrets):
      return .items(try inTransaction { try $0.copy(query, limit: limit, includingSecrets: includesSecrets) })
    case .inventory(let query): return .inventory(try inTransaction { try $0.inventory(query) })
    case .inventories(let queries): return .inventory(try inTransaction { try queries.flatMap($0.inventory) })
    case .enumerate(let query, let includesSecrets):
      let sender = EntrySender(to: try sideband.orUnexpected())
      try transaction(
        .longRead, reaching: { try groups(usedBy: operation) },
        {
          try $0.enumerate(query, includingSecrets: includesSecrets, to: sender)
        })
    case .lookUp(let lookup, let group):
      if case .name = lookup { engine.updateNameIndex(unlockedBy: passcodeKey) }
      return .inventory(try inTransaction { try $0.lookUp(lookup, in: group) })
    case .recorded(let cause, let change):
      guard change.isRecordable else { throw Failure(.badParameter, "only a change can be recorded; send this alone") }
      // What an app deletes is gone, since that is how apps sign out.
      if caller.isAdministrator || caller.authority == .hostedApp { self.cause = cause }
      return try perform(change)
    case .history(let command, let group):
      engine.tidyHistory(unlockedBy: passcodeKey)
      return .history(try inTransaction { try $0.perform(command, in: group) })
    case .update(let query, let changes): try inTransaction { try $0.update(query, changes) }
    case .put(let query, let values): try inTransaction { try $0.put(query, values) }
    case .delete(let query): try inTransaction { try $0.delete(query) }
    case .batch(let steps):
      let added = try unlessAbandoned { try $0.run(steps) }
      if !added.isEmpty { return .items(Matches(added)) }
    case .batchInParts: _ = try perform(ItemOperation.batch(receiveSteps()).validated())
    case .lockName(let query):
      let name = try transaction(
        .readOrCreate, reaching: { try groups(usedBy: operation) },
        {
          try $0.sealer.index.lockName(of: query)
        })
      return .bytes(SecretBytes(name))
    case .storeKey(let reference, let values):
      return .items(Matches([try inTransaction { try $0.store(reference, values) }]))
    // The enclave can be slow, so these two use it outside their transactions.
    case .useKey(let reference, let use):
      return .bytes(try engine.configuration.perform(use, with: inTransaction { try $0.usableKey(reference) }))
    case .createEnclaveKey(let request):
      let keybag = try engine.keychain.transaction(.readOrCreate) { $0.keys.keybag }
      let enclave = try engine.configuration.enclave(keybag.enclave)
      let key = try NewEnclaveKey.make(for: request, in: enclave, deviceHandle: keybag.enclaveHandle)
      return .items(Matches([try inTransaction { try $0.add(key, request) }]))
    }
    return .done
  }

  /// They all arrive before the transaction starts, so that a slow sender keeps no other writer waiting.
  private func receiveSteps() throws -> [Step] {
    var steps: [Step] = []
    var size = 0
    while case let piece = try sideband.orUnexpected().receive(), !piece.isEmpty {
      size += piece.count
      guard size <= 1 << 30 else { throw Failure(.dataTooLarge, "the change is over 1 GiB; make it in parts") }
      steps += try [Step](decoding: piece)
    }
    return steps
  }

  func change(_ change: GrantChange, _ grants: [Grant]) throws {
    try transaction(.write, reaching: { [.wildcard] }, { try $0.change(change, grants) })
  }

  /// For the engine's own work on the groups of a caller that owns them.
  func read<Result: Sendable>(_ body: (ItemTransaction) throws -> Result) throws -> Result {
    try transaction(.read, reaching: { caller.claim.groups }, body)
  }

  /// The same, for a change that the user can undo.
  func write(recordedAs cause: String, _ body: (ItemTransaction) throws -> Void) throws {
    self.cause = cause
    try transaction(.write, reaching: { caller.claim.groups }, body)
  }

  /// Runs `body` in a transaction. If that needs something slow, such as a prompt, this gets it and starts again.
  private func transaction<Result: Sendable>(
    _ use: ConnectionPool.Use, reaching groups: () throws -> [AccessGroup], _ body: (ItemTransaction) throws -> Result
  ) throws -> Result {
    while true {
      do {
        return try engine.keychain.transaction(use) { context in
          if use == .write { try engine.requireDeviceSecret(for: context.keys.snapshot) }
          let claimable = try passcodeKey == nil ? checkOwnership(of: groups, in: context, writing: use == .write) : []
          let keys = try context.keys.unlocked(with: passcodeKey)
          let transaction = ItemTransaction(
            table: ItemTable(store: context.store), sealer: ItemSealer(keys: keys), access: access,
            accessControl: authentication.accessControl, clock: engine.configuration.clock,
            wantsDiagnosis: wantsDiagnosis, lastChange: context.state.lastChange, mayApplyArrivals: mayApplyArrivals)
          let result =
            if let cause {
              try ChangeRecorder.recording(on: transaction.shelf, cause: cause) { try body(transaction) }
            } else {
              try body(transaction)
            }
          // Only putting an item into a group claims it. Searching it, or deleting from it, does not.
          if !claimable.isEmpty {
            try ownership(in: context)?.record(claimable.filter(context.store.writtenGroups.contains))
          }
          return result
        }
      } catch let interruption as Interruption {
        switch interruption {
        case .needsWaitingChanges:
          mayApplyArrivals = false
          engine.applyWaitingChanges(unlockedBy: passcodeKey)
        case .needsSensors: _ = authentication.sensors()
        case .needsProof(let requirement): try authentication.prove(requirement)
        case .needsPasswordKey(let hash): try authentication.derivePasswordKey(hash)
        case .needsPermission(let groups, let owners):
          guard try authentication.obtainPermission(for: groups, ownedBy: owners) else {
            throw Ownership.refusal(of: groups, to: caller.claim.appID)
          }
          try grant(groups)
        }
      } catch let failure as Failure where failure.status == .authenticationFailed {
        authentication.forgetTypedPassword()
        throw failure
      }
    }
  }

  /// Every group that the operation could reach. All must be the caller's, or a refusal would look like "not found".
  private func groups(usedBy operation: ItemOperation) throws -> [AccessGroup] {
    switch operation {
    case .add(_, let values): try destinations(of: [values])
    case .addAll(let items, _): try destinations(of: items.map(\.values))
    case .createEnclaveKey(let key):
      try destinations(of: [key.values, key.publicKeyValues].compactMap(\.self))
        + (key.unless.map { try access.claimed(reaching: $0.group) } ?? [])
    case .batch(let steps): try steps.flatMap { try groups(usedBy: $0.operation) }.withoutRepeats()
    case .inventories(let queries): try queries.flatMap { try access.claimed(reaching: $0.group) }.withoutRepeats()
    case .lookUp(_, let group), .history(_, let group): try access.claimed(reaching: group)
    case .batchInParts: [.wildcard]
    case .recorded(_, let change): try groups(usedBy: change)
    case .useKey(let reference, _): try access.claimed(reaching: reference.group)
    case .storeKey(let reference, let values):
      try access.claimed(reaching: reference.group) + (values.group.map(access.claimed(reaching:)) ?? [])
    case .copy(let query, _, _), .inventory(let query), .enumerate(let query, _), .delete(let query),
      .lockName(let query):
      try access.claimed(reaching: query.group)
    case .update(let query, let values), .put(let query, let values):
      try access.claimed(reaching: query.group) + (values.group.map(access.claimed(reaching:)) ?? [])
    }
  }

  private func destinations(of items: [ItemValues]) throws -> [AccessGroup] {
    try items.map(\.group).withoutRepeats().map { access.claimed(for: try access.writable(naming: $0)) }
  }

  /// Throws unless the caller may use the groups. Returns those that a write would make its own.
  private func checkOwnership(of groups: () throws -> [AccessGroup], in context: OpenKeychain.Context, writing: Bool)
    throws -> [AccessGroup]
  {
    switch caller.authority {
    case .host, .hostedApp: return []
    case .user:
      let isOwn = try groups().allSatisfy {
        $0 == .commandLine || $0.holdsSigningKeys && !reachesSecrets
      }
      guard !isOwn, context.keys.hasPasscode else { return [] }
      throw Failure(.missingEntitlement, "other apps' items take the passcode; give it with --passcode-file")
    case .app(let identity):
      let use = Ownership.Use(identity: identity, appID: caller.claim.appID, groups: try groups())
      if let last = context.keys.lastAllowedUse, last.use == use,
        last.lastChange == nil || (!writing && last.lastChange == context.state.lastChange)
      {
        return []
      }
      guard let ownership = try ownership(in: context) else { return [] }
      try ownership.check(use.groups, at: context.state.lastChange)
      return try writing ? ownership.claimable(of: use.groups) : []
    }
  }

  private func ownership(in context: OpenKeychain.Context) throws -> Ownership? {
    guard case .app(let identity) = caller.authority else { return nil }
    return try Ownership(of: identity, appID: caller.claim.appID, store: context.store, keys: context.keys)
  }

  private func grant(_ groups: [AccessGroup]) throws {
    try engine.keychain.transaction(.write) { context in
      guard let ownership = try ownership(in: context) else { return }
      try ownership.record(ownership.foreign(of: groups))
    }
  }
}

extension Outcome {
  fileprivate var reportsDamage: Bool {
    switch self {
    case .items(let matches): matches.damagedCount > 0
    case .inventory(let entries): entries.contains { $0.condition == .damaged }
    default: false
    }
  }
}
