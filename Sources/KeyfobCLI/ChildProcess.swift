import Glibc
import KeyfobEngine
import KeyfobModel

/// Another program, with one stream that carries a secret.
final class ChildProcess {
  enum Mode {
    /// We read its output. It shares our terminal.
    case captured
    /// We write its input. It outlives us and our terminal, and holds none of our streams open.
    case detached
  }

  private let id: pid_t
  private var stream: FileDescriptor?

  init(_ command: [String], _ mode: Mode) throws {
    var ends: [Int32] = [0, 0]
    guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0 else {
      throw SystemError(errno, "run", command[0])
    }
    let theirs = FileDescriptor(owning: ends[1], path: command[0])
    stream = FileDescriptor(owning: ends[0], path: command[0])
    switch mode {
    case .captured: id = try Self.spawn(command, streams: [STDOUT_FILENO: theirs], inNewSession: false)
    case .detached:
      let nothing = try FileDescriptor(opening: "/dev/null", flags: O_WRONLY)
      id = try Self.spawn(
        command, streams: [STDIN_FILENO: theirs, STDOUT_FILENO: nothing, STDERR_FILENO: nothing], inNewSession: true)
    }
  }

  /// Writes all of its input. False if it went away first.
  func send(_ input: SecretBytes) -> Bool {
    defer { stream = nil }
    let previous = signal(SIGPIPE, SIG_IGN)
    defer { signal(SIGPIPE, previous) }
    return (try? stream?.writeAll(input)) != nil
  }

  /// Nil if there is more than `limit`.
  func output(limit: Int) throws -> SecretBytes? {
    defer { stream = nil }
    return try stream?.readAll(limit: limit)
  }

  /// Nil if it is still running after `limit`.
  func exitCode(within limit: Duration) -> Int32? {
    let patience = Patience(limit)
    var status: Int32 = 0
    while waitpid(id, &status, WNOHANG) == 0 { guard patience.pause() else { return nil } }
    return status & 0x7F == 0 ? status >> 8 & 0xFF : 128 + status & 0x7F
  }

  /// Another of Keyfob's programs: the one beside this, or else its bare name, for PATH to find.
  static func companion(_ name: String) -> String {
    let ownPath = Files.target(ofLink: "/proc/self/exe") ?? ""
    let sibling = Files.parent(of: ownPath) + "/" + name
    return access(sibling, X_OK) == 0 ? sibling : name
  }

  static func spawn(_ command: [String], streams: [Int32: FileDescriptor], inNewSession: Bool) throws -> pid_t {
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    for (number, file) in streams { posix_spawn_file_actions_adddup2(&actions, file.rawValue, number) }
    var attributes = posix_spawnattr_t()
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    let newSession: Int16 = 0x80  // POSIX_SPAWN_SETSID, which Swift does not see.
    if inNewSession { posix_spawnattr_setflags(&attributes, newSession) }

    let words = command.map { (word: String) in strdup(word) }
    defer { for word in words { free(word) } }
    var child: pid_t = 0
    let code = withExtendedLifetime(streams) {
      posix_spawnp(&child, command[0], &actions, &attributes, words + [nil], environ)
    }
    guard code == 0 else {
      let reason = SystemError(code, "run", command[0]).reason
      throw CommandFailure(
        .failure, "\(command[0].printable) could not be run (\(reason)); install it where it can be found")
    }
    return child
  }
}
