import KeyfobModel

/// One caller's view of the items, for the length of one transaction.
struct ItemTransaction {
  let table: ItemTable
  let sealer: ItemSealer
  let access: GroupAccess
  let clock: any WallClock
  let wantsDiagnosis: Bool

  func search(_ query: Query) throws -> Search { try Search(query, access: access, index: sealer.index) }

  /// The intact matches, oldest first. Reaching a locked one fails the whole call.
  func copy(_ query: Query, limit: Int?, includingSecrets: Bool) throws -> Matches {
    let search = try search(query)
    guard limit ?? 1 > 0 else { throw Failure(.itemNotFound, "a match limit of 0 finds nothing; ask for at least one") }
    var found: [(position: Int64, item: Item)] = []
    var damagedCount = 0
    try search.scan(table, readingSecrets: includingSecrets) { row in
      switch try sealer.open(row) {
      case .item(let item): if search.confirms(item.metadata) { found.append((row.position, item)) }
      case .locked(let failure): throw failure
      case .damaged: damagedCount += 1
      case .gone: break
      }
      return found.count != limit
    }
    let matches = Matches(found.sorted { $0.position < $1.position }.map(\.item), damagedCount: damagedCount)
    guard !found.isEmpty else { throw matches.damage ?? notFound(query) }
    return matches
  }

  func countItems() throws -> Int {
    guard let groups = try access.searchable(naming: nil) else { return try table.liveCount(in: nil) }
    return try groups.reduce(0) { try $0 + table.liveCount(in: $1) }
  }

  func notFound(_ query: Query) -> Failure {
    let diagnosis = wantsDiagnosis ? try? Diagnosis(transaction: self).whyNothingMatches(query) : nil
    return Failure(.itemNotFound, diagnosis ?? "no item in this app's access groups matches the query")
  }
}
