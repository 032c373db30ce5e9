import Foundation
import KeyfobModel
import TestSupport
import Testing

@testable import KeyfobEngine

/// Rows are edited with valid page checksums, so only their own authentication can tell.
struct DamagedRowTests {
  private let keychain: TestKeychain

  init() throws { keychain = try TestKeychain(accounts: ["ada", "bob"]) }

  @Test(arguments: [
    "uuid = randomblob(16)", "uuid = x''", "revision = randomblob(20)", "protection = 'dk'", "protection = 'akpu'",
    "protection = 'none'", "access_control = x'00000001'", "synchronizable = 1", "terms = x''", "keys = x''",
    "keys = (SELECT keys FROM item WHERE id = 2)", "metadata = (SELECT metadata FROM item WHERE id = 2)",
    "secret = (SELECT secret FROM item WHERE id = 2)", "secret = x''",
    "(revision, terms, keys, metadata, secret) = (SELECT revision, terms, keys, metadata, secret FROM item WHERE id = 2)",
    "marker = x'01'", "marker = CAST(x'01' || zeroblob(40) AS BLOB)",
  ])
  func editedRowIsReportedKeptAndSetAsideByAnAdd(change: String) throws {
    try keychain.edit("UPDATE item SET \(change) WHERE id = 1")
    let evidence = try keychain.blobs("SELECT metadata FROM item WHERE id = 1")
    expectFailure(.damaged, saying: "damaged") { try keychain.read("ada") }
    expectFailure(.damaged) { try keychain.perform(.update(.named("ada"), ItemValues([.label: .text("new")]))) }
    let listing = try keychain.matches(.everything)
    #expect(listing.items.map(\.text) == ["secret of bob"])
    #expect(listing.damagedCount == 1)
    #expect(try keychain.blobs("SELECT metadata FROM item WHERE id = 1") == evidence)

    try keychain.add("ada")
    #expect(try keychain.read("ada") == "secret of ada")
    #expect(try keychain.matches(.everything).damagedCount == 0)
    #expect(try keychain.blobs("SELECT metadata FROM set_aside") == evidence)
  }

  @Test(arguments: ["scope = scope + 2", "member = member + 2", "primary_key = randomblob(16)"])
  func rowWithAnEditedHashIsReportedByAListing(change: String) throws {
    try keychain.edit("UPDATE item SET \(change) WHERE id = 1")
    let listing = try keychain.matches(.everything)
    #expect(listing.items.map(\.text) == ["secret of bob"])
    #expect(listing.damagedCount == 1)
  }

  @Test func rowGivenAnothersNameDoesNotOpen() throws {
    try keychain.edit(
      """
      CREATE TEMP TABLE old AS SELECT * FROM item WHERE id = 1; DELETE FROM item WHERE id = 1;
      UPDATE item SET (uuid, member, primary_key) = (SELECT uuid, member, primary_key FROM old)
      """)
    expectFailure(.damaged) { try keychain.read("ada") }
  }

  @Test func rowMovedToAnotherGroupDoesNotOpen() throws {
    try keychain.edit("UPDATE item SET access_group = 'other' WHERE id = 1")
    expectFailure(.damaged) { try keychain.matches(.named("ada"), as: "other") }
    expectFailure(.damaged) { try keychain.matches(.everything, secrets: false, as: "other") }
    #expect(try keychain.integers("SELECT count(*) FROM item") == [2])
  }

  @Test func rowMovedToAnotherClassDoesNotOpen() throws {
    try keychain.edit("UPDATE item SET class = 'inet' WHERE id = 1")
    expectFailure(.damaged) { try keychain.matches(Query(.internetPassword)) }
  }

  @Test func deletingADamagedRowSetsItAside() throws {
    try keychain.edit("UPDATE item SET keys = x'' WHERE id = 1")
    try keychain.perform(.delete(.named("ada")))
    #expect(try keychain.integers("SELECT count(*) FROM set_aside") == [1])
  }

  @Test func genuineMarkerOnAnotherRowIsNotADeletion() throws {
    try keychain.add("cy") { $0.isSynchronizable = true }
    try keychain.perform(.delete(.named("cy")))
    try keychain.edit("UPDATE item SET secret = x'', marker = (SELECT max(marker) FROM item) WHERE id = 1")
    expectFailure(.damaged) { try keychain.read("ada") }
  }

  @Test(arguments: [true, false])
  func tombstoneWithoutItsMarkerIsNotAnItem(secrets: Bool) throws {
    try keychain.add("cy") { $0.isSynchronizable = true }
    try keychain.perform(.delete(.named("cy")))
    try keychain.edit("UPDATE item SET marker = x''")
    expectFailure(.damaged) { try keychain.matches(.named("cy"), secrets: secrets) }
  }
}
