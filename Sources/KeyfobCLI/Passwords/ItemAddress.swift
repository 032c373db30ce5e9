import KeyfobArguments
import KeyfobClient
import KeyfobModel

/// The password that a command line names: by service and account, by URL, or by id.
struct ItemAddress {
  private enum Form {
    case name(service: String, account: String)
    case site(Site, account: String?)
    /// In hexadecimal, and perhaps only its start.
    case id(String)
  }

  private static let service = Positional<String?>(
    "SERVICE", help: "What the secret is for. With --url, give only the account.")
  private static let account = Positional<String?>("ACCOUNT", help: "Whose it is.")
  private static let url = Option<String?>("url", value: "URL", help: "A site's login, in place of a service.")
  private static let id = Option<String?>("id", value: "ID", help: "The item with this id, as `keyfob list` shows it.")
  static let group = Option<String?>(
    "group", value: "GROUP", help: "Another app's access group. It takes the passcode, if there is one.")

  static let positionals: [any AnyPositional] = [service, account]
  static let options: [any AnyOption] = [url, id, group, PasscodeInput.file]

  private let form: Form
  private let endsInSlash: Bool
  let scope: Scope

  init(_ arguments: Arguments) throws {
    switch (arguments[Self.id], arguments[Self.url], arguments[Self.service], arguments[Self.account]) {
    case (nil, nil, let service?, let account?): form = .name(service: service, account: account)
    case (nil, let url?, let account, nil): form = .site(try arguments.site(url), account: account)
    case (let id?, nil, nil, nil):
      let digits = id.lowercased().filter { $0 != "-" }
      guard (8...32).contains(digits.count), digits.allSatisfy(\.isHexDigit) else {
        throw arguments.usageError("an id is 8 to 32 hexadecimal digits; see `keyfob list`")
      }
      form = .id(digits)
    case (nil, nil, let service, _): throw arguments.usageError("\(service == nil ? "SERVICE" : "ACCOUNT") is missing")
    default: throw arguments.usageError("name the item in one way: SERVICE ACCOUNT, --url URL [ACCOUNT], or --id ID")
    }
    endsInSlash = arguments[Self.url]?.hasSuffix("/") ?? false
    scope = try Scope(group: arguments[Self.group], in: arguments)
  }

  var description: String {
    switch form {
    case .name(let service, let account): "service \(service.quoted) and account \(account.quoted)"
    case .site(let site, let account): "URL \(site.text.quoted)" + (account.map { " and account \($0.quoted)" } ?? "")
    case .id(let id): "id \(id)"
    }
  }

  /// The item with its secret. Of two passwords for one login it is the first, and the user is told of the other.
  func read() throws -> Item {
    let found: [Item]
    if case .name = form {
      let matches = try scope.find(nameQuery(), includingSecrets: true)
      if matches.items.isEmpty, let damage = matches.damage { throw damage }
      found = matches.items
    } else {
      found = try candidates()
    }
    guard let item = found.principal else { throw notFound }
    try requireOneLogin(among: found)
    let others = found.others(than: item)
    if !others.isEmpty {
      Console.warn("this login has other passwords too; read one with --id \(Self.ids(of: others))")
    }
    guard item.secret == nil else { return item }
    guard let whole = try scope.find(item.query, includingSecrets: true).items.first else { throw notFound }
    return whole
  }

  /// The one item that a change is to be made to, with its synchronizable or local twin if it has one.
  func resolve() throws -> [Item] {
    let found = try candidates()
    guard let first = found.first else { throw notFound }
    try requireOneLogin(among: found)
    guard found.others(than: first).isEmpty else {
      throw CommandFailure(.usage, "that login has several passwords; name one with --id \(Self.ids(of: found))")
    }
    return found
  }

  /// Matches what `set` replaces, and says what it adds if there is nothing. Notes and seeds go where `read` looks.
  func queryForWriting(isForPassword: Bool = true) throws -> Query {
    var new = nameQuery()
    let found: [Item]
    switch form {
    case .id, .site(_, account: nil):
      let items = try resolve()
      var query = items[0].queryByName
      if items.count == 1 { query.id = items[0].id }
      return query
    case .name: found = try scope.survey(new).items.filter(\.isLogin)
    case .site(let site, let account?):
      new = Query(.internetPassword, site.attributes)
      new.attributes[.account] = .text(account)
      let onSite = try candidates()
      found = isForPassword ? try logins(among: onSite, replaceableAt: site) : onSite
    }
    try requireOneLogin(among: found)
    new.discriminator = []
    return found.principal?.queryByName ?? new
  }

