import Foundation
import TestSupport
import Testing

@Suite(.needs(programs: "setsid"))
struct TerminalTests {
  private let shell: Shell
  private let terminal: PseudoTerminal

  init() throws { (shell, terminal) = try (Shell(), PseudoTerminal()) }

  /// Types at the prompt of `keyfob set`, and expects the terminal to be left as it was found.
  private func set(typing keys: String) throws -> Int32 {
    let modes = terminal.modes
    let process = try terminal.start([Shell.keyfob, "set", "mail", "ada"], environment: shell.environment)
    try waitUntil("it prompts") { terminal.screen.contains("Secret for") }
    try terminal.type(keys)
    let code = try process.wait(timeout: .seconds(60)).code
    #expect(terminal.modes == modes)
    #expect(!terminal.hasPendingInput)
    return code
  }

  @Test(arguments: [
    ("hunter2\r", "hunter2"), ("\u{7F}hunter2x\u{8}é\u{7F}!\r", "hunter2!"), ("wrong\u{15}hunter2\n", "hunter2"),
    ("hunter2\r\n", "hunter2"),
  ])
  func promptHidesAndEdits(keys: String, secret: String) throws {
    #expect(try set(typing: keys) == 0)
    #expect(terminal.screen == "Secret for service \"mail\" and account \"ada\": \r\n")
    #expect(try shell.run("get", "mail", "ada").output == secret)
  }

  @Test(arguments: [SIGTERM, SIGHUP, SIGINT])
  func signalAtThePromptPutsTheEchoBack(signal: Int32) throws {
    let modes = terminal.modes
    let process = try terminal.start([Shell.keyfob, "set", "mail", "ada"], environment: shell.environment)
    try terminal.waitForPrompt(showing: "Secret for")
    process.send(signal)
    #expect(try process.wait(timeout: .seconds(60)).code == 128 + signal)
    #expect(terminal.modes == modes)
  }

  @Test func longPasteIsKeptWhole() throws {
    let token = String(repeating: "0123456789", count: 500)
    #expect(try set(typing: token + "\r") == 0)
    #expect(try shell.run("get", "mail", "ada").output == token)
  }

  @Test func pasteOfSeveralLinesIsNeitherCutNorLeftForTheShell() throws {
    #expect(try set(typing: "first\rsecond\rthird\r") == 1)
    #expect(terminal.screen.contains("pipe it in") && !terminal.screen.contains("second"))
    #expect(try shell.list() == [])
  }

  @Test func controlCChangesNothing() throws {
    try shell.run("set", "mail", "ada", input: "old".utf8)
    #expect(try set(typing: "half\u{3}") != 0)
    #expect(try shell.run("get", "mail", "ada").output == "old")
  }

  @Test func getAddsANewlineOnATerminal() throws {
    try shell.run("set", "mail", "ada", input: "token".utf8)
    try terminal.start([Shell.keyfob, "get", "mail", "ada"], environment: shell.environment).wait()
    #expect(terminal.screen == "token\r\n")
  }
}
