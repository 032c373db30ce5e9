import Foundation
import TestSupport
import Testing

/// A copy of the probe, installed as a program of its own.
struct App {
  static let refused = "-34018"

  let machine: Machine
  let path: String

  /// An unsigned one claims `local.` and the last part of `name`.
  init(_ name: String, on machine: Machine) throws {
    self.machine = machine
    path = machine.files["apps/\(name)"]
    try rebuild()
  }

  init(_ name: String, on machine: Machine, signedAs appID: String, group: String? = nil, key: String = "team") throws {
    try self.init(name, on: machine)
    try machine.must("sign", path, "--app-id", appID, "--group", group ?? appID, "--key", machine.files[key + ".pem"])
  }

  /// Puts a new file with other contents at the same path. Another process writes it, or running it could be ETXTBSY.
  func rebuild() throws {
    let script = #"install -D "$0" "$1" && echo "$2" >>"$1""#
    try Subprocess.run(["sh", "-c", script, Project.executable("KeyfobProbe"), path, UUID().uuidString])
  }

  /// What it prints, with no terminal. An item that it adds has the secret "secret".
  func callAsFunction(_ verb: String, _ service: String, group: String? = nil) throws -> String {
    let environment = machine.environment.merging(group.map { ["PROBE_GROUP": $0] } ?? [:]) { $1 }
    return try Subprocess.run(
      ["setsid", "-w", path, verb, service, "account"], environment: environment, input: "secret".utf8
    ).output.trimmingCharacters(in: .newlines)
  }

  /// Runs it on a terminal, where `act` plays the person, and returns the last line that it prints.
  func onTerminal(_ words: String..., act: (PseudoTerminal) throws -> Void) throws -> String {
    let terminal = try PseudoTerminal()
    let output = machine.files[UUID().uuidString]
    let process = try terminal.start(
      ["sh", "-c", #"exec "$@" >"$0""#, output, path] + words, environment: machine.environment)
    try act(terminal)
    try process.wait(timeout: .seconds(60))
    return try String(contentsOfFile: output, encoding: .utf8).trimmingCharacters(in: .newlines)
  }
}
