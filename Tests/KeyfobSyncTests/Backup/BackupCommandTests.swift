import Foundation
import TestSupport
import Testing

struct BackupCommandTests {
  let computer: Computer
  let password: String
  var backup: String { computer.files["backup"] }

  init() throws {
    computer = try Computer()
    password = try computer.file("correct horse\n")
    try computer.set("travels", "1", "--protection", "after-first-unlock")
    try computer.set("stays", "2", "--protection", "after-first-unlock-this-device-only")
  }

  @Test func aNewMachineGetsWhatMigratesWithItsGrantsAndIsToldOfTheRest() throws {
    try computer.must("apps", "allow", "/bin/sh", "--group", "TEAM.shared")
    let passcode = try computer.file("1234")
    try computer.must("passcode", "set", "--passcode-file", passcode)
    let daemon = try computer.startDaemon("--passcode-file", passcode)
    defer { withExtendedLifetime(daemon) {} }
    try computer.set("dies", "3", "--protection", "when-passcode-set-this-device-only")
    try computer.expectFailure("backup", backup, "--password-file", password, code: 5, saying: "takes the passcode")
    let made = try computer.must("backup", backup, "--password-file", password, "--passcode-file", passcode).errors
    #expect(try FileManager.default.attributesOfItem(atPath: backup)[.posixPermissions] as? Int == 0o600)
    #expect(try computer.files.read("backup").range(of: Data("travels".utf8)) == nil)

    let other = try Computer()
    let restored = try other.must("restore", backup, "--password-file", password).errors
    for report in [made, restored] {
      #expect(report.contains(#""dies""#) && report.contains(#""stays""#) && !report.contains(#""travels""#))
    }
    #expect(try [other.get("travels"), other.get("stays"), other.get("dies")] == ["1", nil, nil])
    #expect(try other.must("apps").output.contains("TEAM.shared"))
  }

  @Test func restoreMergesUnlessToldToReplace() throws {
    try computer.must("backup", backup, "--password-file", password)
    try computer.set("travels", "newer")
    try computer.set("since", "4")
    try computer.must("delete", "mail", "stays")
    func contents() throws -> [String?] { try ["travels", "stays", "since"].map(computer.get) }

    let rehearsal = try computer.must("restore", backup, "--password-file", password, "--replace", "--dry-run").errors
    #expect(rehearsal.contains("1 added, 1 updated, 0 unchanged, 1 dropped"))
    #expect(try contents() == ["newer", nil, "4"])
    #expect(try computer.must("restore", backup, "--password-file", password).errors.contains("has a newer value"))
    #expect(try contents() == ["newer", "2", "4"])
    try computer.must("restore", backup, "--password-file", password, "--replace")
    #expect(try contents() == ["1", "2", nil])
  }

  @Test func deviceOnlyItemsOutliveTheStoreWhileTheDeviceSecretDoes() throws {
    try computer.must("backup", backup, "--password-file", password)
    try computer.must("reset", "--yes")
    try computer.must("restore", backup, "--password-file", password)
    #expect(try computer.get("stays") == "2")
  }

  @Test(.needsSoftwareTPM) func deviceOnlyItemsFollowTheTPM() throws {
    let tpm = try SoftwareTPM()
    computer.environment["KEYFOB_TCTI"] = tpm.tcti
    let sameMachine = try Computer(environment: ["KEYFOB_TCTI": tpm.tcti])
    let daemons = try [computer.startDaemon(), sameMachine.startDaemon()]
    defer { withExtendedLifetime(daemons) {} }
    try computer.must("enclave", "tpm")
    try computer.must("backup", backup, "--password-file", password)
    try sameMachine.must("restore", backup, "--password-file", password)
    #expect(try sameMachine.get("stays") == "2")

    try sameMachine.must("delete", "mail", "stays")
    try tpm.clear()
    try sameMachine.must("restore", backup, "--password-file", password)
    #expect(try sameMachine.get("stays") == nil)
  }

  @Test func aBackupIsOfOneMomentWhileAnotherProgramWrites() throws {
    // Each import adds two items in one transaction.
    let script = #"i=0; while :; do i=$((i+1)); printf "A$i=x\nB$i=x\n" > "$1"; "$0" import "$1" || exit; done"#
    let writer = try Subprocess(
      ["sh", "-c", script, Project.executable("keyfob"), computer.files["pairs.env"]], environment: computer.environment
    )
    var counts: Set<Int> = []
    try waitUntil("three backups differ", timeout: .seconds(300)) {
      let report = try computer.must("backup", backup, "--password-file", password).errors
      counts.insert(try #require(report.firstMatch(of: /Backed up (\d+)/).flatMap { Int($0.1) }))
      return counts.count == 3 || !writer.isRunning
    }
    #expect(writer.isRunning && counts.allSatisfy { $0.isMultiple(of: 2) })
  }

  @Test func badInputSaysWhyAndChangesNothing() throws {
    let thesis = try computer.file("Chapter 1")
    try computer.expectFailure("backup", thesis, "--password-file", password, code: 1, saying: "is not a backup")
    try computer.expectFailure(
      "backup", computer.files["no/such"], "--password-file", password, code: 1, saying: "another place")
    try computer.expectFailure("backup", backup, code: 2, saying: "--password-file")
    try computer.expectFailure("restore", thesis, "--password-file", password, code: 1, saying: "not a Keyfob backup")
    try computer.must("backup", backup, "--password-file", password)
    try computer.must("delete", "mail", "travels")
    try computer.expectFailure(
      "restore", backup, "--password-file", thesis, code: 5, saying: "not this backup's password")
    try computer.files.write(computer.files.read("backup").dropLast(), to: "backup")
    try computer.expectFailure("restore", backup, "--password-file", password, code: 6, saying: "cut short")
    #expect(try computer.get("travels") == nil)
  }
}
