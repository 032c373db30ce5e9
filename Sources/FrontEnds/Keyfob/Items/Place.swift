import FoundationEssentials
import KeyfobClient
import KeyfobModel
import KeyfobPasswords

/// What identifies an item, apart from its keychain's service and group.
enum Place: Sendable {
  case named(String)
  case site(URL, account: String)
  case key(String)

  var account: String {
    switch self {
    case .named(let name), .site(_, let name), .key(let name): name
    }
  }
}

extension Keychain {
  /// Marks the items that have no service of their own as this keychain's, for listing and for signing out.
  var tag: Tag { Tag(name: "keyfob service", value: service) }

  /// Naming the group keeps an item of the same name in another of the app's groups out of it.
  func accessGroup(in session: Session) -> AccessGroup? {
    group.map(AccessGroup.init) ?? session.claim.groups.first(where: \.takesNewItems)
  }

  /// Matches the item whether or not it is synchronizable.
  func query(for place: Place, in session: Session) throws -> Query {
    var query: Query
    switch place {
    case .named(let name):
      query = Query(.genericPassword)
      query.attributes[.account] = .text(name)
      query.attributes[.service] = .text(service)
    case .site(let url, let account):
      query = Query(.internetPassword, try Site(url).attributes)
      query.attributes[.account] = .text(account)
    case .key(let name):
      query = Query(
        .key, [.applicationTag: .text("\(service)/\(name)"), .keyClass: .integer(KeyClass.privateKey.rawValue)])
    }
    query.group = accessGroup(in: session)
    return query
  }

  /// `values`, with the names that put an item at `place`.
  func values(_ values: ItemValues, at place: Place, in session: Session) throws -> ItemValues {
    let query = try query(for: place, in: session)
    var values = values
    values.attributes.merge(query.attributes)
    values.group = query.group
    if query.itemClass != .genericPassword { values.tags = [tag] }
    if query.itemClass == .key { values.attributes[.label] = .text(place.account) }
    return values
  }

  /// Everything of this keychain's.
  func queriesForAll(in session: Session) -> [Query] {
    [ItemClass.genericPassword, .internetPassword, .key].map { itemClass in
      var query = Query(itemClass)
      if itemClass == .genericPassword { query.attributes[.service] = .text(service) } else { query.tags = [tag] }
      query.group = accessGroup(in: session)
      return query
    }
  }
}
