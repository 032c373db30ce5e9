import KeyfobModel

/// Runs a call for which finding nothing is no error, and returns nil in that case.
///
/// This is the one place where "not found" stops being an error. A locked or damaged item has another status, so it is
/// still thrown, and can never pass for a missing one.
@discardableResult
package func ifFound<Result>(_ call: () throws -> Result) throws -> Result? {
  do {
    return try call()
  } catch let failure as Failure where failure.status == .itemNotFound {
    return nil
  }
}

// MARK: - Reading

extension Session {
  /// The matches, as `SecItemCopyMatching` gives them: finding none is `itemNotFound`.
  package func copy(matching query: Query, limit: Int?, includingSecrets: Bool) throws -> Matches {
    try matches(.copy(narrowing(query), limit: limit, includingSecrets: includingSecrets))
  }

  /// Every match, oldest first. It is empty if there is none, and throws if a match is locked or all are damaged.
  package func items(matching query: Query, includingSecrets: Bool = false) throws -> Matches {
    try ifFound { try copy(matching: query, limit: nil, includingSecrets: includingSecrets) } ?? Matches([])
  }

  /// The first match. It is nil only if there is none.
  package func firstItem(matching query: Query, includingSecret: Bool = false) throws -> Item? {
    try ifFound { try copy(matching: query, limit: 1, includingSecrets: includingSecret) }?.items.first
  }

  /// Describes every match, even one that is locked or damaged. It opens no secret and never prompts.
  package func inventory(of query: Query) throws -> [InventoryEntry] {
    guard case .inventory(let entries) = try send(.item(.inventory(narrowing(query)))) else {
      throw Failure.unexpectedReply
    }
    return entries
  }

  /// The same for several queries, at one moment.
  package func inventory(ofAll queries: [Query]) throws -> [InventoryEntry] {
    switch try ifUnderstood({ try send(.item(.inventories(queries.map(narrowing)))) }) {
    case .inventory(let entries): return entries
    case nil: return try queries.flatMap(inventory(of:))
    default: throw Failure.unexpectedReply
    }
  }

  /// Every match, with no secrets and no prompts. It throws if one is locked, and counts the damaged.
  package func survey(_ query: Query) throws -> Matches {
    let entries: [InventoryEntry]
    do {
      entries = try inventory(of: query)
    } catch let failure as Failure where failure.status == .damaged {
      // Unlike an inventory, a search can go around a bad page.
      return try with(interaction: .skip).items(matching: query)
    }
    return try Matches(entries)
  }

  /// The passwords that may have this name or id, and perhaps others. It throws if one is locked.
  package func lookUp(_ lookup: Lookup) throws -> Matches {
    do {
      if case .inventory(let entries)? = try ifUnderstood({ try send(.item(.lookUp(lookup, in: group))) }) {
        return try Matches(entries)
      }
    } catch let failure as Failure where failure.status == .damaged {
      // A survey can go around a bad page.
    }
    let all = try [ItemClass.genericPassword, .internetPassword].map { try survey(Query($0)) }
    return Matches(all.flatMap(\.items), damagedCount: all.reduce(0) { $0 + $1.damagedCount })
  }

  @discardableResult
  package func history(_ command: HistoryCommand) throws -> HistoryReport {
    guard case .history(let report) = try send(.item(.history(command, in: group))) else {
      throw Failure.unexpectedReply
    }
    return report
  }

  /// A keyed hash of the query, by which programs agree on an item's lock without showing its name.
  package func lockName(of query: Query) throws -> SecretBytes { try bytes(.item(.lockName(query))) }

  /// The query, confined to this session's group if it has one. A batch's steps are not confined for you.
  package func narrowing(_ query: Query) -> Query {
    guard let group else { return query }
    var query = query
    query.group = group
    return query
  }
}

// MARK: - Writing

extension Session {
  /// Returns the new item, without its secret.
  @discardableResult
  package func add(_ itemClass: ItemClass, _ values: ItemValues) throws -> Item { try item(.add(itemClass, values)) }

  /// Adds an item if nothing matches the query. A plain add would let a synchronizable item in beside a local twin.
  @discardableResult
  package func add(_ values: ItemValues, unless query: Query) throws -> Item {
    try item(.batch([.requireAbsent(narrowing(query)), .add(NewItem(query.itemClass, values))]))
  }

  /// Returns the items that were added. If there were none, it fails as a duplicate.
  package func add(_ items: [NewItem], skippingDuplicates: Bool) throws -> [Item] {
    try matches(.addAll(items, skippingDuplicates: skippingDuplicates)).items
  }

  package func update(_ query: Query, with values: ItemValues) throws {
    try send(.item(.update(narrowing(query), values)))
  }

  /// Updates the matches, or adds an item if there are none.
  package func put(_ values: ItemValues, at query: Query) throws { try send(.item(.put(narrowing(query), values))) }

  package func delete(_ query: Query) throws { try send(.item(.delete(narrowing(query)))) }

  /// Carries out all the steps or none, and returns the items that they added.
  @discardableResult
  package func apply(_ steps: [Step]) throws -> [Item] {
    guard case .items(let added) = try send(.item(.batch(steps))) else { return [] }
    return added.items
  }
}

// MARK: - Keys that never leave

extension Session {
  @discardableResult
  package func createEnclaveKey(_ request: EnclaveKeyRequest) throws -> Item { try item(.createEnclaveKey(request)) }

  package func store(_ key: KeyReference, as values: ItemValues) throws -> Item { try item(.storeKey(key, values)) }

  package func use(_ key: KeyReference, for use: KeyUse) throws -> SecretBytes { try bytes(.item(.useKey(key, use))) }
}

extension Session {
  func bytes(_ operation: Operation) throws -> SecretBytes {
    guard case .bytes(let bytes) = try send(operation) else { throw Failure.unexpectedReply }
    return bytes
  }

  private func matches(_ operation: ItemOperation) throws -> Matches {
    guard case .items(let matches) = try send(.item(operation)) else { throw Failure.unexpectedReply }
    return matches
  }

  private func item(_ operation: ItemOperation) throws -> Item {
    guard let item = try matches(operation).items.first else { throw Failure.unexpectedReply }
    return item
  }
}

extension Matches {
  fileprivate init(_ entries: [InventoryEntry]) throws {
    guard !entries.contains(where: { $0.condition == .locked }) else { throw Failure.lockedItems }
    self.init(entries.compactMap(\.item), damagedCount: entries.count { $0.condition == .damaged })
  }
}
