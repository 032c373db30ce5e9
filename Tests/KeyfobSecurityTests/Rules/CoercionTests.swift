import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct CoercionTests {
  let app: App

  init() throws { app = try TestKeychain().app() }

  @Test(arguments: Password.allCases)
  func blobsComeBackInTheTypeGiven(kind: Password) throws {
    for value in ["text", Data([0xFF, 0]), 7] as [Any] { try app.store(kind.named(value)) }
    #expect(try app.attributes(kind.named(bytes("text")))["acct"] as? String == "text")
    #expect(try app.attributes(kind.named(Data([0xFF, 0])))["acct"] as? Data == Data([0xFF, 0]))
    #expect(try app.attributes(kind.named(7))["acct"] as? Int == 7)
  }

  @Test(arguments: Password.allCases)
  func numbersTakeIntegersBooleansAndCanonicalText(kind: Password) throws {
    let cases: [(given: Any, stored: Int)] = [
      (true, 1), (false, 0), ("42", 42), ("-7", -7), (UInt8(9), 9), (NSNumber(value: 5), 5), (Int64.max, .max),
      (Int64.min, .min),
    ]
    for (index, (given, stored)) in cases.enumerated() {
      try app.store(kind.named(index) + [kSecAttrCreator: given])
      #expect(try app.attributes(kind.named(index) + [kSecAttrCreator: stored])["crtr"] as? Int == stored)
    }
  }

  @Test(arguments: Password.allCases)
  func otherTextInANumberStaysText(kind: Password) throws {
    for text in ["htps", "042", "+42", "-0", " 42", "2147483648"] {
      try app.store(kind.named(text) + [kSecAttrType: text])
      #expect(try app.attributes(kind.named(text))["type"] as? String == text)
    }
    #expect(app.find(kind.with("type", 42)) == errSecItemNotFound)
  }

  @Test(arguments: Password.allCases)
  func stringsTakeUTF8Data(kind: Password) throws {
    try app.store(kind.alice + [kSecAttrSyncViewHint: bytes("hint"), kSecAttrAccessGroup: bytes("TEAM.mail")])
    let found = try app.attributes(kind.with("vwht", "hint"))
    #expect(found["vwht"] as? String == "hint")
    #expect(found["agrp"] as? String == "TEAM.mail")
  }

  @Test(arguments: Password.allCases)
  func otherTypesAreRefusedInEveryCall(kind: Password) throws {
    try app.store(kind.alice)
    let wrong: [(codes: [String], values: [Any])] = [
      (kind.blobs, [true, kCFBooleanFalse as Any, Date()]), (kind.numbers, [Data([1]), Date(), 1.5]),
      (["vwht", "tkid", "agrp", "pdmn"], [1, true, Date(), Data([0xFF])]), (["cdat", "mdat"], ["2020", 1, Data()]),
      (["sync"], [Data([1]), Date()]), (["accc"], ["ak", 1, Data()]),
    ]
    for (codes, values) in wrong {
      for code in codes {
        for value in values {
          #expect(app.statusesOfEveryCall(kind.with(code, value)) == [errSecParam], "\(code): \(value)")
          #expect(app.update(kind.alice, [code as CFString: value]) == errSecParam, "\(code): \(value)")
        }
      }
    }
    #expect(try app.accounts(kind.all) == ["alice"])
  }

  @Test(arguments: Password.allCases)
  func textEqualsItsUTF8Data(kind: Password) throws {
    try app.store(kind.named("zoë"))
    #expect(app.find(kind.named(bytes("zoë"))) == errSecSuccess)
    #expect(app.add(kind.named(bytes("zoë"))) == errSecDuplicateItem)
  }

  @Test(arguments: Password.allCases)
  func textComparesByBytes(kind: Password) throws {
    let names = [
      "caf\u{E9}", "cafe\u{301}", "a", "A", "a ", "a\0", "a\0b", "a\0c", "\u{FEFF}a", "%", "_", "' OR 1=1 --",
    ]
    for name in names { try app.store(kind.named(name) + [kSecValueData: bytes(name)]) }
    for name in names {
      let found = try app.list(kind.named(name as NSString))
      #expect(found.map { $0["v_Data"] as? Data } == [bytes(name)])
      #expect(found.map { ($0["acct"] as? String).map(bytes) } == [bytes(name)])
    }
  }

  @Test func neighbouringPartsOfAKeyDoNotRunTogether() throws {
    try app.store(Password.generic.all + [kSecAttrService: "ab", kSecAttrAccount: "c"])
    #expect(app.add(Password.generic.all + [kSecAttrService: "a", kSecAttrAccount: "bc"]) == errSecSuccess)
  }
}
