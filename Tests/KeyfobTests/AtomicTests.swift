import Foundation
import Keyfob
import KeyfobTesting
import Security
import Testing

@Suite(.virtualDevice(accessGroups: ["TEAM.own", "TEAM.shared"])) struct AtomicTests {
  @Test(arguments: [false, true]) func getOrCreateNeverCreatesWhileLocked(underAFalseNotFound: Bool) throws {
    try keychain.set("first", for: .token)
    phone.reportsNotFoundBeforeFirstUnlock = underAFalseNotFound
    phone.reboot()
    #expect(throws: KeychainError.locked) { try keychain.get(.token) { "second" } }
    #expect(throws: KeychainError.locked) { try keychain.get(.background) { "new" } }
    try phone.unlock(passcode: "1234")
    #expect(try keychain.get(.token)?.plain == "first" && keychain.get(.background) == nil)
  }

  @Test func getOrCreateSurvivesANotFoundThatIsWrong() throws {
    try keychain.set("first", for: .token)
    phone.failNext(.copyMatching, with: errSecItemNotFound)
    #expect(try keychain.get(.token, orCreate: { "second" }).plain == "first")
  }

  @Test func creatingAGuardedItemNeedsNoPrompt() throws {
    let created = try keychain.get(.seed) { "new" }
    #expect(created.plain == "new" && phone.prompts == [])
    #expect(try keychain.items().map(\.revision) == [created.revision])
    #expect(throws: KeychainError.needsPrompt) { try keychain.get(.seed) { "other" } }
  }

  @Test func aMoveChangesNameProtectionServiceAndGroup() throws {
    let team = Keychain(service: "sso", group: "TEAM.shared")
    try keychain.set("v", for: .oldToken)
    #expect(try keychain.move(.oldToken, to: .token))
    #expect(try !keychain.move(.oldToken, to: .token))
    #expect(try keychain.items().map(\.protection) == [.default])
    #expect(try keychain.move(.token, to: .text("token", .synced(.whenUnlocked))))
    #expect(try keychain.items().map(\.protection) == [.synced(.whenUnlocked)])
    #expect(try keychain.move(.token, to: .background, in: team))
    #expect(try team.get(.background)?.plain == "v")
    #expect(try keychain.items() == [] && Keychain(service: "sso").items() == [])
  }

  @Test func aMoveThatFailsChangesNothing() throws {
    try keychain.set("old", for: .oldToken)
    try keychain.set("new", for: .shared)
    let before = try keychain.items()
    #expect(throws: KeychainError.conflict) { try keychain.move(.oldToken, to: .text("shared")) }
    #expect(throws: KeychainError.invalid) { try keychain.move(.oldToken, to: .site) }
    #expect(throws: KeychainError.denied) {
      try keychain.move(.oldToken, to: .token, in: Keychain(service: "s", group: "TEAM.other"))
    }
    phone.lock()
    #expect(throws: KeychainError.locked) { try keychain.move(.oldToken, to: .token) }
    try phone.unlock(passcode: "1234")
    #expect(try keychain.items() == before)
  }

  @Test(arguments: [false, true]) func removeAllTakesEverythingOfOneServiceOnly(whileLocked: Bool) throws {
    let others = [Keychain(service: "other"), Keychain(service: keychain.service, group: "TEAM.shared")]
    for (index, keychain) in ([keychain] + others).enumerated() {
      for item in [Item.token, .shared, .seed, .password(for: url("https://example.com"), account: "\(index)")] {
        try keychain.set("v", for: item)
      }
      try keychain.create(.device)
    }
    if whileLocked { phone.lock() }
    try keychain.removeAll()
    try keychain.removeAll()
    try phone.unlock(passcode: "1234")
    #expect(try keychain.items() == [] && keychain.publicKey(of: .device) == nil)
    #expect(
      try !keychain.contains(.shared) && !keychain.contains(.password(for: url("https://example.com"), account: "0")))
    #expect(try others.map { try $0.items().count } == [5, 5])
    #expect(phone.prompts == [])
  }

  @Test func aLockExcludesOnlyItsOwnItemAndIsFreedByAThrow() async throws {
    await #expect(throws: CancellationError.self) {
      try await keychain.withLock(on: .token) {
        await #expect(throws: KeychainError.conflict) {
          try await keychain.withLock(on: .text("token", .synced(.whenUnlocked)), timeout: .zero) {}
        }
        try await keychain.withLock(on: .login, timeout: .zero) { try await keychain.set("t", for: .token) }
        throw CancellationError()
      }
    }
    #expect(try await keychain.withLock(on: .token, timeout: .zero) { try await keychain.get(.token)?.plain } == "t")
  }

  @Test func tasksThatRaceToCreateAKeyAllGetOne() async throws {
    let racers = (0..<16).map { _ in Task { try await keychain.create(.device) } }
    var keys: Set<VerifyingKey> = []
    for racer in racers { keys.insert(try await racer.value) }
    #expect(keys.count == 1)
    #expect(try await keychain.items().count == 1)
  }
}
