import Foundation
import Keyfob
import KeyfobTesting
import Security
import Testing

/// The same walk through every call, once in each form.
@Suite(.virtualDevice) struct CallTests {
  private let message = Data("message".utf8)

  @Test func everyCallBlocking() throws {
    #expect(try keychain.get(.token) == nil)
    try keychain.set("one", for: .token, if: .absent)
    let first = try #require(try keychain.get(.token))
    try keychain.set("two", for: .token, if: .unchanged(first.revision))
    #expect(try keychain.get(.token, orCreate: { "three" }).plain == "two")
    #expect(try keychain.move(.token, to: .oldToken))
    #expect(try keychain.contains(.oldToken) && !keychain.contains(.token))
    #expect(try SessionCache(.oldToken, in: keychain).get()?.plain == "two")
    #expect(try keychain.withLock(on: .token) { 7 } == 7)

    let key = try keychain.create(.device)
    #expect(try keychain.publicKey(of: .device) == key)
    #expect(key.isValidSignature(try #require(try keychain.sign(message, with: .device)), for: message))
    #expect(try keychain.items().map(\.name) == ["auth", "device"])
    try keychain.remove(.device)
    try keychain.remove(.oldToken)
    #expect(try keychain.items() == [])

    try keychain.waitUntilUnlocked()
    try keychain.waitUntilAvailable(.token)
    #expect(try keychain.status().state == .unlocked)
    try keychain.set("four", for: .token)
    try keychain.removeAll()
    #expect(try keychain.get(.token) == nil)
  }

  @MainActor @Test func everyCallSuspendingOnTheMainActor() async throws {
    #expect(try await keychain.get(.token) == nil)
    try await keychain.set("one", for: .token, if: .absent)
    let first = try #require(try await keychain.get(.token))
    try await keychain.set("two", for: .token, if: .unchanged(first.revision))
    #expect(try await keychain.get(.token, orCreate: { "three" }).plain == "two")
    #expect(try await keychain.move(.token, to: .oldToken))
    #expect(try await keychain.contains(.oldToken))
    #expect(try await SessionCache(.oldToken, in: keychain).get()?.plain == "two")

    // The closures stay on the caller's actor, and so may change its state.
    var seen: [String] = []
    first.reveal { seen.append($0) }
    await first.reveal { value in
      await Task.yield()
      MainActor.assertIsolated()
      seen.append(value)
    }
    try await keychain.withLock(on: .token) {
      MainActor.assertIsolated()
      seen.append("held")
    }
    #expect(seen == ["one", "one", "held"])

    let key = try await keychain.create(.device)
    #expect(try await keychain.publicKey(of: .device) == key)
    #expect(key.isValidSignature(try #require(try await keychain.sign(message, with: .device)), for: message))
    #expect(try await keychain.items().map(\.name) == ["auth", "device"])
    try await keychain.remove(.device)
    try await keychain.remove(.oldToken)
    #expect(try await keychain.items() == [])

    try await keychain.waitUntilUnlocked()
    try await keychain.waitUntilAvailable(.token)
    #expect(try await keychain.status().state == .unlocked)
    try await keychain.set("four", for: .token)
    try await keychain.removeAll()
    #expect(try await keychain.get(.token) == nil)
  }

  @Test func eachTypeComesBack() throws {
    let login = Login(user: "ada", refresh: "r-1")
    try keychain.set(login, for: .login)
    #expect(try keychain.get(.login)?.plain == login)
    for text in ["", "a\0b", "\u{FEFF}é 🔑\n"] {
      try keychain.set(text, for: .token)
      #expect(try keychain.get(.token)?.plain.utf8.elementsEqual(text.utf8) == true)
    }
    for data in [Data(), Data([0, 255])] {
      try keychain.set(data, for: .databaseKey)
      #expect(try keychain.get(.databaseKey)?.plain == data)
    }
  }

  @Test func theStatusFollowsTheDevice() throws {
    phone.lock()
    #expect(try keychain.status().state == .locked)
    phone.reboot()
    #expect(try keychain.status().state == .beforeFirstUnlock)
    try phone.removePasscode()
    let status = try keychain.status()
    #expect(status.state == .noPasscode && !status.usesTPM && !status.usesDaemon)
    #expect(status.summary.contains("no passcode") && status.nextStep.contains("keyfob passcode set"))
  }

  @Test func aSecretIsRedactedHoweverItIsShown() throws {
    try keychain.set(Login(user: "ada", refresh: "hunter2"), for: .login)
    let secret = try #require(try keychain.get(.login))
    #expect(["\(secret)", String(reflecting: secret)] == ["<redacted>", "<redacted>"])
    #expect(Mirror(reflecting: secret).children.isEmpty)
    var dumped = ""
    dump((secret, [Optional(secret)]), to: &dumped)
    #expect(dumped.contains("<redacted>") && !dumped.contains("hunter2") && !dumped.contains("bytes"))
    #expect(!((secret as Any) is any Encodable))
  }

  @Test func listingOpensNoSecretAndShowsNoPrompt() throws {
    try keychain.set("s", for: .seed)
    try keychain.set("p", for: .site)
    try keychain.create(SigningKey("device", requiring: .user))
    try Keychain(service: "other").set("o", for: .token)
    let items = try keychain.items()
    #expect(items.map(\.name) == ["ada", "device", "seed"])
    #expect(items.map(\.kind) == [.password(site: "https://example.com/login"), .signingKey, .value])
    #expect(items.map(\.protection) == [.default, Item.seed.protection, Item.seed.protection])
    #expect(try keychain.contains(.seed))
    #expect(phone.prompts == [])
    phone.lock()
    #expect(throws: KeychainError.locked) { try keychain.items() }
  }
}
