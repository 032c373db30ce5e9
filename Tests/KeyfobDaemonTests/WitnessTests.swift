import Foundation
import KeyfobModel
import KeyfobSystem
import TestSupport
import Testing

/// The standard folders, in which the store and its device secret are apart.
struct WitnessTests {
  private let computer: Computer
  private let passcode: String
  private var data: String { computer.files[".local/share/keyfob"] }

  init() throws {
    computer = try Computer(environment: ["KEYFOB_HOME": ""])
    computer.environment["HOME"] = computer.files.path
    passcode = try computer.file("a passcode")
  }

  private func shell(_ line: String) throws {
    let result = try Subprocess.run(["sh", "-ec", "cd; " + line], environment: computer.environment)
    try #require(result.code == 0, "\(result.errors)")
  }

  private func expectRefusals(saying text: String, at location: SourceLocation = #_sourceLocation) throws {
    for words in [["get", "mail", "ada"], ["set", "mail", "bob"], ["list"], ["status"], ["check"], ["unlock"]] {
      let result = try computer.run(words, input: "x")
      #expect(result.code == 1 && result.errors.contains(text), "\(words): \(result.errors)", sourceLocation: location)
    }
    let daemon = try Subprocess.run(
      [Project.executable("keyfobd")], environment: computer.environment, timeout: .seconds(60))
    #expect(daemon.code == 1 && daemon.errors.contains(text), "\(daemon.errors)", sourceLocation: location)
  }

  @Test func aReadCreatesNothing() throws {
    #expect(try computer.get("ada") == nil)
    for command in ["list", "status", "check", "apps", "export", "lock"] { try computer.must(command) }
    #expect(!Files.exists(computer.files[".local"]))
  }

  @Test(arguments: [true, false])
  func aFolderThatHasGoneIsAnErrorUntilItIsBack(hasWitness: Bool) throws {
    try computer.set("ada", "1")
    // 0.1.0 left no witness.
    if !hasWitness { try shell("rm .local/state/keyfob/*.witness") }
    try shell("mv .local/share/keyfob away")
    try expectRefusals(saying: "not mounted")
    #expect(!Files.exists(data))
    try shell("mv away .local/share/keyfob")
    #expect(try computer.get("ada") == "1")
  }

  @Test(
    arguments: [["accept"], ["reset", "--yes"]], ["rm -r .local/share/keyfob", "rm .local/share/keyfob/keychain.db"])
  func oneCommandStartsAfresh(words: [String], deletion: String) throws {
    try computer.set("ada", "1")
    try shell(deletion)
    #expect(try ![0, 3].contains(computer.run(["get", "mail", "ada"]).code))
    #expect(try computer.run(words).code == 0)
    try computer.set("bob", "2")
    #expect(try [computer.get("ada"), computer.get("bob")] == [nil, "2"])
  }

  @Test func aCopyFromBeforeThePasscodeIsRefusedUntilAccepted() throws {
    try computer.set("ada", "1")
    try shell("cp -a .local/share/keyfob old")
    try computer.must("passcode", "set", "--passcode-file", passcode)
    try shell("rm -r .local/share/keyfob; mv old .local/share/keyfob")
    try expectRefusals(saying: "before the keychain had a passcode")
    try computer.must("accept")
    #expect(try computer.get("ada") == "1")
  }

  /// As 0.1.0 would, which leaves the witness as it was.
  @Test func removingThePasscodeBehindTheWitnessesBackIsNoAlarm() throws {
    try computer.set("ada", "1")
    try computer.must("passcode", "set", "--passcode-file", passcode)
    try shell("mkdir kept; cp .local/state/keyfob/*.witness kept")
    try computer.must("passcode", "remove", "--passcode-file", passcode)
    try shell("cp kept/* .local/state/keyfob")
    #expect(try computer.get("ada") == "1")
  }

