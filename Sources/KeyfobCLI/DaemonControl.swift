import Glibc
import KeyfobArguments
import KeyfobClient
import KeyfobEngine
import KeyfobModel

/// Starts and stops a keychain's daemon.
extension Keychain {
  private var logPath: String { folder.path + "/keyfobd.log" }

  func isDaemonRunning() throws -> Bool { try UnixSocket.connect(to: folder.socketPath, timeout: 10) != nil }

  /// Returns once a daemon answers, whoever started it.
  func startDaemon() throws {
    guard try !isDaemonRunning() else { return }
    try folder.prepare()
    let log = try FileDescriptor(opening: logPath, flags: O_WRONLY | O_CREAT | O_TRUNC | O_APPEND)
    let child = try Self.spawnDaemon(loggingTo: log)
    let patience = Patience()
    while try !isDaemonRunning() {
      var status: Int32 = 0
      if waitpid(child, &status, WNOHANG) != 0 {
        // It may have lost a race with another, which is as good.
        if try isDaemonRunning() { return }
        throw CommandFailure(ExitCode(rawValue: status >> 8).flatMap { $0 == .done ? nil : $0 } ?? .failure, lastWords)
      }
      guard patience.pause() else {
        throw CommandFailure(.failure, "the daemon did not start within 30 seconds; see \(logPath.quoted)")
      }
    }
  }

  /// Returns once it has gone. False if none was running.
  @discardableResult
  func stopDaemon() throws -> Bool {
    guard try isDaemonRunning() else { return false }
    try perform(.stop)
    guard try FileLock(path: folder.daemonLockPath).acquire(with: Patience(.seconds(40))) else {
      throw CommandFailure(.failure, "the daemon was told to stop and is still running; see \(logPath.quoted)")
    }
    return true
  }

  private var lastWords: String {
    let log = try? FileDescriptor(opening: logPath, flags: O_RDONLY).readAll(limit: 64 << 10)
    let line = log.flatMap { String(decoding: $0.revealed, as: UTF8.self).split(separator: "\n").last }
    guard let line, line.hasPrefix("keyfobd: ") else { return "the daemon ended as it started; see \(logPath.quoted)" }
    return "the daemon did not start: \(line.dropFirst("keyfobd: ".count).dropLast())"
  }

  /// In a session of its own, so that it outlives the terminal.
  private static func spawnDaemon(loggingTo log: FileDescriptor) throws -> pid_t {
    let program = ChildProcess.companion("keyfobd")
    let nothing = try FileDescriptor(opening: "/dev/null", flags: O_RDWR)
    return try ChildProcess.spawn(
      [program], streams: [STDIN_FILENO: nothing, STDOUT_FILENO: nothing, STDERR_FILENO: log], inNewSession: true)
  }
}
