import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct MatchingTests {
  let app: App

  init() throws { app = try TestKeychain().app() }

  @Test(arguments: Password.allCases)
  func aLimitOfOneIsBareAndAnyOtherAnArray(kind: Password) throws {
    for name in ["a", "b", "c"] { try app.store(kind.named(name) + [kSecValueData: bytes("pw")]) }
    let query = kind.all + [kSecReturnData: true]
    for limit in [[:], [kSecMatchLimit: kSecMatchLimitOne], [kSecMatchLimit: 1]] as [Fields] {
      #expect(try app.copy(query + limit) as? Data == bytes("pw"))
    }
    for (limit, count) in [(2, 2), (3, 3), (Int.max, 3), (kSecMatchLimitAll, 3)] as [(Any, Int)] {
      #expect(try (app.copy(query + [kSecMatchLimit: limit]) as? [Data])?.count == count)
      #expect(try app.copy(query + [kSecMatchLimit: limit, kSecAttrAccount: "a"]) as? [Data] == [bytes("pw")])
    }
    #expect(app.find(query + [kSecMatchLimit: 0]) == errSecItemNotFound)
    for limit in ["all", "2", true, Data([2])] as [Any] {
      #expect(app.find(query + [kSecMatchLimit: limit]) == errSecParam)
    }
  }

  @Test(arguments: Password.allCases)
  func noMatchIsNeverAnEmptyArray(kind: Password) {
    var result: CFTypeRef?
    let query = kind.all + [kSecMatchLimit: kSecMatchLimitAll, kSecReturnAttributes: true]
    let status = app.run { SecItemCopyMatching(query as CFDictionary, &result) }
    #expect(status == errSecItemNotFound)
    #expect(result == nil)
  }

  @Test(arguments: Password.allCases)
  func matchKeysForOtherClassesAreIgnoredOrUnimplemented(kind: Password) throws {
    try app.store(kind.alice)
    let ignored: Fields = [
      kSecMatchCaseInsensitive: true, kSecMatchSubjectContains: "x", kSecMatchItemList: ["x"],
      kSecMatchSearchList: ["x"],
      kSecMatchValidOnDate: NSNull(), kSecMatchTrustedOnly: true,
    ]
    #expect(app.find(kind.alice + ignored) == errSecSuccess)
    #expect(app.find(kind.alice + [kSecMatchValidOnDate: Date.distantPast]) == errSecSuccess)
    #expect(app.find(kind.named("ALICE") + ignored) == errSecItemNotFound)
    #expect(app.find(kind.alice + [kSecMatchIssuers: [Data([1])]]) == errSecUnimplemented)
    #expect(app.find(kind.alice + [kSecMatchPolicy: NSObject()]) == errSecUnimplemented)
  }

  @Test func aHostMatchesItselfAndItsSubdomainsBeforeTheLimitApplies() throws {
    let kind = Password.internet
    for server in ["badexample.com", "example.com.evil", "com", "example.com", "a.b.example.com"] {
      try app.store(kind.named(server) + [kSecAttrServer: server, kSecValueData: bytes(server)])
    }
    let host: Fields = [kSecMatchHostOrSubdomainOfHost: "example.com"]
    #expect(try app.accounts(kind.all + host) == ["a.b.example.com", "example.com"])
    let two = try app.copy(kind.all + host + [kSecMatchLimit: 2, kSecReturnData: true]) as? [Data]
    #expect(two.map(Set.init) == [bytes("a.b.example.com"), bytes("example.com")])
    #expect(app.find(kind.all + host) == errSecSuccess)
    try app.store(Password.generic.alice)
    #expect(app.find(Password.generic.all + host) == errSecUnimplemented)
  }
}