  @Test func twoKeychainsShareAStateFolderButCronDoesNotStartAThird() throws {
    for name in ["one", "two"] {
      computer.environment["XDG_DATA_HOME"] = computer.files[name]
      try computer.set("ada", name)
    }
    computer.environment["XDG_DATA_HOME"] = nil
    try expectRefusals(saying: "XDG_DATA_HOME")
    computer.environment["XDG_DATA_HOME"] = computer.files["one"] + "/"
    #expect(try computer.get("ada") == "one")
    try shell("mv one/keyfob away; cp -a two/keyfob one")
    try expectRefusals(saying: "another keychain")
  }

  @Test func aVolumeIsMissedIfTheSecretIsElsewhere() throws {
    computer.environment["KEYFOB_HOME"] = computer.files["volume"]
    computer.environment["KEYFOB_DEVICE_KEY_FILE"] = try computer.file(String(repeating: "k", count: 40))
    try computer.set("ada", "1")
    try shell("mv volume away")
    try expectRefusals(saying: "not mounted")
  }

  @Test func aPasscodeForAKeychainWithNoneIsAnError() throws {
    try computer.expectFailure("unlock", "--quiet", "--passcode-file", passcode, code: 1, saying: "has none")
    let daemon = try Subprocess.run(
      [Project.executable("keyfobd"), "--passcode-file", passcode], environment: computer.environment,
      timeout: .seconds(60))
    #expect(daemon.code == 1 && daemon.errors.contains("has none"))
    #expect(!Files.exists(data + "/keychain.db"))
  }

