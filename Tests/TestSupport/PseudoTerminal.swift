import Foundation

/// A real terminal, with the test at its keyboard and screen.
package final class PseudoTerminal {
  private var keyboard: Int32 = -1
  private var device: Int32 = -1
  private var shown: [UInt8] = []

  package init() throws {
    guard openpty(&keyboard, &device, nil, nil, nil) == 0 else { throw Subprocess.Problem(description: "no terminal") }
    for descriptor in [keyboard, device] { _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC) }
    _ = fcntl(keyboard, F_SETFL, O_NONBLOCK)
  }

  deinit {
    close(keyboard)
    close(device)
  }

  /// Starts a program with this as its controlling terminal and all three of its streams.
  package func start(_ command: [String], environment: [String: String]) throws -> Subprocess {
    let path = try FileManager.default.destinationOfSymbolicLink(atPath: "/proc/self/fd/\(device)")
    return try Subprocess(
      ["sh", "-c", #"exec setsid -c "$@" <> "$0" >&0 2>&0"#, path] + command, environment: environment)
  }

  package func type(_ text: String) throws {
    var rest = Array(text.utf8)
    try waitUntil("the keys are taken") {
      rest.removeFirst(max(write(keyboard, rest, rest.count), 0))
      return rest.isEmpty
    }
  }

  package var screen: String {
    var buffer = [UInt8](repeating: 0, count: 4096)
    while case let count = read(keyboard, &buffer, 4096), count > 0 { shown += buffer.prefix(count) }
    return String(decoding: shown, as: UTF8.self)
  }

  /// Waits for a prompt: `text` is on the screen, and keys are not echoed.
  package func waitForPrompt(showing text: String) throws {
    try waitUntil("the terminal shows \(text)", timeout: .seconds(20)) {
      screen.contains(text) && modes & tcflag_t(ECHO) == 0
    }
  }

  /// Forgets what has been shown.
  package func clear() {
    _ = screen
    shown = []
  }

  /// Echo, line editing and the like.
  package var modes: tcflag_t {
    var settings = termios()
    tcgetattr(device, &settings)
    return settings.c_lflag
  }

  /// Whether a shell would find something to read.
  package var hasPendingInput: Bool {
    var request = pollfd(fd: device, events: Int16(POLLIN), revents: 0)
    return poll(&request, 1, 0) > 0
  }
}