  /// A password for another path is neither overwritten nor hidden behind a new one on a guess.
  private func logins(among items: [Item], replaceableAt site: Site) throws -> [Item] {
    let logins = items.filter(\.isLogin)
    guard let elsewhere = logins.first(where: { Site(of: $0).path != site.path }) else { return logins }
    guard !endsInSlash else { return [] }
    throw CommandFailure(
      .usage,
      "that account has a login at \(elsewhere.place.quoted), so nothing was changed; give that URL to change it, or "
        + "\((site.text + "/").quoted) to add another")
  }

  /// A name alone is enough even while the item is locked or damaged, as it is for an app, unless it may fit several.
  func delete() throws {
    if case .name = form, scope.group != nil, case let entries = try scope.inventory(nameQuery()),
      entries.compactMap(\.item).allSatisfy(\.metadata.discriminator.isEmpty),
      entries.count == 1 || !entries.contains(where: { $0.condition == .locked })
    {
      do { try scope.perform(.delete(scope.narrowing(nameQuery()))) } catch let failure as Failure
        where failure.status == .itemNotFound
      { throw notFound }
      return
    }
    try scope.perform(.batch(resolve().map { .deleteAny(scope.narrowing($0.query)) }))
  }

  private func nameQuery() -> Query {
    guard case .name(let service, let account) = form else { return Query(.genericPassword) }
    return Query(.genericPassword, [.service: .text(service), .account: .text(account)])
  }

  private func candidates() throws -> [Item] {
    switch form {
    case .name: return try scope.items(nameQuery())
    case .id(let digits):
      let all = try [ItemClass.genericPassword, .internetPassword].flatMap { try scope.items(Query($0)) }
      return all.filter { $0.id.bytes.hexadecimal.hasPrefix(digits) }
    case .site(let site, let account):
      var query = Query(.internetPassword, [.server: .text(site.host)])
      query.attributes[.account] = account.map(AttributeValue.text)
      let onHost = try scope.items(query).filter { item in
        let stored = Site(of: item)
        return stored.port == site.port && (site.path.isEmpty || stored.path == site.path)
      }
      // As in `find`, a login that was saved with no scheme stands for https.
      let scheme = site.scheme == "https" && !onHost.contains { Site(of: $0).scheme == "https" } ? "" : site.scheme
      let onSite = onHost.filter { Site(of: $0).scheme == scheme }
      // A credential helper's item is meant only if there is no login. A URL with no path stands for any, the root first.
      let pool = onSite.contains(where: \.isLogin) ? onSite.filter(\.isLogin) : onSite
      let accountsAtRoot = Set(pool.filter { Site(of: $0).path == site.path }.map(\.account))
      return pool.filter { Site(of: $0).path == site.path || !accountsAtRoot.contains($0.account) }
    }
  }

  private func requireOneLogin(among items: [Item]) throws {
    guard Set(items.map { [$0.place, $0.account] }).count > 1 else { return }
    let list = items.prefix(10).map { "\($0.account.quoted) at \($0.place.quoted) (\($0.shortID))" }.joined(
      separator: ", ")
    throw CommandFailure(.usage, "several items have the \(description); give the account, or --id: \(list)")
  }

  private static func ids(of items: [Item]) -> String { items.prefix(10).map(\.shortID).joined(separator: " or ") }

  private var notFound: CommandFailure {
    CommandFailure(.notFound, "there is no item with \(description); see `keyfob list`")
  }
}

extension Arguments {
  func site(_ url: String) throws -> Site {
    do { return try Site(parsing: url) } catch { throw usageError(Failure(error).explanation) }
  }
}

extension Item {
  /// Starts the discriminator of a further password for one login.
  static let furtherPasswordMark = Array("password ".utf8)

  /// Its service, or its URL.
  var place: String { itemClass == .internetPassword ? Site(of: self).text : self[.service]?.displayText ?? "" }
  var account: String { self[.account]?.displayText ?? "" }

  /// False for what a credential helper keeps.
  var isLogin: Bool { metadata.discriminator.isEmpty || metadata.discriminator.starts(with: Self.furtherPasswordMark) }
}
