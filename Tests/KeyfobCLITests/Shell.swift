import Foundation
import TestSupport
import Testing

/// Runs the real `keyfob` against a keychain of its own.
struct Shell {
  static let keyfob: String = Project.executable("keyfob")

  let scratch: TemporaryFolder

  init() throws { scratch = try TemporaryFolder() }

  var environment: [String: String] { ["KEYFOB_HOME": scratch["home"]] }

  @discardableResult
  func run(_ words: String..., input: some Sequence<UInt8> = [UInt8]()) throws -> Subprocess.Result {
    try Subprocess.run([Self.keyfob] + words, environment: environment, input: input)
  }

  /// Runs a line of shell in which `$0` is `keyfob`.
  func script(_ line: String) throws -> Subprocess.Result {
    try Subprocess.run(["sh", "-c", line, Self.keyfob], environment: environment)
  }

  func list() throws -> [Entry] { try JSONDecoder().decode([Entry].self, from: run("list", "--json").bytes) }

  struct Entry: Decodable, Equatable {
    var service = "mail"
    var account = "ada"
    var protection = "when-unlocked"
    var sync = false
  }
}
