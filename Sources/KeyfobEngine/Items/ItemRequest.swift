import KeyfobCrypto
import KeyfobModel

/// Takes a request about items through ownership and authentication to its transaction.
final class ItemRequest {
  private let operation: Operation
  private let caller: Caller
  private let engine: Engine
  private let access: GroupAccess
  private let wantsDiagnosis: Bool
  /// The key that the request's passcode gave. It stands in for ownership, and for an unlock.
  private let authority: SymmetricKey?

  init(_ operation: Operation, of request: Request, from caller: Caller, in engine: Engine) throws {
    self.operation = operation
    self.caller = caller
    self.engine = engine
    access = try GroupAccess(caller.claim)
    wantsDiagnosis = request.wantsDiagnosis
    authority = try caller.isAdministrator ? request.passcode.flatMap(engine.passcodes.wrappingKey) : nil
  }

  func run(_ authentication: inout Authentication) throws -> Outcome {
    switch operation {
    case .useKey(let reference, let use):
      let key = try transaction(&authentication) { try $0.usableKey(reference) }
      return .bytes(try engine.surroundings.perform(use, with: key))
    case .createEnclaveKey(let request):
      let keybag = try engine.keychain.transaction(writing: false) { $0.keyring.keybag }
      let key = try NewEnclaveKey(in: engine.surroundings.enclave(keybag.enclave), deviceHandle: keybag.enclaveHandle)
      return try transaction(&authentication) { .items(Matches([try $0.add(key, request)])) }
    default: return try transaction(&authentication) { try perform(on: $0) }
    }
  }

  /// Runs `body` until it has all that it needs.
  private func transaction<Result: Sendable>(
    _ authentication: inout Authentication, _ body: (ItemTransaction) throws -> Result
  ) throws -> Result {
    var hasTriedRecording = false
    while true {
      do {
        return try attempt(with: authentication.gate, hasTriedRecording: hasTriedRecording, body)
      } catch let interruption as Interruption {
        switch interruption {
        case .needsSensors: _ = authentication.sensors()
        case .needsProof(let requirement): try authentication.prove(requirement)
        case .needsPasswordKey(let hash): try authentication.derivePasswordKey(hash)
        case .needsRecording(let groups):
          // A full or read-only disk must not stop a read.
          try? record(groups, isAllowed: false)
          hasTriedRecording = true
        case .needsPermission(let groups):
          guard try authentication.obtainPermission(for: groups) else {
            throw Ownership.refusal(of: groups, to: caller.claim.appID)
          }
          try record(groups, isAllowed: true)
        }
      } catch let failure as Failure where failure.status == .authenticationFailed {
        authentication.forgetTypedPassword()
        throw failure
      }
    }
  }

  private func attempt<Result: Sendable>(
    with gate: Gate, hasTriedRecording: Bool, _ body: (ItemTransaction) throws -> Result
  ) throws -> Result {
    try engine.keychain.transaction(writing: operation.isWrite) { context in
      if authority == nil { try checkOwnership(in: context, hasTriedRecording: hasTriedRecording) }
      let keyring = try authority.map { try context.keyring.copy(unlockedWith: $0) } ?? context.keyring
      return try body(
        ItemTransaction(
          table: ItemTable(store: context.store), sealer: ItemSealer(keyring: keyring), access: access, gate: gate,
          clock: engine.surroundings.clock, wantsDiagnosis: wantsDiagnosis))
    }
  }

  private func perform(on items: ItemTransaction) throws -> Outcome {
    switch operation {
    case .add(let itemClass, let values): return .items(Matches([try items.add(itemClass, values)]))
    case .addAll(let new, let skips): return .items(Matches(try items.add(new, skippingDuplicates: skips)))
    case .storeKey(let reference, let values): return .items(Matches([try items.store(reference, values)]))
    case .copy(let query, let limit, let includingSecrets):
      return .items(try items.copy(query, limit: limit, includingSecrets: includingSecrets))
    case .inventory(let query): return .inventory(try items.inventory(query))
    case .update(let query, let changes): try items.update(query, changes)
    case .put(let query, let values): try items.put(query, values)
    case .delete(let query): try items.delete(query)
    case .batch(let steps):
      let added = try items.run(steps)
      if !added.isEmpty { return .items(Matches(added)) }
    case .fingerprint(let query): return .bytes(SecretBytes(try items.sealer.index.fingerprint(of: query)))
    case .changeGrants(let change, let grants): try items.change(change, grants)
    default: throw Failure.unexpectedReply
    }
    return .done
  }

  /// Every group that the operation could reach. All must be the caller's, or a refusal would look like "not found".
  private func groups(usedBy operation: Operation) throws -> [AccessGroup] {
    switch operation {
    case .add(_, let values): try destinations(of: [values])
    case .addAll(let items, _): try destinations(of: items.map(\.values))
    case .createEnclaveKey(let key):
      try destinations(of: [key.values, key.publicKeyValues].compactMap(\.self))
        + (key.unless.map { try access.claimed(reaching: $0.group) } ?? [])
    case .batch(let steps): Array(Set(try steps.flatMap { try groups(usedBy: $0.operation) }))
    case .useKey(let reference, _): try access.claimed(reaching: reference.group)
    case .storeKey(let reference, let values):
      try access.claimed(reaching: reference.group) + (values.group.map(access.claimed(reaching:)) ?? [])
    case .copy(let query, _, _), .inventory(let query), .delete(let query), .fingerprint(let query):
      try access.claimed(reaching: query.group)
    case .update(let query, let values), .put(let query, let values):
      try access.claimed(reaching: query.group) + (values.group.map(access.claimed(reaching:)) ?? [])
    default: [.wildcard]
    }
  }

  private func destinations(of items: [ItemValues]) throws -> [AccessGroup] {
    try Set(items.map(\.group)).map { access.claimed(for: try access.writable(naming: $0)) }
  }

  private func checkOwnership(in context: OpenKeychain.Context, hasTriedRecording: Bool) throws {
    guard let identity = caller.identity else { return }
    let use = Ownership.Use(identity: identity, appID: caller.claim.appID, groups: try groups(usedBy: operation))
    guard use != context.keyring.lastGrantedUse else { return }
    try ownership(in: context)?.check(use.groups, hasTriedRecording: hasTriedRecording)
  }

  private func ownership(in context: OpenKeychain.Context) throws -> Ownership? {
    try caller.identity.map {
      try Ownership(of: $0, appID: caller.claim.appID, store: context.store, keyring: context.keyring)
    }
  }

  private func record(_ groups: [AccessGroup], isAllowed: Bool) throws {
    try engine.keychain.transaction(writing: true) { try ownership(in: $0)?.record(groups, isAllowed: isAllowed) }
  }
}
