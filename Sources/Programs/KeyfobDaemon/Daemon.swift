import CKeyfobSystem
import Glibc
import KeyfobClient
import KeyfobEngine
import KeyfobLinux
import KeyfobModel
import KeyfobS3
import KeyfobSync
import KeyfobSystem
import Synchronization

/// The life of the one daemon that a keychain may have.
final class Daemon {
  /// The keychain has a daemon already.
  struct AlreadyServed: Error {
    let folder: KeychainFolder
    let wasToUnlock: Bool
  }

  private let folder: KeychainFolder
  private let onlyInstance: FileLock
  private let events: FileLock
  private let engine: Engine
  private let service: Service
  private let sync: BackgroundSync
  private let ticker: Ticker
  /// A daemon that unlocked itself serves a machine and not a login, so a logout leaves it as it is.
  private let isUnattended: Bool

  init(isUnattended: Bool, promptTimeout: Duration, syncInterval: Duration) throws {
    self.isUnattended = isUnattended
    ticker = try Ticker()
    folder = try KeychainFolder()
    try folder.prepareForUse()
    onlyInstance = try Self.lockOnlyInstance(in: folder, wasToUnlock: isUnattended)

    var configuration = EngineConfiguration(forDaemonIn: folder)
    let authenticator = LinuxAuthenticator(
      pinentry: DaemonTool.pinentry, timeout: promptTimeout,
      enrolmentFile: folder.fingersPath, log: Log.note)
    configuration.authenticator = authenticator
    configuration.synchronizer = Syncer.standard
    configuration.syncsNewLogins = { (try? Settings())?.syncsNewItems == true }
    events = try FileLock(path: folder.daemonEventsPath)
    _ = try events.acquire(by: Deadline(after: .seconds(2)))
    configuration.onChange = { [events] in if $0 == .keys { events.touch() } }
    engine = Engine(configuration)
    sync = BackgroundSync(of: engine, every: syncInterval)
    service = Service(engine: engine, authenticator: authenticator, ticker: ticker)
  }

  static func lockOnlyInstance(in folder: KeychainFolder, wasToUnlock: Bool = false) throws -> FileLock {
    let lock = try FileLock(path: folder.daemonLockPath)
    // The last daemon may be on its way out.
    guard try lock.acquire(by: Deadline(after: .seconds(2))) else {
      throw AlreadyServed(folder: folder, wasToUnlock: wasToUnlock)
    }
    return lock
  }

  /// This comes before the socket, so that a daemon which can be reached is ready.
  func open(unlockingWith passcode: consuming SecretBytes?, lockingAfter idleSeconds: Int?) throws {
    // This comes first, so that no keychain is made in the place of one whose disk is not mounted.
    guard try passcode == nil || engine.lockState() != .noPasscode else { throw Failure.noPasscodeToCheck }
    try engine.open()
    service.idleLock.set(seconds: idleSeconds)
    guard let passcode else { return }
    try ownSession.unlock(with: passcode)
  }

  func serveSecrets(_ order: SecretServiceOrder) throws { try ownSession.order(order) }

  private var ownSession: Session {
    Session(host: service.host(for: .passcodeEntry, authority: .host), claim: .system)
  }

  /// Returns when the daemon has been told to stop and has answered every request that it took.
  func serve(withSSHAgent: Bool) throws {
    keyfob_wipe_stack()
    let server = Server(ticker: ticker) { [service] in OwnClient($0, of: service) }
    let sockets = OptionalSockets(in: folder, alwaysServesSSH: withSSHAgent) { [service] in
      service.host(for: .sshAgent, authority: .user, isAbandoned: $0)
    }
    service.sockets.withLock { $0 = sockets }
    try sockets.open()
    let listener = try Listener(at: folder.socketPath, admit: server.admit)
    // A program that is waiting for an unlock can reach this daemon only now.
    events.touch()
    let watcher = SessionWatcher { [service, isUnattended] departure in
      if departure != .logout || !isUnattended { service.lock(after: departure) }
    }
    ServiceManager.reportReady()
    Log.note("serving \(folder.path.quoted), \(try engine.lockState().rawValue)")
    if !service.status.isMemoryLocked { Log.note("keys could be swapped out; raise the limit that `ulimit -l` shows") }

    Housekeeping(engine: engine, service: service, sync: sync, server: server, folder: folder).run(listener: listener)
    sockets.close()
    sync.stop()
    server.shutDown(closing: listener)
    service.stopSecretService()
    engine.closeIfIdle()
    withExtendedLifetime(watcher) { Log.note("stopped") }
  }
}

extension EngineConfiguration {
  init(forDaemonIn folder: KeychainFolder, ration: GuessRation? = nil) {
    self.init(folder)
    enclaves[.tpm] = TPMEnclave(tcti: Environment.value(of: "KEYFOB_TCTI"), ration: ration)
    // It runs all day, and reading a page again costs little beside a round trip.
    cacheKibibytes = (writer: 2 << 10, reader: 256)
  }
}
