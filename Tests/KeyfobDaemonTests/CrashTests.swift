import Foundation
import KeyfobSystem
import TestSupport
import Testing

/// Swift's runtime would start a program named swift-backtrace at a crash, and let it read the process's memory.
struct CrashTests {
  private let machine: Machine
  private let trace: String

  init() throws {
    machine = try Machine()
    trace = machine.files["was-run"]
    let backtracer = try machine.files.write("#!/bin/sh\ntouch '\(trace)'\n".utf8, to: "swift-backtrace")
    chmod(backtracer, 0o700)
    machine.environment["SWIFT_BACKTRACE"] = "enable=yes,swift-backtrace=\(backtracer)"
  }

  @Test(
    arguments: [["keyfob", "passcode", "set"], ["keyfobd"]],
    [SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV])
  func aCrashStartsNoOtherProgram(command: [String], signal: Int32) throws {
    let result = try run(command, after: "ulimit -c 0", sending: [signal])
    #expect(result.code == 128 + signal)
    #expect(result.errors.isEmpty)
  }

  @Test func aSignalThatTheShellIgnoresStaysIgnored() throws {
    let result = try run(["keyfob", "passcode", "set"], after: "trap '' QUIT", sending: [SIGQUIT, SIGTERM])
    #expect(result.code == 128 + SIGTERM)
  }

  /// Sends the signals while the program waits for a passcode from a pipe. It fails if the backtracer is run.
  private func run(_ command: [String], after shellCommand: String, sending signals: [Int32]) throws
    -> Subprocess.Result
  {
    let pipe = machine.files["pipe"]
    try #require(mkfifo(pipe, 0o600) == 0)
    let words = [Project.executable(command[0])] + command.dropFirst() + ["--passcode-file", pipe]
    let process = try Subprocess(
      ["sh", "-c", "\(shellCommand) && exec \"$@\"", "sh"] + words, environment: machine.environment)
    var writer: FileDescriptor?
    try waitUntil("it reads the pipe") {
      writer = try? FileDescriptor(opening: pipe, flags: O_WRONLY | O_NONBLOCK)
      return writer != nil
    }
    defer { withExtendedLifetime(writer) {} }

    signals.forEach(process.send)
    try waitUntil("it ends, or runs the backtracer") { !process.isRunning || access(trace, F_OK) == 0 }
    try #require(access(trace, F_OK) != 0)
    return try process.wait()
  }
}
