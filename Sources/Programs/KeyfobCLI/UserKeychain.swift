import KeyfobArguments
import KeyfobClient
import KeyfobModel
import KeyfobPasswords
import KeyfobS3
import KeyfobSync

/// Opens the user's keychain, and makes the sessions that commands use.
///
/// The command line acts as an app with its own group, and ignores any entitlements that the environment names.
struct UserKeychain {
  let host: FolderHost

  init() throws { host = try FolderHost.standard(synchronizer: Syncer.standard) }

  /// For the command line's own items, and for managing the keychain.
  var session: Session { Session(host: AttendedHost(host), claim: .commandLine) }

  /// Acts for the user in every app's groups. That takes the passcode, if there is one.
  func everyGroup(passcode: SecretBytes?) -> Session {
    var session = Session(host: AttendedHost(host), claim: .system)
    session.passcode = passcode
    return session
  }

  /// The same, with the passcode that the arguments name or the user types.
  func everyGroup(_ arguments: Arguments) throws -> Session {
    everyGroup(passcode: try PasscodeInput.authority(over: self, in: arguments))
  }

  /// A session in the command line's own group unless another is named. `*` is all of them.
  ///
  /// Its changes can be undone. A passcode that is given opens the items for this command, and unlocks nothing.
  func session(inGroup name: String?, _ arguments: Arguments) throws -> Session {
    let group = name.map(AccessGroup.init) ?? .commandLine
    var session = try group == .commandLine ? session : everyGroup(arguments)
    if group == .commandLine { session.passcode = try arguments[PasscodeInput.file].map(PasscodeInput.contents) }
    session.group = group == .wildcard ? nil : group
    return session.recording(as: arguments.verb)
  }

  /// The same for the command line's own items and the user's passkeys and SSH keys together. It cannot read those keys.
  func ownItems(_ arguments: Arguments?, takesPasscode: Bool = true) throws -> Session {
    var session = Session(host: AttendedHost(host), claim: .user)
    if takesPasscode { session.passcode = try arguments?[PasscodeInput.file].map(PasscodeInput.contents) }
    return session.recording(as: arguments?.verb)
  }

  /// The group that `--group` names, or else the user's own items.
  func namedGroupOrOwnItems(_ arguments: Arguments) throws -> Session {
    try arguments[ItemAddress.group].map { try session(inGroup: $0, arguments) } ?? ownItems(arguments)
  }

  func updateSockets() throws {
    try host.startDaemon()
    try session.updateSockets()
  }

  /// The system service lets the lock come later only with the passcode.
  func setIdleLock(seconds: Int?, passcode: () throws -> SecretBytes?) throws {
    do {
      try session.setIdleLock(seconds: seconds)
    } catch let failure as Failure where failure == .passcodeNeeded {
      try everyGroup(passcode: passcode()).setIdleLock(seconds: seconds)
    }
  }

  /// Asks for the passcode, and again after a wrong one.
  func unlockOnTerminal(prompt: String = "Passcode: ") throws {
    for triesLeft in (0..<3).reversed() {
      let passcode = try SecretInput.hiddenLine(prompt: prompt)
      guard !passcode.isEmpty else { throw CommandFailure(.failure, "nothing was typed, so nothing was changed") }
      try host.startDaemon()
      do {
        return try session.unlock(with: passcode)
      } catch let failure as Failure where failure == .wrongPasscode && triesLeft > 0 {
        Console.warn(failure.explanation)
      }
    }
  }
}

extension Arguments {
  /// The command, without the program's name.
  var verb: String { String(command.drop { $0 != " " }.dropFirst()) }
}

/// The user's keychain, with the attention that a command line owes: it shows slow work, and starts a daemon that is
/// only needed for the TPM.
private final class AttendedHost: KeychainHost {
  private let host: FolderHost

  init(_ host: FolderHost) { self.host = host }

  func send(_ request: Request, as claim: AppClaim) -> Reply {
    var reply = attend(to: request, as: claim)
    // The system service syncs and prompts through the agent.
    if host.system != nil, case .failure(let failure) = reply,
      [.needsAgent, AuthenticationError.notInteractive.failure].contains(failure),
      (try? host.isDaemonRunning()) == false,
      (try? host.startDaemon()) != nil
    {
      reply = attend(to: request, as: claim)
    }
    guard case .item = request.operation, reply == .failure(.needsDaemon),
      (try? Session(host: host, claim: .commandLine).status())?.lockState == .noPasscode
    else { return reply }
    do { try host.startDaemon() } catch { return .failure(Failure(.notAvailable, CommandFailure(error).explanation)) }
    return attend(to: request, as: claim)
  }

  private func attend(to request: Request, as claim: AppClaim) -> Reply {
    switch request.operation {
    case .keychain, .item(.enumerate), .item(.inventory), .item(.inventories), .item(.lookUp), .item(.history):
      Activity.during { host.send(request, as: claim) }
    // The others may show a prompt on this terminal.
    default: host.send(request, as: claim)
    }
  }
}
