import KeyfobModel

/// What a user types for an item: its service, URL, title, site or id, and perhaps its account.
package struct ItemName: Sendable {
  /// How well a name fits an item. Only the items that it fits best are meant.
  private enum Fit: Comparable {
    /// As `SERVICE/ACCOUNT` in one word, or as a title such as `web/mail` in two.
    case joined
    /// By title, site or id. With no account, a title or service may be in another case.
    case loose
    /// Just as `list` prints it.
    case printed
  }

  package let text: String
  package let account: String?
  private let site: Site?

  package init(_ text: String, account: String? = nil) {
    self.text = text
    self.account = account
    site = text.contains("@") ? nil : try? Site(parsing: text)
  }

  package var description: String {
    account.map { "service \(text.quoted) and account \($0.quoted)" } ?? "the name \(text.quoted)"
  }

  /// The page that it could stand for.
  package var page: Site? { site }

  /// Between them, these find every item that it may fit.
  var lookups: [Lookup] {
    let names = Set([text.lowercased(), joined.lowercased()] + (site.map { [$0.host] } ?? []))
    return names.sorted().map(Lookup.name) + (idDigits.map { [.id($0)] } ?? []) + (split?.lookups ?? [])
  }

  /// Queries that reach every item it may fit, and work on hashes alone. Nil if there are none such.
  var queriesWhileLocked: [Query]? {
    guard let account, !(text + account).contains("\\"), !text.hasPrefix("0x"), !account.hasPrefix("0x") else {
      return nil
    }
    let attributes: AttributeSet =
      text.contains(".") || text.contains(":")
      ? [.account: .text(account)] : [.account: .text(account), .label: .text(text)]
    return [
      Query(.genericPassword, attributes), Query(.internetPassword, attributes),
      Query(.internetPassword, [.account: .text(account), .server: .text(text.lowercased())]),
      Query(.internetPassword, [.label: .text(joined)]), Query(.genericPassword, [.label: .text(joined)]),
    ]
  }

  /// Queries on hashes alone, for the items of which `claimsPassword` may be true.
  var queriesForClaimedPassword: [Query] {
    let user = AttributeValue.text(account ?? "")
    let titled: [AttributeSet] = [[.account: user, .label: .text(text)], [.label: .text(joined)]]
    let atURL =
      text.contains("://") ? site.map { Query(.internetPassword, [.account: user, .server: .text($0.host)]) } : nil
    return titled.flatMap { [Query(.genericPassword, $0), Query(.internetPassword, $0)] } + [atURL].compactMap(\.self)
  }

  package func fits(_ item: Item) -> Bool { fit(of: item) != nil }

  /// The items that it means. They may be several logins, which the caller must not choose between.
  package func best(among items: [Item]) -> [Item] {
    let fits = items.map(fit)
    guard let best = fits.compactMap(\.self).max() else { return [] }
    let meant = zip(items, fits).filter { $1 == best }.map(\.0)
    // The git helper's item for a site is not the user's login there.
    return meant.contains(where: \.isLogin) ? meant.filter(\.isLogin) : meant
  }

  /// Whether a new password under this name is meant for `item`. A bare site is not enough: `set github.com ada` may
  /// be a token, which must not replace the site's password.
  func claimsPassword(of item: Item) -> Bool {
    fit(of: item) == .printed || item.label.hasSameBytes(as: joined)
      || (isPrinted(item.label) && !item.sites.contains { $0.host == site?.host })
  }

  func hasAccount(of item: Item) -> Bool { account.map { Self.isPrinted(item.account, as: $0) } ?? true }

  private var idDigits: String? {
    account == nil && (8...32).contains(text.count) && text.allSatisfy { $0.isASCII && $0.isHexDigit }
      ? text.lowercased() : nil
  }

  /// The path that an entry of pass had, if these two words name one. It is the title of an entry that has a login.
  private var joined: String { [text, account ?? ""].filter { !$0.isEmpty }.joined(separator: "/") }

  private var split: ItemName? {
    guard account == nil, let slash = text.unicodeScalars.lastIndex(of: "/") else { return nil }
    return ItemName(String(text.unicodeScalars[..<slash]), account: String(text.unicodeScalars[slash...].dropFirst()))
  }

  private func fit(of item: Item) -> Fit? {
    guard item.isPassword else {
      let isWhose = account == nil || item.group == .passkeys && hasAccount(of: item)
      return isWhose && (isPrinted(item.label) || hasID(of: item)) ? .loose : nil
    }
    let isPath = account?.isEmpty == false && item.label.hasSameBytes(as: joined)
    guard hasAccount(of: item) else { return isPath ? .joined : nil }
    if isPrinted(item.serviceOrURL), account != nil || item.account.isEmpty || text.contains("://") { return .printed }
    let names = [item.serviceOrURL, item.label].filter { !$0.isEmpty }.flatMap {
      [$0.lowercased(), $0.printable.lowercased()]
    }
    let isNamed = account == nil ? names.contains(text.lowercased()) : !item.label.isEmpty && isPrinted(item.label)
    // `queriesWhileLocked` cannot reach a further site by a bare word, and a name must mean the same when locked.
    let reachesFurther = account == nil || text.contains(".") || text.contains(":")
    let sites = reachesFurther ? item.sites : item.itemClass == .internetPassword ? [Site(of: item)] : []
    if isNamed || hasID(of: item) || sites.contains(where: isSite) { return .loose }
    return isPath || split?.fits(item) == true ? .joined : nil
  }

  private func hasID(of item: Item) -> Bool { idDigits.map(item.id.bytes.hexadecimal.hasPrefix) ?? false }

  private func isSite(_ stored: Site) -> Bool {
    guard let site else { return false }
    return stored.host == site.host && stored.port == site.port && (site.path.isEmpty || stored.path == site.path)
      && (!text.contains("://") || site.scheme == (stored.scheme.isEmpty ? "https" : stored.scheme))
  }

  private func isPrinted(_ name: String) -> Bool { Self.isPrinted(name, as: text) }

  private static func isPrinted(_ name: String, as typed: String) -> Bool {
    name.hasSameBytes(as: typed) || name.printable.hasSameBytes(as: typed)
  }
}

extension [Item] {
  /// Throws if these are more than one login.
  package func requireOneLogin(with description: @autoclosure () -> String) throws {
    guard count > 1,
      Set(map { [$0.itemClass.rawValue, $0.group.name, $0.isPassword ? $0.serviceOrURL : $0.shortID, $0.account] })
        .count > 1
    else { return }
    let list = map { "\($0.displayName) (\($0.shortID))" }.listed(atMost: 10)
    throw AmbiguousName(explanation: "several items have \(description()); give the account, or --id: \(list)")
  }
}
