import KeyfobArguments
import KeyfobModel

extension Command {
  static let get = Command(
    "get", summary: "Print a secret.",
    details: "The secret is written byte for byte. A newline is added only on a terminal.",
    positionals: [Parameters.service, Parameters.account],
    examples: [.init("TOKEN=$(keyfob get github.com ada)", "Use it in a script:")]
  ) { arguments in
    let name = ItemName(arguments)
    let matches = try name.naming {
      try Keychain().perform(.copy(name.query, limit: 1, includingSecrets: true)).matches()
    }
    if let damage = matches.damage { Console.warn(damage.explanation) }
    if let secret = matches.items.first?.secret?.value { try Console.write(secret) }
    if Console.isTerminal { try Console.print("") }
  }
}
