import Foundation
import TestSupport
import Testing

/// What an ordinary program gets from its name and its environment.
struct ProgramTests {
  private let shell: Shell
  private let probe = Project.executable("KeyfobProbe")

  init() throws { shell = try Shell() }

  @discardableResult
  private func run(_ verb: String, as program: String? = nil, _ variables: [String: String] = [:]) throws
    -> Subprocess.Result
  {
    try Subprocess.run(
      [program ?? probe, verb, "mail", "ada"], environment: shell.environment.merging(variables) { $1 },
      input: "hunter2".utf8)
  }

  private func entitlements() throws -> String {
    let file = """
      <?xml version="1.0" encoding="UTF-8"?>
      <plist version="1.0"><dict><key>keychain-access-groups</key><array>
        <string>$(AppIdentifierPrefix)$(CFBundleIdentifier)</string><string>$(AppIdentifierPrefix)shared</string>
      </array></dict></plist>
      """
    return try shell.scratch.write(file.utf8, to: "App.entitlements")
  }

  @Test func failuresAreExplainedOnlyWhenAsked() throws {
    let success = try run("add", ["KEYFOB_EXPLAIN": "1"])
    #expect(success.output == "0\n" && success.errors.isEmpty)
    for variables in [[:], ["KEYFOB_EXPLAIN": "0"]] {
      let quiet = try run("add", variables)
      #expect(quiet.output == "-25299\n" && quiet.errors.isEmpty)
    }
    let explained = try run("add", ["KEYFOB_EXPLAIN": "1"])
    #expect(explained.output == "-25299\n")
    #expect(explained.errors.contains("SecItemAdd") && explained.errors.contains("already exists"))
    #expect(explained.errors.count(where: \.isNewline) == 1 && !explained.errors.contains("hunter2"))
  }

  @Test func entitlementsGiveTheDefaultGroup() throws {
    let variables = [
      "KEYFOB_ENTITLEMENTS": try entitlements(), "KEYFOB_TEAM_ID": "TEAM123456", "KEYFOB_BUNDLE_ID": "com.example.mail",
    ]
    try run("add", variables)
    #expect(try run("group", variables).output == "0 TEAM123456.com.example.mail\n")
    #expect(try run("read").output == "-25300\n")
  }

  @Test func unresolvedVariableIsAMissingEntitlement() throws {
    let result = try run(
      "add", ["KEYFOB_ENTITLEMENTS": entitlements(), "KEYFOB_BUNDLE_ID": "com.example.mail", "KEYFOB_EXPLAIN": "1"])
    #expect(result.output == "-34018\n")
    #expect(result.errors.contains("KEYFOB_TEAM_ID"))
  }

  @Test func programsDoNotSeeEachOthersItems() throws {
    let other = shell.scratch["other"]
    try FileManager.default.copyItem(atPath: probe, toPath: other)
    let beforehand = try run("read", as: other, ["KEYFOB_EXPLAIN": "1"])
    try run("add")
    #expect(try run("read", as: other, ["KEYFOB_EXPLAIN": "1"]).errors == beforehand.errors)
    for verb in ["read", "update", "delete"] { #expect(try run(verb, as: other).output == "-25300\n") }
    #expect(try shell.run("get", "mail", "ada").code == 3)
    #expect(try run("add", as: other).output == "0\n")
    #expect(try run("group", as: other).output == "0 local.other\n")
    #expect(try run("group").output == "0 local.KeyfobProbe\n")
  }
}
