import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct AttributeTests {
  let app: App

  init() throws { app = try TestKeychain().app() }

  @Test(arguments: Password.allCases)
  func everyAttributeIsStoredSearchedAndUpdated(kind: Password) throws {
    var given: [String: Any] = ["vwht": "hint", "tkid": "token"]
    for code in kind.blobs { given[code] = "my " + code }
    for (index, code) in kind.numbers.enumerated() { given[code] = index + 2 }
    try app.store(given.reduce(kind.all) { $0 + kind.with($1.key, $1.value) })
    let found = try app.attributes(kind.all)
    for (code, value) in given {
      #expect(found[code] as? String == value as? String, "\(code)")
      #expect(found[code] as? Int == value as? Int, "\(code)")
      let changed: Any = value is String ? "changed" : 99
      #expect(app.find(kind.with(code, changed)) == errSecItemNotFound, "\(code)")
      #expect(app.update(kind.with(code, value), [code as CFString: changed]) == errSecSuccess, "\(code)")
      #expect(app.find(kind.with(code, changed)) == errSecSuccess, "\(code)")
      #expect(app.find(kind.with(code, value)) == errSecItemNotFound, "\(code)")
    }
  }

  @Test(arguments: Password.allCases)
  func eachPartOfThePrimaryKeyMakesAnotherItem(kind: Password) throws {
    try app.store(kind.all)
    for code in kind.keyBlobs + kind.keyNumbers + ["vwht", "tkid", "sync"] {
      #expect(app.add(kind.with(code, "1")) == errSecSuccess, "\(code)")
      #expect(app.add(kind.with(code, "1")) == errSecDuplicateItem, "\(code)")
    }
    #expect(app.add(kind.other.all) == errSecSuccess)
  }

  @Test(arguments: Password.allCases)
  func nothingElseMakesAnotherItem(kind: Password) throws {
    try app.store(kind.all)
    for code in kind.otherBlobs + kind.otherNumbers {
      #expect(app.add(kind.with(code, "1")) == errSecDuplicateItem, "\(code)")
    }
    #expect(app.add(kind.with("pdmn", "ck")) == errSecDuplicateItem)
    #expect(app.add(kind.all + [kSecValueData: bytes("other")]) == errSecDuplicateItem)
  }

  @Test(arguments: Password.allCases)
  func missingPartsOfThePrimaryKeyAreEmpty(kind: Password) throws {
    try app.store(kind.all)
    let found = try app.attributes(kind.all)
    for code in kind.keyBlobs {
      #expect(found[code] as? String == "")
      #expect(app.find(kind.with(code, "")) == errSecSuccess)
      #expect(app.add(kind.with(code, "")) == errSecDuplicateItem)
    }
    for code in kind.keyNumbers {
      #expect(found[code] as? Int == 0)
      #expect(app.find(kind.with(code, 0)) == errSecSuccess)
      #expect(app.add(kind.with(code, 0)) == errSecDuplicateItem)
    }
  }

  @Test(arguments: Password.allCases)
  func otherMissingAttributesStayAbsent(kind: Password) throws {
    try app.store(kind.all)
    let found = try app.attributes(kind.all)
    for code in kind.otherBlobs + kind.otherNumbers {
      #expect(found[code] == nil)
      #expect(app.find(kind.with(code, kind.blobs.contains(code) ? "" : "0")) == errSecItemNotFound)
    }
  }

  @Test(arguments: Password.allCases)
  func anOmittedAttributeMatchesEverything(kind: Password) throws {
    for name in ["alice", "bob"] { try app.store(kind.named(name)) }
    try app.store(kind.other.named("carol"))
    #expect(try app.accounts(kind.all) == ["alice", "bob"])
    #expect(app.find(kind.named("")) == errSecItemNotFound)
  }

  @Test(arguments: Password.allCases)
  func theValueMustBeDataAndIsNeverASearchTerm(kind: Password) throws {
    #expect(app.statusesOfEveryCall(kind.alice + [kSecValueData: "text"]) == [errSecParam])
    try app.store(kind.alice + [kSecValueData: bytes("right")])
    #expect(app.update(kind.alice, [kSecValueData: "text"]) == errSecParam)
    let query = kind.alice + [kSecValueData: bytes("wrong")]
    #expect(app.update(query, [:]) == errSecSuccess)
    #expect(try app.secret(query) == bytes("right"))
    #expect(app.delete(query) == errSecSuccess)
  }

  @Test(arguments: Password.allCases)
  func protectionDefaultsToWhenUnlockedAndFiltersQueries(kind: Password) throws {
    try app.store(kind.alice)
    #expect(try app.attributes(kind.alice)["pdmn"] as? String == "ak")
    for name in ["ck", "dk", "aku", "cku", "dku"] {
      try app.store(kind.named(name) + [kSecAttrAccessible: name])
      #expect(try app.accounts(kind.with("pdmn", name)) == [name])
      #expect(app.delete(kind.alice + [kSecAttrAccessible: name]) == errSecItemNotFound)
    }
    #expect(app.statusesOfEveryCall(kind.with("pdmn", "never")) == [errSecParam])
    #expect(app.update(kind.alice, [kSecAttrAccessible: "never"]) == errSecParam)
  }
}
