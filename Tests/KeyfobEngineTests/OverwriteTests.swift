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

  private func expectRefusalUntilPutBack(_ copy: [UInt8], sourceLocation: SourceLocation = #_sourceLocation) throws {
    let original = try keychain.databaseFile()
    try keychain.overwriteDatabase(with: copy)
    expectFailure(.damaged, saying: "was replaced while in use") { try keychain.add("late") }
    expectFailure(.damaged, saying: "was replaced while in use") { try keychain.read("ada") }
    _ = keychain.engine.foldLog()
    #expect(try keychain.databaseFile().elementsEqual(copy), sourceLocation: sourceLocation)

    try keychain.overwriteDatabase(with: original)
    try keychain.add("late")
    keychain.close()
    #expect(try keychain.read("late") == "secret of late", sourceLocation: sourceLocation)
    #expect(try keychain.matches(.everything).damagedCount == 0, sourceLocation: sourceLocation)
  }

  @Test func anOlderCopyUnderALogIsRefused() throws {
    try keychain.add("bob")
    try #require(keychain.engine.foldLog())
    try keychain.add("cy")
    try expectRefusalUntilPutBack(nightly)
  }

  @Test func soIsOneFromJustBeforeACheckpoint() throws {
    try addEnoughForACheckpoint(to: keychain)
    try expectRefusalUntilPutBack(nightly)
  }

  @Test func soIsABusierKeychain() throws {
    let other = try TestKeychain(accounts: ["1", "2", "3", "4"])
    other.close()
    try keychain.add("bob")
    try expectRefusalUntilPutBack(other.databaseFile())
  }

  @Test(arguments: [0, 5000]) func soIsACopyThatWasCutShort(length: Int) throws {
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

  /// The fold may be held up between emptying the log and looking at the file.
  @Test func aCopyJustAfterAFoldIsNotTakenForTheFold() throws {
    try keychain.add("bob")
    let database = try keychain.connection()
    let detector = OverwriteDetector(of: database, stamp: nil, writeLockPath: keychain.folder.writeLockPath)
    let latest = try keychain.engine.keychain.transaction(.read) { OverwriteDetector.Progress($0.state) }
    try #require(keychain.engine.foldLog())
    try keychain.overwriteDatabase(with: nightly)
    detector.noteFold(upTo: latest)
    #expect(try !detector.isUnchanged(#require(try Files.status(of: database.path))))
  }

  @Test(arguments: [false, true]) func aCopyOverAFoldedStoreIsUsed(anotherProgramWritesFirst: Bool) throws {
    for account in 0..<20 { try keychain.add("\(account)") }
    try #require(keychain.engine.foldLog())
    try keychain.overwriteDatabase(with: nightly)
    let other = keychain.reopened()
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
