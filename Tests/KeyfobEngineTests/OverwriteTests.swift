import Foundation
import KeyfobModel
import KeyfobSystem
import TestSupport
import Testing

@testable import KeyfobEngine

/// A copy is written over the database file, as `cp` does, while an engine has it open.
struct OverwriteTests {
  private let keychain: TestKeychain
  /// The file when it held only ada.
  private let nightly: [UInt8]

  init() throws {
    keychain = try TestKeychain(accounts: ["ada"])
    keychain.close()
    nightly = try keychain.databaseFile()
  }

  /// Past 1,000 pages SQLite checkpoints, and the log stays full.
  private func addEnoughForACheckpoint(to keychain: TestKeychain, account: String = "large") throws {
    let before = try keychain.databaseSize()
    try keychain.add(account) { $0.value = SecretBytes(Array(repeating: 7, count: 5 << 20)) }
    try #require(keychain.databaseSize() > before)
  }

  private func expectRefusalUntilPutBack(_ copy: [UInt8]) throws {
    let original = try keychain.databaseFile()
    try keychain.overwriteDatabase(with: copy)
    expectFailure(.notAvailable, saying: "was replaced while in use") { try keychain.add("late") }
    expectFailure(.notAvailable, saying: "was replaced while in use") { try keychain.read("ada") }
    _ = keychain.engine.foldLog()
    #expect(try keychain.databaseFile().elementsEqual(copy))

    try keychain.overwriteDatabase(with: original)
    try keychain.add("late")
    keychain.close()
    #expect(try keychain.read("late") == "secret of late")
    #expect(try keychain.matches(.everything).damagedCount == 0)
  }

  @Test func anOlderCopyUnderALogIsRefused() throws {
    try keychain.add("bob")
    try #require(keychain.engine.foldLog())
    try keychain.add("cy")
    try expectRefusalUntilPutBack(nightly)
  }

  @Test func aCopyFromJustBeforeACheckpointIsRefused() throws {
    try addEnoughForACheckpoint(to: keychain)
    try expectRefusalUntilPutBack(nightly)
  }

  @Test func aBusierKeychainIsRefused() throws {
    let other = try TestKeychain(accounts: ["1", "2", "3", "4"])
    other.close()
    try keychain.add("bob")
    try expectRefusalUntilPutBack(other.databaseFile())
  }

  @Test(arguments: [0, 5000]) func aCopyThatWasCutShortIsRefused(length: Int) throws {
    try keychain.add("bob")
    try expectRefusalUntilPutBack(Array(nightly.prefix(length)))
  }

  @Test func closingLeavesTheCopyAsItIs() throws {
    try addEnoughForACheckpoint(to: keychain)
    try keychain.add("bob")
    try keychain.overwriteDatabase(with: nightly)
    keychain.close()
    #expect(try keychain.databaseFile().elementsEqual(nightly))
  }

  @Test func aWriteThatACopyOverlapsIsNotAcknowledged() throws {
    try addEnoughForACheckpoint(to: keychain)
    expectFailure(.notAvailable, saying: "was replaced while in use") {
      try keychain.engine.keychain.transaction(.write) { context -> Void in
        _ = try context.store.nextChange()
        try keychain.overwriteDatabase(with: nightly)
      }
    }
  }

  @Test func aProgramThatHasOnlyReadRefusesToo() throws {
    let writer = keychain.reopened()
    _ = try keychain.read("ada")
    try addEnoughForACheckpoint(to: writer)
    try writer.add("bob")
    writer.close()
    _ = try keychain.read("bob")
    try expectRefusalUntilPutBack(nightly)
  }

  @Test func aCopyJustAfterAPasscodeChangeIsRefused() throws {
    try keychain.perform(.keychain(.changePasscode(from: nil, to: SecretBytes(utf8: "old"), recoveryCode: nil)))
    try keychain.overwriteDatabase(with: nightly)
    expectFailure(.notAvailable, saying: "was replaced while in use") { try keychain.add("late") }
  }

  @Test func aDamagedPageIsNotTakenForACopyAndTheLogRepairsIt() throws {
    try keychain.add("bob")
    var damaged = nightly
    damaged[TestKeychain.pageSize + 2000] ^= 0xFF
    try keychain.overwriteDatabase(with: damaged)
    try keychain.add("cy")
    keychain.close()
    #expect(try keychain.matches(.everything).items.count == 3)
  }

  @Test func aCopyThatIsRenamedIntoPlaceIsRefusedAsDamage() throws {
    try keychain.add("bob")
    try keychain.scratch.write(nightly, to: "nightly")
    try #require(rename(keychain.scratch["nightly"], keychain.folder.databasePath) == 0)
    expectFailure(.damaged, saying: "was replaced while in use") { try keychain.add("cy") }
  }

  @Test func noReaderIsLentDuringARefusal() throws {
    try addEnoughForACheckpoint(to: keychain)
    let original = try keychain.databaseFile()
    try keychain.overwriteDatabase(with: nightly)
    expectFailure(.notAvailable) { try keychain.read("ada") }
    #expect(!keychain.engine.isOpen)
    try keychain.overwriteDatabase(with: original)
    #expect(try keychain.read("ada") == "secret of ada" && keychain.engine.isOpen)
  }

  @Test(arguments: [["ada"], (0..<9).map(String.init)])
  func deletingTheLogAsAdvisedLetsTheCopyBeUsed(accounts: [String]) throws {
    for account in accounts where account != "ada" { try keychain.add(account) }
    keychain.close()
    let copy = try keychain.databaseFile()
    try keychain.overwriteDatabase(with: nightly)
    try addEnoughForACheckpoint(to: keychain)
    try keychain.add("bob")
    try keychain.overwriteDatabase(with: copy)
    expectFailure(.notAvailable, saying: "delete the -wal and -shm") { try keychain.read("ada") }
    for path in LogFiles.paths(in: keychain.folder) { try #require(unlink(path) == 0) }
    #expect(try keychain.matches(.everything).items.count == Set(accounts + ["ada"]).count)
    #expect(try keychain.databaseFile().elementsEqual(copy))
  }

  @Test(arguments: [false, true], [false, true])
  func aCopyOverAFoldedStoreIsUsed(anotherProgramFolds: Bool, anotherProgramWritesFirst: Bool) throws {
    try keychain.add("first")
    try #require(keychain.engine.foldLog())
    for account in 0..<20 { try keychain.add("\(account)") }
    let other = keychain.reopened()
    _ = try other.read("ada")
    try #require((anotherProgramFolds ? other : keychain).engine.foldLog())
    other.close()
    try keychain.overwriteDatabase(with: nightly)
    try (anotherProgramWritesFirst ? other : keychain).add("bob")
    try keychain.add("cy")
    other.close()
    keychain.close()
    #expect(try keychain.matches(.everything).items.map(\.text) == ["secret of ada", "secret of bob", "secret of cy"])
  }

  @Test func checkpointsAndAnUnchangedCopyRaiseNoAlarm() throws {
    try keychain.add("bob")
    try keychain.overwriteDatabase(with: nightly)
    try keychain.add("cy")
    let other = keychain.reopened()
    try addEnoughForACheckpoint(to: other)
    try other.add("di")
    try addEnoughForACheckpoint(to: keychain, account: "larger")
    #expect(try other.matches(.everything, secrets: false).items.count == 6)
  }
}

extension TestKeychain {
  fileprivate func databaseSize() throws -> Int { try Int(#require(try Files.status(of: folder.databasePath)).st_size) }
}
