import KeyfobArguments

extension Command {
  static let delete = Command(
    "delete", summary: "Delete a secret.", positionals: [Parameters.service, Parameters.account],
    examples: [.init("keyfob delete github.com ada", "Forget a token:")]
  ) { arguments in
    let name = ItemName(arguments)
    try name.naming { _ = try Keychain().perform(.delete(name.query)) }
  }
}
