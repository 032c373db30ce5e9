import Foundation
import KeyfobSystem
import TestSupport
import Testing

/// Swift's runtime would start a program named swift-backtrace at a crash, and let it read the process's memory.
struct CrashTests {
  @Test(
    arguments: [["keyfob", "passcode", "set"], ["keyfobd"]],
    [SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV])
  func aCrashStartsNoOtherProgram(command: [String], signal: Int32) throws {
    let machine = try Machine()
    let trace = machine.files["was-run"]
    let backtracer = try machine.files.write("#!/bin/sh\ntouch '\(trace)'\n".utf8, to: "swift-backtrace")
    chmod(backtracer, 0o700)
    machine.environment["SWIFT_BACKTRACE"] = "enable=yes,swift-backtrace=\(backtracer)"

    // The program waits at this pipe, which shows that it has started.
    let pipe = machine.files["pipe"]
    try #require(mkfifo(pipe, 0o600) == 0)
    let words = [Project.executable(command[0])] + command.dropFirst() + ["--passcode-file", pipe]
    let process = try Subprocess(
      ["sh", "-c", "ulimit -c 0 && exec \"$@\"", "sh"] + words, environment: machine.environment)
    var writer: FileDescriptor?
    try waitUntil("it reads the pipe") {
      writer = try? FileDescriptor(opening: pipe, flags: O_WRONLY | O_NONBLOCK)
      return writer != nil
    }
    defer { withExtendedLifetime(writer) {} }

    process.send(signal)
    try waitUntil("it ends, or runs the backtracer") { !process.isRunning || access(trace, F_OK) == 0 }
    try #require(access(trace, F_OK) != 0)
    let result = try process.wait()
    #expect(result.code == 128 + signal)
    #expect(result.errors.isEmpty)
  }
}
