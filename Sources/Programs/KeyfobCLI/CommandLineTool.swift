import CKeyfobSystem
import Glibc
import KeyfobArguments
import KeyfobClient
import KeyfobModel
import KeyfobSystem

@main
enum CommandLineTool {
  static let root = Command(
    "keyfob", summary: "Keep secrets in an encrypted keychain.",
    details: """
      The keychain is in $KEYFOB_HOME, or else in ~/.local/share/keyfob. The first write creates it.

      ls, rm, add, mv, search, otp and version work too.
      Exit codes: 0 done, 1 other failure, 2 usage, 3 not found, 4 locked, 5 denied, 6 damaged.
      """,
    version: releaseVersion,
    examples: [
      .init("keyfob set github.com ada", "Store a token, typed at a hidden prompt:"),
      .init("keyfob get github.com ada", "Print it:"),
    ],
    groups: [
      .init("Store and read", [.set, .get, .list, .generate, .show, .pick, .find, .edit, .delete]),
      .init("Take back a slip", [.undo, .history, .trash]),
      .init("Bring in, take out and use", [.import, .export, .run, .ssh, .key, .cert]),
      .init("Look for trouble", [.doctor, .audit, .status, .check]),
      .init("Lock and protect", [.passcode, .unlock, .lock, .stop, .setup, .settings, .apps, .sign, .enclave]),
      .init("Back up and move", [.backup, .restore, .sync]),
      .init("After an accident", [.rescue, .accept, .reset, .purge]),
      .init("For Swift developers", [.swift, .lint]),
      .init("For other programs", [.gitCredential, .dockerCredential, .browserHost, .security, .completions, .man]),
    ])

  /// What other programs call the same things.
  private static let aliases: [String: [String]] = [
    "ls": ["list"], "search": ["list"], "rm": ["delete"], "remove": ["delete"], "add": ["set"], "insert": ["set"],
    "mv": ["edit"], "rename": ["edit"], "otp": ["get", "--otp"], "version": ["--version"],
  ]
  /// The commands that offer to unlock, and then start again. Each fails before it has changed anything.
  private static let everydayVerbs: Set<String> = [
    "set", "get", "list", "generate", "show", "pick", "find", "edit", "delete", "undo", "history", "trash",
    "trash restore",
    "trash empty", "run", "ssh new", "ssh list", "ssh public", "ssh delete", "ssh git",
  ]

  static func main() {
    keyfob_remove_crash_handlers()
    FileSizeSignal.ignore()
    let words = CommandLine.arguments
    if words.count == 3, words[1] == Clipboard.holderArgument, let seconds = Int32(words[2]) {
      exit(Clipboard.hold(forSeconds: seconds).rawValue)
    }
    exit(run().rawValue)
  }

  private static func run() -> ExitCode {
    do {
      let words = try withoutAlias(impliedWords() + words())
      switch command(for: words).parse(words) {
      case .run(let invocation): try runOfferingToUnlock(invocation)
      case .print(let text): try Console.print(text)
      case .usageError(let error): throw error
      }
      return .done
    } catch let error as UsageError {
      Console.tell(error.description)
      return .usage
    } catch {
      let failure = CommandFailure(error)
      Console.warn(failure.explanation)
      return failure.code
    }
  }

  /// Building every command takes longer than reading a secret, so those that programs run all day are built alone.
  static func command(for words: [String]) -> Command {
    let alone: Command? =
      switch words.first {
      case "get": .get
      case "run": .run
      case "git-credential": .gitCredential
      case "docker-credential": .dockerCredential
      default: nil
      }
    return alone.map { Command("keyfob", summary: "", subcommands: [$0]) } ?? root
  }

  private static func runOfferingToUnlock(_ invocation: Invocation) throws {
    do {
      try invocation.run()
    } catch let failure as Failure where failure.status == .interactionNotAllowed || failure == .needsDaemon {
      let keychain = try UserKeychain()
      guard everydayVerbs.contains(invocation.arguments.verb), Confirmation.canAsk, Console.hasReader,
        try !keychain.session.status().lockState.isOpen
      else { throw failure }
      do {
        try keychain.unlockOnTerminal(prompt: "The keychain is locked. Passcode: ")
      } catch is CommandFailure {
        throw failure
      }
      try invocation.run()
    }
  }

  private static func withoutAlias(_ words: [String]) -> [String] {
    let place = words.first == "help" ? 1 : 0
    guard words.indices.contains(place), let meaning = aliases[words[place]] else { return words }
    return words[..<place] + meaning + words[(place + 1)...]
  }

  /// The command that a symbolic link to keyfob stands for.
  private static func impliedWords() -> [String] {
    switch Files.name(of: CommandLine.arguments.first ?? "") {
    case "git-credential-keyfob": ["git-credential"]
    case "docker-credential-keyfob": ["docker-credential"]
    case "security": ["security"]
    default: []
    }
  }

  /// `CommandLine.arguments` repairs bad UTF-8, which would give two different names to one item.
  private static func words() throws -> [String] {
    try (1..<Int(max(CommandLine.argc, 1))).map { index in
      guard let word = CommandLine.unsafeArgv[index].flatMap({ String(validatingCString: $0) }) else {
        throw CommandFailure(.usage, "argument \(index) is not UTF-8; convert it, for instance with iconv")
      }
      return word
    }
  }
}
