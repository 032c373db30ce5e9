import KeyfobSecurity
import TestSupport
import Testing

@Suite(.everyRoute) struct ExplanationTests {
  let keychain: TestKeychain
  let app: App

  init() throws {
    keychain = try TestKeychain()
    app = try keychain.app(groups: ["TEAM.first", "TEAM.shared"])
  }

  private func item(_ kind: Password) -> Fields {
    kind.named("private-account") + [
      kind.place: "private-place", kSecAttrLabel: "private-label", kSecValueData: bytes("private-secret"),
    ]
  }

  /// Queries that just miss `item`, and what the explanation of each should mention.
  private func nearMisses(_ kind: Password) -> [(query: Fields, hint: String)] {
    let misses: [(Fields, String)] = [
      ([kSecAttrAccessible: "ck"], "as WhenUnlocked and the query asks for AfterFirstUnlock"),
      ([kSecAttrSynchronizable: true], "not synchronizable"), ([kSecAttrAccessGroup: "TEAM.shared"], "TEAM.first"),
      ([kSecAttrLabel: "private-other"], "label"), ([kSecAttrAccount: "private-other"], "none with this account"),
    ]
    return misses.map { (item(kind) + $0, $1) }
  }

  @Test(arguments: Password.allCases)
  func eachKindOfFailureNamesItsCauseAndNoValue(kind: Password) throws {
    try app.store(item(kind))
    let failures: [(extra: Fields, status: OSStatus, hint: String)] = [
      ([:], errSecDuplicateItem, "SecItemUpdate"), ([kSecAttrAccessible: "ck"], errSecDuplicateItem, "WhenUnlocked"),
      ([kSecValueData: "private-secret"], errSecParam, "kSecValueData"),
      ([kSecAttrType: bytes("private-type")], errSecParam, "type"),
      ([kSecClass: "private-class"], errSecNoSuchClass, "kSecClass"),
      (["oops": "private-value"], errSecNoSuchAttr, "oops"),
      (["custom": "private-value"], errSecParam, "custom"), ([kSecMatchLimit: 1], errSecParam, "kSecMatch"),
      ([kSecAttrAccessGroup: "OTHER.game"], errSecMissingEntitlement, "OTHER.game"),
      ([kSecAttrLabel: String(repeating: "private-", count: 9000)], errSecDataTooLarge, "64 KiB"),
    ]
    for (extra, status, hint) in failures {
      let sentence = app.explanation(of: status) { $0.add(item(kind) + extra) }
      #expect(sentence.contains(hint))
      #expect(!sentence.contains("private-"))
    }
    #expect(
      app.explanation(of: errSecUnimplemented) { $0.find(kind.all + [kSecMatchIssuers: [Data()]]) }.contains("issuer"))
  }

  @Test(arguments: Password.allCases)
  func aNearMissIsDiagnosedInEveryCall(kind: Password) throws {
    try app.store(item(kind))
    for (query, hint) in nearMisses(kind) {
      for call in [App.Call.copy, .update, .delete] {
        let sentence = app.explanation(of: errSecItemNotFound) { $0.status(of: call, query as CFDictionary) }
        #expect(sentence.contains(hint))
        #expect(!sentence.contains("private-"))
      }
    }
  }

  @Test(arguments: Password.allCases)
  func aDeletedItemIsDiagnosed(kind: Password) throws {
    let synced = item(kind) + [kSecAttrSynchronizable: true]
    for fields in [item(kind), synced] { try app.store(fields) }
    let byReference: Fields = [kSecValuePersistentRef: try app.reference(item(kind))]
    for query in [synced, byReference] {
      #expect(app.delete(query) == errSecSuccess)
      #expect(app.explanation(of: errSecItemNotFound) { $0.find(query) }.contains("deleted"))
    }
  }

  @Test(arguments: Password.allCases)
  func anotherAppsItemsMakeNoDifference(kind: Password) throws {
    let stranger = try keychain.app("OTHER.game", groups: ["TEAM.shared"])
    func sentences() -> [String] {
      let queries = nearMisses(kind).map(\.query) + [item(kind), kind.all]
      let refusal = stranger.explanation(of: errSecMissingEntitlement) { $0.find(kind.with("agrp", "TEAM.first")) }
      return queries.map { query in stranger.explanation(of: errSecItemNotFound) { $0.find(query) } } + [refusal]
    }
    let before = sentences()
    try app.store(item(kind))
    try app.store(item(kind) + [kSecAttrSynchronizable: true])
    #expect(sentences() == before)
    let byReference: Fields = [kSecValuePersistentRef: try app.reference(item(kind))]
    let whileItExists = stranger.explanation(of: errSecItemNotFound) { $0.find(byReference) }
    #expect(app.delete(kind.with("sync", kSecAttrSynchronizableAny)) == errSecSuccess)
    #expect(sentences() == before)
    #expect(stranger.explanation(of: errSecItemNotFound) { $0.find(byReference) } == whileItExists)
  }

  @Test(.needs("KEYFOB_EXPLAIN to be unset") { getenv("KEYFOB_EXPLAIN") == nil })
  func nothingIsDiagnosedUnlessSomeoneListens() {
    #expect(app.find(Password.generic.alice) == errSecItemNotFound)
    #expect(keychain.diagnosisCount == 0)
    #expect(!app.explanation(of: errSecItemNotFound) { $0.find(Password.generic.alice) }.isEmpty)
    #expect(keychain.diagnosisCount == 1)
  }
}
