import KeyfobModel

extension ItemTransaction {
  /// The intact matches, oldest first. Reaching a locked one fails the whole call.
  func copy(_ query: Query, limit: Int?, includingSecrets: Bool) throws -> Matches {
    let search = try search(query)
    guard limit ?? 1 > 0 else { throw Failure(.itemNotFound, "a match limit of 0 finds nothing; ask for at least one") }
    var found: [(position: Int64, item: Item)] = []
    var (damagedCount, didSkip) = (0, false)
    table.allowSkippingBadPages()
    try search.scan(table, readingSecrets: includingSecrets) { row in
      switch try inspect(row) {
      case .item(let opened) where search.confirms(opened.item.metadata):
        do {
          if let item = try admit(opened) { found.append((row.position, item)) } else { didSkip = true }
        } catch is MalformedBytes {
          damagedCount += 1
        }
      case .locked(let failure): throw failure
      case .damaged: damagedCount += 1
      case .item, .gone: break
      }
      return found.count != limit
    }
    if found.count > 1 { found.sort { $0.position < $1.position } }
    let matches = Matches(found.map(\.item), damagedCount: damagedCount + table.skippedRowCount)
    guard found.isEmpty else { return matches }
    let skipped = Failure(.itemNotFound, "every match needs authentication, and the query says to skip such items")
    throw try matches.damage ?? (didSkip ? skipped : notFound(query))
  }

  /// Every match in whatever condition, but for tombstones.
  func inventory(_ query: Query) throws -> [InventoryEntry] {
    let search = try search(query)
    return try search.rows(in: table).compactMap { row in
      let condition: InventoryEntry.Condition
      switch try inspect(row) {
      case .item(let opened) where search.confirms(opened.item.metadata): condition = .intact(opened.item)
      case .item, .gone(.deleted): return nil
      case .locked: condition = .locked
      case .gone(let cause): condition = .dead(cause.explanation)
      case .damaged: condition = .damaged
      }
      return InventoryEntry(
        itemClass: query.itemClass, group: row.header.group, protection: Protection(rawValue: row.header.protection),
        condition: condition)
    }
  }
}
