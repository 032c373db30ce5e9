import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct PersistentReferenceTests {
  let keychain: TestKeychain
  let app: App

  init() throws {
    keychain = try TestKeychain()
    app = try keychain.app(groups: ["TEAM.first", "TEAM.shared"])
  }

  @Test(arguments: Password.allCases)
  func aReferenceIsTheClassAndAUUIDAndSuppliesTheClass(kind: Password) throws {
    let added = try app.store(kind.alice + [kSecReturnPersistentRef: true]) as? Data
    let reference = try app.reference(kind.alice)
    #expect(added == reference)
    #expect(reference.count == 20)
    #expect(reference.prefix(4) == bytes(kind.rawValue))
    let query: Fields = [kSecValuePersistentRef: reference]
    #expect(try app.attributes(query)["acct"] as? String == "alice")
    #expect(app.find(query + kind.all) == errSecSuccess)
    #expect(app.find(query + kind.other.all) == errSecNoSuchClass)
    #expect(app.delete(query + kind.other.all) == errSecNoSuchClass)
  }

  @Test(arguments: Password.allCases)
  func aReferenceSurvivesUpdatesAndFindsSynchronizableItems(kind: Password) throws {
    try app.store(kind.alice)
    let reference = try app.reference(kind.alice)
    let query: Fields = [kSecValuePersistentRef: reference]
    #expect(
      app.update(query, [kSecAttrAccount: "bob", kSecAttrSynchronizable: true, kSecAttrAccessGroup: "TEAM.shared"])
        == errSecSuccess)
    #expect(try app.accounts(query) == ["bob"])
    #expect(try app.reference(query) == reference)
    #expect(app.delete(query) == errSecSuccess)
  }

  @Test(arguments: Password.allCases)
  func aMalformedReferenceIsRefused(kind: Password) throws {
    try app.store(kind.alice)
    let good = try app.reference(kind.alice)
    for bad in [Data(), good.prefix(4), good.dropLast(), good + Data([0]), Data(count: 20), "text"] as [Any] {
      #expect(app.statusesOfEveryCall([kSecValuePersistentRef: bad]) == [errSecParam])
    }
  }

  @Test(arguments: Password.allCases)
  func aStaleOrForeignReferenceFindsNothing(kind: Password) throws {
    try app.store(kind.alice)
    let reference = try app.reference(kind.alice)
    let query: Fields = [kSecValuePersistentRef: reference]
    let stranger = try keychain.app("OTHER.game")
    #expect(stranger.find(query) == errSecItemNotFound)
    #expect(stranger.update(query, [:]) == errSecItemNotFound)
    #expect(stranger.delete(query) == errSecItemNotFound)
    #expect(
      app.find([kSecValuePersistentRef: bytes(kind.other.rawValue) + reference.dropFirst(4)]) == errSecItemNotFound)
    #expect(app.delete(query) == errSecSuccess)
    try app.store(kind.alice)
    #expect(app.find(query) == errSecItemNotFound)
    #expect(try app.reference(kind.alice) != reference)
  }

  @Test(arguments: Password.allCases)
  func attributesBesideAReferenceFilterOnlyUpdatesAndDeletes(kind: Password) throws {
    try app.store(kind.alice)
    let query: Fields = [kSecValuePersistentRef: try app.reference(kind.alice)]
    #expect(app.find(query + kind.alice) == errSecParam)
    #expect(app.find(query + [kSecAttrAccessGroup: "TEAM.first"]) == errSecParam)
    #expect(app.update(query + kind.named("bob"), [:]) == errSecItemNotFound)
    #expect(app.delete(query + kind.named("bob")) == errSecItemNotFound)
    #expect(app.update(query + kind.alice, [:]) == errSecSuccess)
    #expect(app.delete(query + kind.alice) == errSecSuccess)
  }
}
