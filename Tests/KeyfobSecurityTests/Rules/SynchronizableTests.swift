import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct SynchronizableTests {
  let app: App

  init() throws { app = try TestKeychain().app() }

  private let synced: Fields = [kSecAttrSynchronizable: true]
  private let either: Fields = [kSecAttrSynchronizable: kSecAttrSynchronizableAny]

  @Test(arguments: Password.allCases)
  func anOmittedFlagMeansFalseAndTwinsCoexist(kind: Password) throws {
    try app.store(kind.alice + synced + [kSecValueData: bytes("synced")])
    #expect(app.find(kind.alice) == errSecItemNotFound)
    #expect(app.update(kind.alice, [:]) == errSecItemNotFound)
    #expect(app.delete(kind.alice) == errSecItemNotFound)
    try app.store(kind.alice + [kSecValueData: bytes("local")])
    #expect(try app.secret(kind.with("sync", false)) == bytes("local"))
    #expect(try app.secret(kind.with("sync", 1)) == bytes("synced"))
    #expect(app.update(kind.alice, synced) == errSecDuplicateItem)
  }

  @Test(arguments: Password.allCases)
  func anyMatchesBothStoresFalseAndChangesNothing(kind: Password) throws {
    try app.store(kind.alice + either)
    try app.store(kind.named("bob") + synced)
    #expect(app.update(kind.all + either, either) == errSecSuccess)
    #expect(try app.accounts(kind.all) == ["alice"])
    #expect(try app.accounts(kind.all + synced) == ["bob"])
    #expect(try app.accounts(kind.all + either) == ["alice", "bob"])
    #expect(app.delete(kind.all + either) == errSecSuccess)
    #expect(app.find(kind.all + either) == errSecItemNotFound)
  }

  @Test(arguments: Password.allCases)
  func theFlagGoesWithThisDeviceOnly(kind: Password) {
    for name in ["aku", "cku", "dku"] {
      #expect(app.statusesOfEveryCall(kind.with("pdmn", name) + synced) == [errSecSuccess])
    }
  }

  @Test(arguments: Password.allCases)
  func theFlagDoesNotGoWithAnAccessControl(kind: Password) throws {
    try app.store(kind.alice)
    let control: Fields = [kSecAttrAccessControl: try #require(app.attributes(kind.alice)["accc"])]
    #expect(app.add(kind.named("bob") + control + synced) == errSecParam)
    #expect(app.update(kind.alice, control + synced) == errSecParam)
    #expect(app.add(kind.named("bob") + control + [kSecAttrSynchronizable: false]) == errSecSuccess)
  }

  @Test(arguments: Password.allCases)
  func aTombstoneIsIgnoredAndHandsItsReferenceToTheNextAdd(kind: Password) throws {
    let item = kind.alice + synced
    try app.store(item + [kSecValueData: bytes("old"), kSecAttrLabel: "old"])
    let reference = try app.reference(item)
    #expect(app.delete(item) == errSecSuccess)
    for query in [item, kind.all + either, [kSecValuePersistentRef: reference]] {
      #expect(app.find(query) == errSecItemNotFound)
      #expect(app.update(query, [:]) == errSecItemNotFound)
      #expect(app.delete(query) == errSecItemNotFound)
    }
    try app.store(item)
    #expect(try app.reference(item) == reference)
    #expect(try app.secret(item) == nil)
    #expect(try app.attributes(item)["labl"] == nil)
  }

  @Test(arguments: Password.allCases)
  func aRenamedItemKeepsItsReferenceAndFreesItsName(kind: Password) throws {
    try app.store(kind.alice + synced)
    let reference = try app.reference(kind.alice + synced)
    for (old, new) in [("alice", "bob"), ("bob", "alice"), ("alice", "bob")] {
      #expect(app.update(kind.named(old) + synced, [kSecAttrAccount: new]) == errSecSuccess)
      #expect(try app.accounts(kind.all + either) == [new])
    }
    try app.store(kind.alice + synced)
    #expect(try app.reference(kind.named("bob") + synced) == reference)
    #expect(try app.reference(kind.alice + synced) != reference)
  }
}