  @Test func aLongLivedProgramNoticesAWholeFolderRolledBack() throws {
    let machine = try Machine()
    try machine.add("kept", .always)
    machine.host.close()
    try Subprocess.run(["cp", "-a", machine.home, machine.files["old"]])
    try machine.setPasscode()
    #expect(machine.failure(reading: "kept") == nil)
    try Subprocess.run(["sh", "-c", #"rm -r "$0"; mv "$1" "$0""#, machine.home, machine.files["old"]])
    #expect(machine.failure(reading: "kept") == .notAvailable)
    try machine.must("accept")
    #expect(machine.failure(reading: "kept") == nil)
  }

  @Test func whatResetSetsAsideOpensFromThere() throws {
    try computer.set("ada", "1")
    try computer.must("reset", "--yes")
    #expect(try computer.get("ada") == nil)
    computer.environment["KEYFOB_HOME"] = data + "/set-aside-1"
    #expect(try computer.get("ada") == "1")
  }

  @Test func aNewPasscodeNamesTheCopiesThatItDoesNotCover() throws {
    try computer.set("ada", "1")
    try computer.must("reset", "--yes")
    let warning = try computer.must("passcode", "set", "--quiet", "--passcode-file", passcode).errors
    #expect(warning.contains("set-aside-1") && warning.contains("keyfob purge"))
    #expect(try computer.must("status").output.contains("set-aside-1"))
    try computer.expectFailure("purge", code: 2, saying: "--yes")
    try computer.must("purge", "--yes")
    #expect(!Files.exists(data + "/set-aside-1") && Files.exists(data + "/keychain.db"))
  }

  @Test(arguments: [488, 489])
  func aLongPathWorksOrItsLengthIsNamed(length: Int) throws {
    var path = computer.files.path
    while path.utf8.count < length - 100 { path += "/" + String(repeating: "a", count: 50) }
    path += "/" + String(repeating: "b", count: length - path.utf8.count - 1)
    computer.environment["KEYFOB_HOME"] = path
    guard length > 488 else { return try computer.set("ada", "1") }
    try computer.expectFailure("set", "mail", "ada", input: "1", code: 1, saying: "489 bytes")
    #expect(!Files.exists(path))
  }

  @Test(.needsRoot, .needs(programs: "setpriv")) func rootLeavesNothingInAUsersHomeAndOwnersAreNamed() throws {
    let copy = computer.files["keyfob"]
    try shell("cp \(Project.executable("keyfob")) .; chown -R 65534 .")
    func asUser(_ words: String...) throws -> Subprocess.Result {
      try Subprocess.run(
        ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", copy] + words, environment: computer.environment
      )
    }
    try computer.expectFailure("set", "mail", "ada", input: "1", code: 5, saying: "belongs to nobody")
    #expect(try asUser("set", "mail", "ada").code == 0)
    try computer.expectFailure("unlock", code: 5, saying: "belongs to nobody")
    try shell(#"test -z "$(find . -user 0)""#)

    try shell("chown 0 .local/share/keyfob/keychain.db-wal")
    #expect(try asUser("list").errors.contains(#"keychain.db-wal" belongs to root"#))
    // A secret that is only closed to the user is no reason to reset without asking.
    try shell("chown 65534 .local/share/keyfob/*; chown 0 .local/state/keyfob/*.key")
    #expect(try asUser("reset").code == 2)
  }

  @Test(arguments: [false, true])
  func aCopyWrittenOverARunningDaemonsStoreIsNoticed(isWeaker: Bool) throws {
    try computer.set("ada", "1")
    try shell("cp .local/share/keyfob/keychain.db nightly")
    let daemon = try Subprocess.daemon(in: "", environment: computer.environment)
    if isWeaker { try computer.must("passcode", "set", "--passcode-file", passcode) }
    for index in 0..<8 { try computer.set("\(index)", String(repeating: "x", count: 3000)) }
    try waitUntil("the log is folded") { try Files.status(of: data + "/keychain.db-wal")?.st_size == 0 }
    try shell("cp nightly .local/share/keyfob/keychain.db")
    guard !isWeaker else { return try computer.expectFailure("set", "mail", "bob", code: 1, saying: "older copy") }
    try computer.set("bob", "2")
    try computer.must("stop")
    try daemon.wait()
    #expect(try [computer.get("ada"), computer.get("bob")] == ["1", "2"])
    try computer.must("check")
  }

  /// strace holds the daemon up just after it has emptied the log, as a busy disk does.
  @Test(.needs(programs: "strace")) func aCopyMadeAsTheLogIsFoldedIsNotTakenForTheFold() throws {
    try computer.set("ada", "1")
    try shell("cp .local/share/keyfob/keychain.db nightly")
    let log = data + "/keychain.db-wal"
    let strace = ["strace", "--follow-forks", "--output=/dev/null", "--trace-path=" + log]
    let daemon = try Subprocess(
      strace + ["--inject=ftruncate:delay_exit=500000", Project.executable("keyfobd")],
      environment: computer.environment)
    try waitUntil("the daemon serves") { daemon.errorsSoFar.contains("keyfobd: serving") }
    for index in 0..<20 { try computer.set("\(index)", String(repeating: "x", count: 3000)) }
    try waitUntil("the log is folded") { try Files.status(of: log)?.st_size == 0 }
    try shell("cp nightly .local/share/keyfob/keychain.db")
    try computer.set("bob", "2")
    try computer.must("stop")
    try daemon.wait()
    #expect(try [computer.get("ada"), computer.get("bob")] == ["1", "2"])
    try computer.must("check")
  }

  @Test func aRestoreThatChangesNothingLeavesTheAlarmOn() throws {
    computer.environment["KEYFOB_HOME"] = computer.files["home"]
    try computer.set("ada", "1")
    try computer.must("backup", computer.files["b"], "--password-file", passcode)
    try shell("rm home/keychain.*")
    try computer.must("restore", computer.files["b"], "--password-file", passcode, "--dry-run")
    try computer.expectFailure("get", "mail", "ada", code: 1, saying: "is missing")
  }

  @Test func aRescueNeverReplacesASecretThatTheUserProvides() throws {
    let file = try computer.file(String(repeating: "k", count: 40))
    computer.environment["KEYFOB_DEVICE_KEY_FILE"] = file
    try computer.set("ada", "1")
    let daemon = try Subprocess.daemon(in: "", environment: computer.environment)
    unlink(file)
    try computer.set("bob", "2")
    try computer.expectFailure("rescue", code: 1, saying: "yours to provide")
    #expect(try computer.must("stop").errors.contains("opens again only"))
    try daemon.wait()
  }
}
