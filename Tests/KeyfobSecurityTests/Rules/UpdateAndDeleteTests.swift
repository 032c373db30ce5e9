import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct UpdateAndDeleteTests {
  let keychain: TestKeychain
  let app: App

  init() throws {
    keychain = try TestKeychain()
    app = try keychain.app(groups: ["TEAM.first", "TEAM.shared"])
  }

  @Test(arguments: Password.allCases)
  func updateAndDeleteAffectEveryMatchAndNoOther(kind: Password) throws {
    for name in ["a", "b", "c"] { try app.store(kind.named(name) + [kSecAttrLabel: name == "c" ? "keep" : "old"]) }
    #expect(app.update(kind.with("labl", "old"), [kSecAttrLabel: "new"]) == errSecSuccess)
    #expect(try app.accounts(kind.with("labl", "new")) == ["a", "b"])
    #expect(app.delete(kind.with("labl", "new")) == errSecSuccess)
    #expect(try app.accounts(kind.all) == ["c"])
    #expect(app.update(kind.named("a"), [:]) == errSecItemNotFound)
    #expect(app.delete(kind.named("a")) == errSecItemNotFound)
  }

  @Test(arguments: Password.allCases)
  func anItemKeepsItsValueAndOtherAttributesWhereverItMoves(kind: Password) throws {
    try app.store(kind.alice + [kSecValueData: bytes("pw"), kSecAttrLabel: "label"])
    let changes: Fields = [
      kSecAttrAccount: "bob", kSecAttrAccessGroup: "TEAM.shared", kSecAttrSynchronizable: true,
      kSecAttrAccessible: "ck",
    ]
    #expect(app.update(kind.alice, changes) == errSecSuccess)
    #expect(app.update(kind.all + changes, [kSecAttrLabel: NSNull()]) == errSecParam)
    #expect(try app.secret(kind.with("labl", "label") + changes) == bytes("pw"))
    #expect(try app.accounts(kind.with("sync", kSecAttrSynchronizableAny)) == ["bob"])
  }

  @Test(arguments: Password.allCases)
  func aCollisionChangesNothing(kind: Password) throws {
    for name in ["alice", "bob"] { try app.store(kind.named(name) + [kSecValueData: bytes(name)]) }
    #expect(app.add(kind.alice + [kSecValueData: bytes("new")]) == errSecDuplicateItem)
    #expect(app.update(kind.alice, [kSecAttrAccount: "bob"]) == errSecDuplicateItem)
    #expect(app.update(kind.all, [kSecAttrAccount: "carol"]) == errSecDuplicateItem)
    for name in ["alice", "bob"] { #expect(try app.secret(kind.named(name)) == bytes(name)) }
    #expect(app.update(kind.alice, [kSecAttrAccount: "alice"]) == errSecSuccess)
  }

  @Test(arguments: Password.allCases)
  func aCollisionInTheMiddleUndoesTheWholeUpdate(kind: Password) throws {
    for name in ["a", "b"] { try app.store(kind.named(name)) }
    try app.store(kind.named("c") + [kind.place: "elsewhere"])
    #expect(app.update(kind.all, [kSecAttrAccount: "z"]) == errSecDuplicateItem)
    #expect(try app.accounts(kind.all) == ["a", "b", "c"])
  }
}
