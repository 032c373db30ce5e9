import KeyfobArguments
import KeyfobModel

private let sync = Flag("sync", help: "Mark the item as synchronizable. An existing item keeps its mark.")

extension Command {
  static let set = Command(
    "set", summary: "Store a secret, or replace one.",
    details: """
      The secret is read from standard input, byte for byte, or from a hidden prompt on a terminal. It is never taken \
      from an argument, where other programs could see it.
      """,
    positionals: [Parameters.service, Parameters.account], options: [Parameters.protection, sync],
    examples: [
      .init("keyfob set github.com ada", "Type it at a hidden prompt:"),
      .init("printf %s \"$TOKEN\" | keyfob set github.com ada", "Take it from a variable, with no newline added:"),
      .init("keyfob set backup key --protection after-first-unlock < key.bin", "Keep it readable while locked:"),
    ]
  ) { arguments in
    let name = ItemName(arguments)
    var values = ItemValues()
    values.protection = arguments[Parameters.protection]
    if arguments[sync] {
      guard values.protection?.isThisDeviceOnly != true else {
        throw arguments.usageError("a this-device-only item never syncs; drop --sync or choose another --protection")
      }
      values.isSynchronizable = true
    }
    let keychain = try Keychain()
    values.value = try SecretInput.read(prompt: "Secret for \(name.service.printable), \(name.account.printable): ")
    try keychain.perform(.put(name.query, values))
    if values.value?.isEmpty == true { Console.warn("the input was empty, so the secret that was stored is empty") }
  }
}
