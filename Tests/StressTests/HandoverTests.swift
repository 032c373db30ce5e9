import Foundation
import KeyfobModel
import KeyfobSystem
import TestSupport
import Testing

@testable import KeyfobClient

/// Root's client reaches a unit's keychain through root's own worker, which ends when it has been idle.
struct HandoverTests {
  /// A client that it passed on would have a socket on which nothing more can be sent. One that it drops knocks again.
  @Test(.needsSystemService, .needs(programs: "strace")) func aWorkerThatIsEndingAnswersNoHello() throws {
    let machine = try SystemMachine()
    func connect() throws -> Channel {
      try Channel(#require(try UnixSocket.connect(to: machine.root["run/keyfob/socket"], timeout: 60)))
    }
    var client: Channel? = try connect()
    var worker: pid_t?
    try waitUntil("there is a worker") {
      worker = machine.worker(of: "0")
      return worker != nil
    }
    let tracer = try Subprocess([
      "strace", "--trace=exit_group", "--inject=exit_group:delay_enter=600s", "--attach=\(worker ?? 0)",
    ])
    try waitUntil("strace has attached") { tracer.errorsSoFar.contains("attached") }
    _ = client.take()
    try waitUntil("the worker is about to exit") { tracer.errorsSoFar.contains("exit_group") }

    // The hello must be there before the worker shuts the socket.
    kill(try #require(worker), SIGSTOP)
    let late = try connect()
    try? late.send(Wire.message(for: Request(.daemon(.system(.hello(.unit("mail.service"))))), as: .commandLine))
    kill(try #require(worker), SIGCONT)
    #expect(throws: Channel.Breakdown.closed) { try late.receive(limit: 1 << 20, mayIdle: false) }
    tracer.send(SIGKILL)
  }
}
