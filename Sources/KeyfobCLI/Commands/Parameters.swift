import KeyfobArguments
import KeyfobModel

/// The parameters that several commands share.
enum Parameters {
  static let service = Positional<String>("SERVICE", help: "What the secret is for, such as a site or a program.")
  static let account = Positional<String>("ACCOUNT", help: "Whose it is.")
  static let json = Flag("json", help: "Print JSON.")
  static let der = Flag("der", help: "Print DER, and not PEM.")
  static let protection = Option<Protection?>(
    "protection", value: "CLASS",
    help: "When the item can be read. A new item is when-unlocked; an existing one keeps its class.")
  static let quiet = Flag("quiet", short: "q", help: "Say nothing unless it fails.")
}

extension Arguments {
  /// Tells the user how it went, unless they gave `--quiet`.
  func inform(_ text: String) { if !self[Parameters.quiet] { Console.tell(text) } }
}

/// The item that a command line names.
struct ItemName {
  let service: String
  let account: String

  init(_ arguments: Arguments) {
    service = arguments[Parameters.service]
    account = arguments[Parameters.account]
  }

  /// Matches the item whether or not it is synchronizable.
  var query: Query { Query(.genericPassword, [.service: .text(service), .account: .text(account)]) }

  /// Runs `body`, and puts the item's name into a "not found".
  func naming<Result>(_ body: () throws -> Result) throws -> Result {
    do {
      return try body()
    } catch let failure as Failure where failure.status == .itemNotFound {
      throw CommandFailure(
        .notFound, "there is no item with service \(service.quoted) and account \(account.quoted); see `keyfob list`")
    }
  }
}

extension Protection: ArgumentValue {
  package init?(argument: String) {
    guard let match = Self.allCases.first(where: { $0.argument == argument }) else { return nil }
    self = match
  }

  /// The name in lower case, with hyphens.
  package var argument: String {
    String(name.flatMap { $0.isUppercase ? "-" + $0.lowercased() : String($0) }.dropFirst())
  }

  package static var choices: [String] { allCases.map(\.argument) }
}
