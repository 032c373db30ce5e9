import KeyfobClient
import KeyfobModel
import KeyfobSystem

/// A name fits several items, or could be meant in two ways. Nothing was changed.
package struct AmbiguousName: Error {
  package let explanation: String
}

/// A name fits no item.
package struct UnknownName: FailureConvertible {
  package let address: ItemAddress

  package init(address: ItemAddress) { self.address = address }

  package var failure: Failure {
    Failure(.itemNotFound, "there is no item with \(address.description); see `keyfob list`")
  }
}

/// The one resolver: it finds the password that a user names, by an `ItemName`, by URL, or by id.
///
/// It finds that item among a session's groups, and throws `AmbiguousName` if several fit. An item's *twin* is one with
/// the same name that differs only in being synchronizable. The two count as one item here.
package struct ItemAddress: Sendable {
  package enum Form: Sendable {
    case name(ItemName)
    /// If the URL was written with a final slash, it means the site's root and no other path.
    case site(Site, account: String?, endsInSlash: Bool)
    /// In hexadecimal, and perhaps only its start.
    case id(String)
  }

  private let form: Form
  package let session: Session

  package init(_ form: Form, in session: Session) {
    self.form = form
    self.session = session
  }

  package var description: String {
    switch form {
    case .name(let name): name.description
    case .site(let site, let account, _):
      "URL \(site.text.quoted)" + (account.map { " and account \($0.quoted)" } ?? "")
    case .id(let id): "id \(id)"
    }
  }

  /// What to look for among items that are not in the keychain, or to compare with near misses.
  package var name: ItemName {
    switch form {
    case .name(let name): name
    case .site(let site, let account, _): ItemName(site.text, account: account)
    case .id(let digits): ItemName(digits)
    }
  }

  /// Reads the item with its secret. If the login has several passwords, it returns the primary one and calls `warn`.
  package func read(warn: (String) -> Void) throws -> Item {
    var found: [Item] = []
    if let query = exactQuery {
      let matches = try session.items(matching: query, includingSecrets: true)
      if let damage = matches.damage {
        guard !matches.items.isEmpty else { throw damage }
        warn(damage.explanation)
      }
      found = matches.items
    }
    if found.isEmpty { found = try candidates() }
    if found.isEmpty { found = try loginsOfPage() }
    guard let item = found.primary else { throw notFound }
    try requireOneLogin(among: found)
    let others = found.others(than: item)
    if !others.isEmpty {
      warn("this login has other passwords too; read one with --id \(Self.ids(of: others))")
    }
    guard item.secret == nil else { return item }
    guard let whole = try session.items(matching: item.query, includingSecrets: true).items.first else {
      throw notFound
    }
    return whole
  }

  /// The item that `read` would give, without its secret or a prompt. Nil if there is none.
  package func find() throws -> Item? {
    var found = try candidates()
    if found.isEmpty { found = try loginsOfPage() }
    try requireOneLogin(among: found)
    return found.primary
  }

  /// The item to change, and its twin if it has one. Throws if the name fits no item, or more than one.
  package func resolve() throws -> [Item] {
    let found = try candidates()
    guard let first = found.first else { throw notFound }
    try requireOneLogin(among: found)
    guard found.others(than: first).isEmpty else {
      throw AmbiguousName(explanation: "that login has several passwords; name one with --id \(Self.ids(of: found))")
    }
    return found
  }

  /// Where `set` writes. The query matches the item to replace or, if there is none, describes the item to add.
  ///
  /// - Parameter isForPassword: False for notes, seeds and fields, which go to the item that `read` would return.
  package func destination(isForPassword: Bool = true) throws -> (query: Query, existing: Item?) {
    var new = Query(.genericPassword)
    var found: [Item]
    switch form {
    case .name(let name) where name.account != nil:
      new = exactQuery ?? new
      found = try session.survey(new).items.filter(\.isLogin)
      if found.isEmpty {
        found = try itemsToWrite(named: name).filter { $0.isLogin && (!isForPassword || name.claimsPassword(of: $0)) }
      }
    case .name, .id, .site(_, account: nil, _):
      let items = try resolve()
      var query = items[0].queryByName
      if items.count == 1 { query.id = items[0].id }
      return (query, items[0])
    case .site(let site, let account?, let endsInSlash):
      new = Query(.internetPassword, site.attributes)
      new.attributes[.account] = .text(account)
      let onSite = try candidates()
      found = isForPassword ? try logins(among: onSite, replaceableAt: site, endsInSlash: endsInSlash) : onSite
    }
    try requireOneLogin(among: found)
    new.discriminator = []
    return (found.primary?.queryByName ?? new, found.primary)
  }

  /// A locked item keeps a new one from being stored only if the write would have gone to it.
  private func itemsToWrite(named name: ItemName) throws -> [Item] {
    do {
      return try session.items(named: name).items
    } catch let failure as Failure where failure.status == .interactionNotAllowed {
      guard try !name.queriesForClaimedPassword.contains(where: session.mayHold) else { throw failure }
      return []
    }
  }

  /// The logins that a write to `site` may replace. Throws if one is at another path, since the user may have meant it.
  private func logins(among items: [Item], replaceableAt site: Site, endsInSlash: Bool) throws -> [Item] {
    let logins = items.filter(\.isLogin)
    guard let elsewhere = logins.first(where: { !$0.sites.contains { $0.host == site.host && $0.path == site.path } })
    else { return logins }
    guard !endsInSlash else { return [] }
    throw AmbiguousName(
      explanation:
        "that account has a login at \(elsewhere.serviceOrURL.quoted), so nothing was changed; give that URL to change it, or "
        + "\((site.text + "/").quoted) to add another")
  }

  /// Deletes the item. Given a service and an account that fit just one, it works even if that is locked or damaged.
  ///
  /// - Returns: The item, if the user named it in any other way and should hear which it was.
  package func delete() throws -> Item? {
    if let query = exactQuery, session.group != nil, case let entries = try session.inventory(of: query),
      !entries.isEmpty,
      entries.compactMap(\.item).allSatisfy(\.metadata.discriminator.isEmpty),
      entries.count == 1 || !entries.contains(where: { $0.condition == .locked })
    {
      guard try ifFound({ try session.delete(query) }) != nil else { throw notFound }
      return nil
    }
    // A script that deletes a token twice must not go on to delete the site's login.
    guard try exactItemInTrash() == nil else { throw notFound }
    let items = try resolve()
    try session.apply(items.map { .deleteAny($0.query) })
    return items.first
  }

  /// A deleted item with just this service and account, unless a live one has them too.
  package func exactItemInTrash() throws -> Item? {
    guard case .name(let name) = form, let query = exactQuery, try session.survey(query).items.isEmpty else {
      return nil
    }
    let deleted = try? session.history(.trash).versions.map(\.item)
    return deleted?.first {
      $0.itemClass == .genericPassword && $0.serviceOrURL == name.text && $0.account == name.account
    }
  }

  /// Whether the user gave the item's own service or URL, or its id.
  package func isExact(for item: Item) -> Bool {
    guard case .name(let name) = form else { return true }
    return item.itemClass == .genericPassword && item.serviceOrURL == name.text
  }

  /// A generic password with just this service and account. It comes before any other reading of the name.
  private var exactQuery: Query? {
    guard case .name(let name) = form, let account = name.account else { return nil }
    return Query(.genericPassword, [.service: .text(name.text), .account: .text(account)])
  }

  /// The logins of the named host, or of one above or below it. It is good enough for reading, and too loose for changing anything.
  private func loginsOfPage() throws -> [Item] {
    if case .id = form { return [] }
    let isURL = if case .site = form { true } else { false }
    guard let page = name.page, isURL || page.host.contains("."), let suffixes = try? PublicSuffixes() else {
      return []
    }
    // If no item has the account, no locked one needs to be looked at.
    if let queries = name.queriesWhileLocked, try queries.allSatisfy({ try !session.mayHold($0) }) { return [] }
    return try session.logins(for: page, suffixes: suffixes).items.filter { item in
      name.hasAccount(of: item)
        && item.sites.contains {
          guard $0.port == page.port else { return false }
          if $0.host == page.host { return (page.path + "/").hasPrefix($0.path + "/") }
          // A script must never send one host's password to its sibling.
          guard case .name = form else { return false }
          return $0.host.hasSuffix("." + page.host) || page.host.hasSuffix("." + $0.host)
        }
    }
  }

  private func candidates() throws -> [Item] {
    switch form {
    case .name(let name):
      if let exact = try exactQuery.map(survey), !exact.isEmpty { return exact }
      return try intact(session.items(named: name))
    case .id(let digits):
      return try intact(session.lookUp(.id(digits))).filter { $0.id.bytes.hexadecimal.hasPrefix(digits) }
    case .site(let site, let account, _):
      var query = Query(.internetPassword, [.server: .text(site.host)])
      query.attributes[.account] = account.map(AttributeValue.text)
      let onHost = try survey(query).filter { item in
        let stored = Site(of: item)
        return stored.port == site.port && (site.path.isEmpty || stored.path == site.path)
      }
      // As in `find`, a login that was saved with no scheme stands for https.
      let scheme = site.scheme == "https" && !onHost.contains { Site(of: $0).scheme == "https" } ? "" : site.scheme
      let onSite = onHost.filter { Site(of: $0).scheme == scheme }
      // Prefer logins to credential helpers' items. A URL with no path matches any path, but prefers the root.
      let pool = onSite.contains(where: \.isLogin) ? onSite.filter(\.isLogin) : onSite
      let accountsAtRoot = Set(pool.filter { Site(of: $0).path == site.path }.map(\.account))
      let own = pool.filter { Site(of: $0).path == site.path || !accountsAtRoot.contains($0.account) }
      return try own.isEmpty ? logins(alsoAt: site, account: account) : own
    }
  }

  /// The logins that have `site` among their further sites.
  private func logins(alsoAt site: Site, account: String?) throws -> [Item] {
    var query = Query(.internetPassword)
    query.attributes[.account] = account.map(AttributeValue.text)
    // If no login has the account, no locked one needs to be looked at.
    guard try session.mayHold(query) else { return [] }
    return try session.lookUp(.name(site.host)).items.filter { item in
      item.itemClass == .internetPassword && (account ?? item.account) == item.account
        && item.furtherSites.contains { text in
          guard var further = try? Site(parsing: text) else { return false }
          if site.path.isEmpty { further.path = "" }
          return further == site
        }
    }
  }

  private func survey(_ query: Query) throws -> [Item] { try intact(session.survey(query)) }

  /// Damage is an error if nothing else matches, since the damaged item may be the one that was meant.
  private func intact(_ matches: Matches) throws -> [Item] {
    if matches.items.isEmpty, let damage = matches.damage { throw damage }
    return matches.items
  }

  private func requireOneLogin(among items: [Item]) throws {
    try items.requireOneLogin(with: description.hasPrefix("the ") ? description : "the " + description)
  }

  private static func ids(of items: [Item]) -> String { items.prefix(10).map(\.shortID).joined(separator: " or ") }

  private var notFound: UnknownName { UnknownName(address: self) }
}
