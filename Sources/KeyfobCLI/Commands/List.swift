import KeyfobArguments
import KeyfobModel

extension Command {
  static let list = Command(
    "list", summary: "List the items, without their secrets.",
    details: "If some items are damaged, the rest are listed and the exit code is 6.", options: [Parameters.json],
    examples: [.init("keyfob list --json | jq -r '.[].service'", "Print every service:")]
  ) { arguments in
    let matches = try Keychain().list(Query(.genericPassword))
    let entries = matches.items.map(ListEntry.init).sorted { ($0.service, $0.account) < ($1.service, $1.account) }
    try Console.print(
      entries, in: arguments, ifEmpty: "There are no items yet. Add one with `keyfob set SERVICE ACCOUNT`.")
    if let damage = matches.damage { throw damage }
  }
}

private struct ListEntry: TableRow {
  static let headings = ["SERVICE", "ACCOUNT", "PROTECTION", "SYNC", "MODIFIED"]

  let service: String
  let account: String
  let protection: String
  let sync: Bool
  let created: String?
  let modified: String?

  init(_ item: Item) {
    service = item[.service]?.displayText ?? ""
    account = item[.account]?.displayText ?? ""
    protection = item.protection.argument
    sync = item.isSynchronizable
    created = item[.creationDate]?.displayText
    modified = item[.modificationDate]?.displayText
  }

  var cells: [String] { [service, account, protection, sync ? "yes" : "no", modified ?? ""] }
}
