import TestSupport
import Testing

enum Route: CaseIterable {
  case inProcess
  case daemon
}

/// A keychain folder and the processes around it. They reach no bus, TPM or pinentry.
final class Home {
  let files: TemporaryFolder
  private(set) var daemon: Subprocess?
  private let environment: [String: String]

  init(_ route: Route) throws {
    files = try TemporaryFolder()
    environment = [
      "KEYFOB_HOME": files["home"], "KEYFOB_TCTI": "swtpm:path=\(files["no-tpm"])",
      "KEYFOB_PINENTRY": files["no-pinentry"], "START_FILE": files["start"],
    ]
    if route == .daemon { try restartDaemon() }
  }

  func restartDaemon() throws {
    daemon = nil
    daemon = try Subprocess.daemon(in: files["home"], environment: environment)
  }

  func start(_ words: String...) throws -> Subprocess { try start(words) }

  /// Runs the probe to its end, and gives its last line.
  @discardableResult
  func probe(_ words: String...) throws -> String { try start(words).wait().lines.last ?? "" }

  /// Lets 16 probes go at once, and gives the lines that each printed from then on.
  func race(_ words: String...) throws -> [[String]] {
    let racers = try (0..<16).map { _ in try start(words) }.map { try $0.onceReady() }
    try files.write([], to: "start")
    return try racers.map { racer in
      let result = try racer.wait()
      #expect(result.code == 0, "\(result.output) \(result.errors)")
      return Array(result.lines.dropFirst())
    }
  }

  /// Runs a command that has to succeed, with the passcode as its input.
  func keyfob(_ words: String...) throws {
    let result = try Subprocess.run(
      [Project.executable("keyfob")] + words, environment: environment, input: "a-passcode-51c7".utf8)
    try #require(result.code == 0, "\(result.errors)")
  }

  private func start(_ words: [String]) throws -> Subprocess {
    try Subprocess([Project.executable("TypedProbe")] + words, environment: environment)
  }
}

extension Subprocess {
  func wait(for line: String) throws {
    try waitUntil("the probe says \(line)") {
      let wasRunning = isRunning
      if outputSoFar.split(separator: "\n").contains(line[...]) { return true }
      try #require(wasRunning, "\(outputSoFar) \(errorsSoFar)")
      return false
    }
  }

  func onceReady() throws -> Subprocess {
    try wait(for: "ready")
    return self
  }
}

extension Subprocess.Result {
  fileprivate var lines: [String] { output.split(separator: "\n").map(String.init) }
}
