import KeyfobArguments
import Testing

enum Sample {
  enum Protection: String, CaseIterable, ArgumentValue {
    case whenUnlocked = "when-unlocked"
    case afterFirstUnlock = "after-first-unlock"
  }

  static let service = Positional<String>("SERVICE", help: "The service.")
  static let account = Positional<String?>("ACCOUNT", help: "The account.")
  static let paths = Positional<[String]>("PATH", help: "What to check.")
  static let program = Positional.trailingCommand("COMMAND", help: "What to run.")
  static let foreign = Positional.verbatim("WORD", help: "As on a Mac.")
  static let json = Flag("json", short: "j", help: "Print JSON.")
  static let length = Option<Int?>("length", short: "n", value: "N", help: "How long.")
  static let env = Option<[String]>("env", short: "e", value: "NAME=ITEM", help: "A variable.")
  static let file = Option<String>("file", value: "FILE", help: "The key.")
  static let protection = Option<Protection>(
    "protection", value: "CLASS", default: .whenUnlocked, help: "When the item can be read.")

  static let root = Command(
    "keyfob", summary: "Keep secrets.", version: "1.2.3",
    subcommands: [
      Command(
        "set", summary: "Store a secret.", details: "Reads standard input.\n\n  Byte for byte.",
        positionals: [service, account], options: [json, length, protection],
        examples: [.init("keyfob set mail me < token", "Store a file:")]
      ) { _ in },
      Command("lint", summary: "Check.", positionals: [paths], options: [json]) { _ in },
      Command("run", summary: "Run.", positionals: [program], options: [env]) { _ in },
      Command("security", summary: "Imitate.", positionals: [foreign]) { _ in },
      Command(
        "passcode", summary: "Manage.",
        subcommands: [Command("set", summary: "Set.") { _ in }, Command("remove", summary: "Remove.") { _ in }]),
      Command("sync", summary: "Sync.", subcommands: [Command("join", summary: "Join.", options: [file]) { _ in }]) {
        throw $0.usageError("the action ran")
      },
    ])

  static func parse(_ line: String) -> Intent { root.parse(line.split(separator: " ").map(String.init)) }

  static func arguments(_ line: String) throws -> Arguments { try #require(parse(line).invocation).arguments }
}

extension Intent {
  var invocation: Invocation? { if case .run(let invocation) = self { invocation } else { nil } }
  var text: String? { if case .print(let text) = self { text } else { nil } }
  var error: UsageError? { if case .usageError(let error) = self { error } else { nil } }
}
