import KeyfobModel

/// A query, ready to run against rows. Finding them needs no class key.
final class Search {
  let query: Query
  /// Whether a search of every group goes oldest first. Otherwise it goes group by group, which is quicker.
  var keepsOrder = false
  /// Nil for every group.
  private let groups: [AccessGroup]?
  private let scope: Int64?
  private let member: Int64?
  private let terms: [Int64]

  init(_ query: Query, in groups: [AccessGroup]?, index: SearchIndex) throws {
    let itemClass = query.itemClass
    let schema = query.itemClass.schema
    self.query = query
    self.groups = groups
    scope = try query.attributes[schema.scope.attribute].map { try index.hash(of: schema.scope, $0, in: itemClass) }
    member = try query.attributes[schema.member.attribute].map { try index.hash(of: schema.member, $0, in: itemClass) }
    terms = try index.terms(query.attributes, query.tags, query.discriminator ?? [], in: itemClass)
  }

  /// Shows `visit` each row whose clear columns match, until it returns false. Rows with one name come oldest first.
  func scan(_ table: ItemTable, readingSecrets: Bool, _ visit: (Row) throws -> Bool) throws {
    guard scope != nil, member != nil else { return try scanInIndexOrder(table, readingSecrets: readingSecrets, visit) }
    // The index orders items with one name by a keyed hash, so its first would differ from store to store.
    var rows: [Row] = []
    try scanInIndexOrder(table, readingSecrets: readingSecrets) {
      rows.append($0)
      return true
    }
    if rows.count > 1 { rows.sort { $0.position < $1.position } }
    for row in rows {
      guard try visit(row) else { return }
    }
  }

  private func scanInIndexOrder(_ table: ItemTable, readingSecrets: Bool, _ visit: (Row) throws -> Bool) throws {
    var wantsMore = true
    func follow(_ route: ItemTable.Route) throws {
      try table.scan(route, readingSecrets: readingSecrets) { row in
        if matches(row.header) { wantsMore = try visit(row) }
        return wantsMore
      }
    }
    if let route = try indexedRoute(in: table) { return try follow(route) }
    guard let groups else {
      return try follow(keepsOrder ? .wholeClassInOrder(query.itemClass) : .wholeClass(query.itemClass))
    }
    for group in groups where wantsMore { try follow(.group(group, query.itemClass)) }
  }

  /// Every matching row, without its secret, oldest first.
  func rows(in table: ItemTable) throws -> [Row] {
    var rows: [Row] = []
    try scanInIndexOrder(table, readingSecrets: false) {
      rows.append($0)
      return true
    }
    return rows.sorted { $0.position < $1.position }
  }

  /// Checks an opened item against the query itself, since hashes can collide and some filters have none.
  func confirms(_ metadata: Metadata) -> Bool {
    guard metadata.attributes.matches(query.attributes, in: query.itemClass.schema) else { return false }
    if let host = query.hostOrParentDomain {
      guard let server = metadata.attributes[.server]?.bytes,
        server.elementsEqual(host.utf8) || server.reversed().starts(with: ("." + host).utf8.reversed())
      else { return false }
    }
    return query.tags.allSatisfy { metadata.tags.contains($0) }
      && query.discriminator ?? metadata.discriminator == metadata.discriminator
  }

  private func matches(_ header: RowHeader) -> Bool {
    func allows<Value: Equatable>(_ wanted: Value?, _ found: Value) -> Bool { wanted == nil || wanted == found }
    return header.itemClass == query.itemClass.rawValue && groups?.contains(header.group) ?? !header.group.isHidden
      && allows(query.isSynchronizable, header.isSynchronizable)
      && allows(query.protection?.rawValue, header.protection) && allows(query.revision?.bytes, header.revision)
      && allows(scope, header.hashes.scope) && allows(member, header.hashes.member)
      && (terms.isEmpty || Set(header.hashes.terms.hashes).isSuperset(of: terms))
  }

  /// Nil if the query has nothing that an index knows.
  private func indexedRoute(in table: ItemTable) throws -> ItemTable.Route? {
    if let id = query.id { return .id(id.bytes) }
    let byName: ItemTable.Route? =
      if let scope, let member { .scopeAndMember(scope, member) } else {
        scope.map { .scope($0) } ?? member.map { .member($0) }
      }
    if let byName, terms.isEmpty { return byName }
    let candidates = (byName.map { [$0] } ?? []) + terms.filter(TermList.isIndexed).map { .term($0) }
    return try candidates.count > 1 ? narrowest(of: candidates, in: table) : candidates.first
  }

  /// Counts each route only as far as it takes to find a short one, so a common value costs no more than a rare one.
  private func narrowest(of candidates: [ItemTable.Route], in table: ItemTable) throws -> ItemTable.Route {
    var limit = 8
    while true {
      for route in candidates where try table.count(route, upTo: limit) < limit { return route }
      limit *= 8
    }
  }
}
