import CKeyfobSystem
import Glibc
import KeyfobArguments
import KeyfobClient
import KeyfobLinux
import KeyfobModel
import KeyfobSystem

private let passcodeFile = Option<String?>(
  "passcode-file", value: "FILE",
  help: "Unlock at the start with the passcode in this file. The default is the systemd credential keyfob.passcode.")
private let lockAfter = Option<Interval?>(
  "lock-after", value: "TIME", help: "Lock after this long unused, such as 15m.")
private let promptTimeout = Option<Interval?>(
  "prompt-timeout", value: "TIME",
  help: "How long an app's prompt waits for an answer, by default 1m. The Secret Service's waits as long as its caller."
)
private let syncInterval = Option<Interval?>(
  "sync-every", value: "TIME",
  help: "How often to look for other devices' changes, by default 1m. With 0, only `keyfob sync` syncs.")
private let secretService = Flag("secret-service", help: "Also be the freedesktop Secret Service on the session bus.")
private let sshAgent = Flag("ssh-agent", help: "Also be an SSH agent, at the path that `keyfob ssh socket` prints.")
private let perProgram = Flag("per-program", help: "Give each Secret Service client a group of its own.")
private let sync = Flag("sync", help: "Mark the items that Secret Service clients write as synchronizable.")

@main
enum DaemonTool {
  static let root = Command(
    "keyfobd", summary: "Serve a keychain to this user's programs.",
    details: """
      It stays in the foreground and logs to standard error. `keyfob unlock` starts it in the background, and `keyfob \
      stop` or SIGTERM ends it. KEYFOB_HOME chooses the keychain, KEYFOB_PINENTRY the prompting program, and KEYFOB_TCTI \
      the TPM. `keyfob settings` gives the three times their defaults.

      Once the keychain is in the system service, it is that service's agent: it shows the prompts, is the Secret \
      Service and reaches the storage for sync, and holds no key.
      """,
    version: releaseVersion,
    options: [passcodeFile, lockAfter, promptTimeout, syncInterval, secretService, perProgram, sync, sshAgent],
    examples: [.init("keyfobd --passcode-file /run/secrets/keychain", "Unlock unattended, as on a server:")]
  ) { arguments in
    try prepareProcess()
    let order = try secretServiceOrder(in: arguments)
    let passcode = try (arguments[passcodeFile] ?? credentialPath()).map(PasscodeFile.read)
    // A pipe that was held open here would keep an SSH session, or `keyfob unlock | cat`, from ending.
    keyfob_close_inherited_descriptors()
    let settings = try Settings()
    func seconds(_ option: Option<Interval?>, or name: Settings.Name) throws -> Int? {
      let saved = try settings.value(of: name, expecting: Interval.expectation) { Interval(argument: $0) }
      return (arguments[option] ?? saved)?.seconds
    }
    let idleSeconds = try seconds(lockAfter, or: .lockAfter)
    let timeout = Duration.seconds(try seconds(promptTimeout, or: .promptTimeout) ?? 60)
    let syncSeconds = try seconds(syncInterval, or: .syncEvery) ?? 60
    if let door = try SystemDoor.ofThisProcess() {
      let agent = try Agent(
        through: door, promptTimeout: timeout, syncSeconds: syncSeconds, idleSeconds: idleSeconds,
        withSSHAgent: arguments[sshAgent])
      return try agent.serve(unlockingWith: consume passcode, order: order)
    }
    let daemon = try Daemon(isUnattended: passcode != nil, promptTimeout: timeout, syncInterval: .seconds(syncSeconds))
    try daemon.open(unlockingWith: consume passcode, lockingAfter: idleSeconds)
    if let order { try daemon.serveSecrets(order) }
    try daemon.serve(withSSHAgent: arguments[sshAgent])
  }

  static var pinentry: String { Environment.value(of: "KEYFOB_PINENTRY") ?? "pinentry" }

  static func main() {
    keyfob_remove_crash_handlers()
    do {
      // These two are for keyfob-launcher alone. An inspector has its capabilities still, so it comes first.
      let words = CommandLine.arguments
      if words.count == 4, words[1] == "--inspector" { return try Inspector.serve(user: words[2], group: words[3]) }
      if words.count == 3, words[1] == "--worker" {
        try prepareProcess()
        return try Worker.serve(ownerNamed: words[2])
      }
      switch root.parse(CommandLine.arguments.dropFirst()) {
      case .run(let invocation): try invocation.run()
      case .print(let text): print(text)
      case .usageError(let error): throw error
      }
    } catch let served as Daemon.AlreadyServed {
      let folder = served.folder
      Log.note("a daemon is already serving \(folder.path.quoted); end it with `keyfob stop` first")
      // The unit's purpose is met, and a failure would only have systemd try again and again.
      // A daemon that was to unlock the keychain has failed, though, since the other one may be locked.
      guard ServiceManager.isRunningThisProcess, !served.wasToUnlock,
        (try? UnixSocket.connect(to: folder.socketPath, timeout: 10)) != nil
      else { exit(ExitCode.failure.rawValue) }
      ServiceManager.reportReady()
    } catch let error as UsageError {
      Log.write(error.description)
      exit(ExitCode.usage.rawValue)
    } catch {
      let failure = Failure(error)
      Log.note(failure.explanation)
      exit(ExitCode(failure.status).rawValue)
    }
  }

  private static func prepareProcess() throws {
    guard keyfob_become_undumpable() else {
      throw Failure(.notAvailable, "the system does not let the daemon hide its memory; allow prctl in its sandbox")
    }
    keyfob_lock_memory_if_unlimited()
    try TPMEnclave.silenceLibraryLog()
  }

  private static func secretServiceOrder(in arguments: Arguments) throws -> SecretServiceOrder? {
    guard arguments[secretService] else {
      guard arguments[perProgram] || arguments[sync] else { return nil }
      throw arguments.usageError("--per-program and --sync are about the Secret Service; give --secret-service too")
    }
    guard let address = try SessionBus.address() else { throw SessionBus.absence }
    return SecretServiceOrder(
      .serve, busAddress: address, separatesPrograms: arguments[perProgram], syncs: arguments[sync])
  }

  private static func credentialPath() throws -> String? {
    guard let folder = Environment.value(of: "CREDENTIALS_DIRECTORY") else { return nil }
    return try Files.status(of: folder + "/keyfob.passcode").map { _ in folder + "/keyfob.passcode" }
  }
}
