import Foundation
import TestSupport
import Testing

/// A real terminal, with the test at its keyboard and screen.
final class PseudoTerminal {
  private var keyboard: Int32 = -1
  private var device: Int32 = -1
  private var shown: [UInt8] = []

  init() throws {
    try #require(openpty(&keyboard, &device, nil, nil, nil) == 0)
    for descriptor in [keyboard, device] { _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC) }
    _ = fcntl(keyboard, F_SETFL, O_NONBLOCK)
  }

  deinit {
    close(keyboard)
    close(device)
  }

  /// Starts a program with this as its controlling terminal and all three of its streams.
  func start(_ command: [String], environment: [String: String]) throws -> Subprocess {
    let path = try FileManager.default.destinationOfSymbolicLink(atPath: "/proc/self/fd/\(device)")
    return try Subprocess(
      ["sh", "-c", #"exec setsid -c "$@" <> "$0" >&0 2>&0"#, path] + command, environment: environment)
  }

  func type(_ text: String) throws {
    var rest = Array(text.utf8)
    try waitUntil("the keys are taken") {
      rest.removeFirst(max(write(keyboard, rest, rest.count), 0))
      return rest.isEmpty
    }
  }

  var screen: String {
    var buffer = [UInt8](repeating: 0, count: 4096)
    while case let count = read(keyboard, &buffer, 4096), count > 0 { shown += buffer.prefix(count) }
    return String(decoding: shown, as: UTF8.self)
  }

  /// Echo, line editing and the like.
  var modes: tcflag_t {
    var settings = termios()
    tcgetattr(device, &settings)
    return settings.c_lflag
  }

  /// Whether a shell would find something to read.
  var hasPendingInput: Bool {
    var request = pollfd(fd: device, events: Int16(POLLIN), revents: 0)
    return poll(&request, 1, 0) > 0
  }
}
