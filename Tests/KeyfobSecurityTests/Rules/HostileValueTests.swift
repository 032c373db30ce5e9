import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct HostileValueTests {
  let app: App

  init() throws { app = try TestKeychain().app() }

  @Test(arguments: Password.allCases)
  func valuesOfNoUsableTypeAreRefusedUnderEveryKey(kind: Password) throws {
    try app.store(kind.alice)
    let before = try app.attributes(kind.alice)["sha1"] as? Data
    let values: [Any] = [
      NSNull(), String?.none as Any, Double.nan, Double.infinity, UInt64.max, ["a"], ["a": 1], NSObject(),
      URL(filePath: "/"),
      Date(timeIntervalSinceReferenceDate: .nan),
    ]
    let attributes = kind.blobs + kind.numbers + ["agrp", "pdmn", "sync", "accc", "cdat", "vwht", "v_Data"]
    for value in values {
      for key in attributes + ["class", "r_Data", "m_Limit", "v_PersistentRef", "v_Ref"] {
        #expect(app.statusesOfEveryCall(kind.with(key, value)) == [errSecParam], "\(key): \(value)")
      }
      for key in attributes {
        #expect(app.update(kind.alice, [key as CFString: value]) == errSecParam, "\(key): \(value)")
      }
    }
    #expect(try app.list(kind.all).map { $0["sha1"] as? Data } == [before])
  }

  @Test(arguments: Password.allCases)
  func anOptionalThatHoldsAValueCountsAsThatValue(kind: Password) throws {
    try app.store(kind.named(String?.some("alice") as Any) + [kSecValueData: Data?.some(bytes("pw")) as Any])
    #expect(try app.copy(kind.alice + [kSecReturnData: Bool?.some(true) as Any]) as? Data == bytes("pw"))
  }

  @Test(arguments: Password.allCases)
  func keysMustBeStrings(kind: Password) throws {
    try app.store(kind.alice)
    for key in [7, bytes("acct"), NSNull()] as [AnyHashable] {
      let query: [AnyHashable: Any] = ["class": kind.rawValue, key: "alice"]
      for call in App.Call.allCases { #expect(app.status(of: call, query as CFDictionary) == errSecParam) }
      let changes: [AnyHashable: Any] = [key: "bob"]
      #expect(app.run { SecItemUpdate(kind.alice as CFDictionary, changes as CFDictionary) } == errSecParam)
    }
  }

  /// Foundation puts U+FFFD in place of a lone surrogate, so that is the name the keychain sees.
  @Test(arguments: Password.allCases)
  func aLoneSurrogateIsNotDropped(kind: Password) throws {
    try app.store(kind.named("a"))
    let units: [unichar] = [0x61, 0xD800]
    let name = NSString(characters: units, length: units.count)
    try app.store(kind.named(name) + [kSecValueData: bytes("pw")])
    #expect(try app.secret(kind.named(name)) == bytes("pw"))
    #expect(try app.accounts(kind.all) == ["a", "a\u{FFFD}"])
  }

  @Test(arguments: Password.allCases)
  func aSecretMayTakeSixteenMebibytesAndNoMore(kind: Password) throws {
    let largest = Data(repeating: 7, count: 16 << 20)
    let tooLarge: Fields = [kSecValueData: largest + Data([7])]
    #expect(app.add(kind.alice + tooLarge) == errSecDataTooLarge)
    try app.store(kind.alice + [kSecValueData: largest])
    #expect(app.update(kind.alice, tooLarge) == errSecDataTooLarge)
    let isIntact = try app.secret(kind.alice) == largest
    #expect(isIntact)
  }

  @Test(arguments: Password.allCases)
  func anAttributeMayTakeSixtyFourKibibytesAndNoMore(kind: Password) throws {
    let longest = String(repeating: "é", count: 32 << 10)
    try app.store(kind.named(longest))
    #expect(app.statusesOfEveryCall(kind.named(longest + "a")) == [errSecDataTooLarge])
    #expect(app.update(kind.all, [kSecAttrLabel: longest + "a"]) == errSecDataTooLarge)
    #expect(app.find(kind.named(longest)) == errSecSuccess)
  }

  @Test(arguments: Password.allCases)
  func theNumberOfKeysIsLimited(kind: Password) {
    func padded(by count: Int) -> Fields { (0..<count).reduce(kind.alice) { $0 + kind.with("filler\($1)", 1) } }
    #expect(app.statusesOfEveryCall(padded(by: 90)) == [errSecSuccess])
    #expect(app.statusesOfEveryCall(padded(by: 110)) == [errSecParam])
  }
}
