import KeyfobArguments
import KeyfobClient
import KeyfobModel

private let page = Positional<String>("URL", help: "The page. With no scheme, it is https.")
private let reveal = Flag("reveal", help: "Print the passwords too.")

extension Command {
  static let find = Command(
    "find", summary: "List the logins for a page, best first.",
    details: """
      A login suits its own host and the others of its registered domain. It is never offered across a public suffix, to \
      a look-alike host, or from https to http. The order is by host, port, scheme and path.
      """,
    positionals: [page], options: [reveal, ItemAddress.group, PasscodeInput.file, Parameters.json],
    examples: [.init("keyfob find https://accounts.example.com/login", "See what AutoFill would offer:")]
  ) { arguments in
    let (site, suffixes) = (try arguments.site(arguments[page]), try PublicSuffixes())
    let scope = try Scope(group: arguments[ItemAddress.group], in: arguments)
    let all = try scope.survey(Query(.internetPassword))
    let suited = all.items.filter(\.isLogin).compactMap { item in
      SiteMatch(saved: Site(of: item), page: site, suffixes: suffixes).map { (match: $0, item: item) }
    }
    let logins = try suited.sorted { $0.match > $1.match }.map { _, item in
      let secret = arguments[reveal] ? try scope.find(item.query, includingSecrets: true).items.first?.secret : nil
      return FoundLogin(
        item, password: arguments[reveal] ? AttributeValue.data(secret?.value?.revealed ?? []).displayText : nil)
    }
    if arguments[Parameters.json] {
      try Console.print(json: logins)
    } else if !logins.isEmpty {
      try Console.print(
        Table(["URL", "ACCOUNT", "ID"] + (arguments[reveal] ? ["PASSWORD"] : []), rows: logins.map(\.cells)).text)
    }
    if let damage = all.damage { throw damage }
    if logins.isEmpty { throw CommandFailure(.notFound, "no login suits \(site.text.quoted); see `keyfob list`") }
  }
}

private struct FoundLogin: Encodable {
  let url: String
  let account: String
  let label: String?
  let id: String
  let password: String?

  init(_ item: Item, password: String?) {
    (url, account, label, id) = (item.place, item.account, item[.label]?.displayText, item.shortID)
    self.password = password
  }

  var cells: [String] { [url, account, id] + (password.map { [$0] } ?? []) }
}
