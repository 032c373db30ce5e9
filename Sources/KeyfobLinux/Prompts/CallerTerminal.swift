import Glibc
import KeyfobEngine
import KeyfobModel
import Synchronization

/// A terminal of this user's that has the caller in its foreground.
struct CallerTerminal {
  private static let busyPaths = Mutex<Set<String>>([])

  let path: String
  private let file: FileDescriptor

  /// Nil for a background job too: the shell is reading that keyboard, and would get part of the passcode.
  init?(of process: Int32) {
    let statistics = try? FileDescriptor(opening: "/proc/\(process)/stat", flags: O_RDONLY).readAll(limit: 4096)
    guard let line = statistics?.revealed, let nameEnd = line.lastIndex(of: UInt8(ascii: ")")) else { return nil }
    // After the name: state, parent, group, session, terminal, the terminal's foreground group.
    let fields = String(decoding: line[nameEnd...].dropFirst(), as: UTF8.self).split(separator: " ")
    guard fields.count > 5, fields[2] == fields[5], let device = UInt32(fields[4]), let path = Self.path(of: device),
      let status = try? Files.status(of: path), status.st_mode & S_IFMT == S_IFCHR,
      status.st_rdev == dev_t(device), status.st_uid == geteuid(),
      let file = try? FileDescriptor(opening: path, flags: O_RDWR | O_NONBLOCK)
    else { return nil }
    self.path = path
    self.file = file
  }

  private static func path(of device: UInt32) -> String? {
    let (major, minor) = (device >> 8 & 0xFFF, device & 0xFF | device >> 12 & 0xFFF00)
    if major == 136 { return "/dev/pts/\(minor)" }
    guard let target = realpath("/sys/dev/char/\(major):\(minor)", nil) else { return nil }
    defer { free(target) }
    return String(cString: target).split(separator: "/").last.map { "/dev/\($0)" }
  }

  /// Waits until no other prompt is using this terminal. If it returns true, call `endTurn`.
  func takeTurn(by deadline: Deadline) -> Bool {
    while !Self.busyPaths.withLock({ $0.insert(path).inserted }) {
      guard deadline.pause() else { return false }
    }
    return true
  }

  func endTurn() { Self.busyPaths.withLock { _ = $0.remove(path) } }

  var modes: termios? {
    var modes = termios()
    return tcgetattr(file.rawValue, &modes) == 0 ? modes : nil
  }

  /// Also drops unread keys, so that the start of a passcode does not reach the shell.
  func restore(_ modes: termios) {
    var modes = modes
    tcflush(file.rawValue, TCIFLUSH)
    tcsetattr(file.rawValue, TCSANOW, &modes)
  }
}
