import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct ValidationTests {
  let app: App

  init() throws { app = try TestKeychain().app() }

  @Test func theClassMustBeAKnownString() {
    #expect(app.statusesOfEveryCall([:]) == [errSecParam])
    #expect(app.statusesOfEveryCall([kSecAttrAccount: "alice"]) == [errSecParam])
    #expect(app.statusesOfEveryCall([kSecClass: 1]) == [errSecParam])
    #expect(app.statusesOfEveryCall([kSecClass: bytes("genp")]) == [errSecParam])
    for name in ["", "GENP", "password"] { #expect(app.statusesOfEveryCall([kSecClass: name]) == [errSecNoSuchClass]) }
  }

  @Test(arguments: Password.allCases)
  func aFourCharacterKeyMustBeAnAttributeOfTheClass(kind: Password) throws {
    try app.store(kind.alice)
    for code in [
      "user", "mine", "fooo", "issr", "klbl", kind.other.place as String, kind == .generic ? "port" : "gena",
    ] {
      #expect(app.statusesOfEveryCall(kind.with(code, "x")) == [errSecNoSuchAttr], "\(code)")
      #expect(app.update(kind.alice, [code as CFString: "x"]) == errSecNoSuchAttr, "\(code)")
    }
  }

  @Test(arguments: Password.allCases)
  func theDataProtectionKeyIsIgnored(kind: Password) throws {
    #expect(app.statusesOfEveryCall(kind.alice + [kSecUseDataProtectionKeychain: false]) == [errSecSuccess])
    try app.store(kind.alice)
    #expect(app.update(kind.alice, [kSecUseDataProtectionKeychain: true]) == errSecSuccess)
  }

  @Test(arguments: Password.allCases)
  func otherUnknownKeysGoByTheirFirstLetter(kind: Password) {
    for key in ["clip", "custom", "", "r_Everything", "v_Other", "u_Other"] {
      #expect(app.statusesOfEveryCall(kind.with(key, true)) == [errSecParam], "\(key)")
    }
    #expect(app.statusesOfEveryCall(kind.with("flavour", 1)) == [errSecSuccess])
    #expect(app.add(kind.with("mystery", 1)) == errSecParam)
    #expect(app.find(kind.with("mystery", 1)) == errSecItemNotFound)
  }

  @Test(arguments: Password.allCases)
  func returnKeysTakeOnlyBooleans(kind: Password) {
    for key in ["r_Data", "r_Attributes", "r_Ref", "r_PersistentRef"] {
      for value in [1, 0, NSNumber(value: 1), Int8(1), 1.0, "true"] as [Any] {
        #expect(app.statusesOfEveryCall(kind.with(key, value)) == [errSecParam], "\(key): \(type(of: value))")
      }
      #expect(app.statusesOfEveryCall(kind.with(key, false)) == [errSecSuccess])
      #expect(app.statusesOfEveryCall(kind.with(key, kCFBooleanFalse as Any)) == [errSecSuccess])
    }
  }

  @Test(arguments: Password.allCases)
  func onlyAnUpdateRefusesReturnKeys(kind: Password) {
    for key in [kSecReturnData, kSecReturnAttributes, kSecReturnRef, kSecReturnPersistentRef] {
      let fields = kind.alice + [key: kCFBooleanTrue as Any]
      #expect(app.add(fields) == errSecSuccess)
      #expect(app.find(fields) == errSecSuccess)
      #expect(app.update(fields, [:]) == errSecParam)
      #expect(app.update(kind.alice, [key: true]) == errSecNoSuchAttr)
      #expect(app.delete(fields) == errSecSuccess)
    }
  }

  @Test(arguments: Password.allCases)
  func onlyASearchTakesMatchKeysOrSkipsItems(kind: Password) throws {
    try app.store(kind.alice)
    let extras: [Fields] = [
      [kSecMatchLimit: kSecMatchLimitAll], [kSecMatchLimit: 2], [kSecMatchLimit: kSecMatchLimitOne],
      [kSecMatchCaseInsensitive: true],
      [kSecUseAuthenticationUI: kSecUseAuthenticationUISkip],
    ]
    for extra in extras {
      #expect(app.add(kind.named("bob") + extra) == errSecParam)
      #expect(app.update(kind.alice + extra, [:]) == errSecParam)
      #expect(app.update(kind.alice, extra) == errSecNoSuchAttr)
      #expect(app.delete(kind.alice + extra) == errSecParam)
      #expect(app.find(kind.alice + extra) == errSecSuccess)
    }
    #expect(try app.accounts(kind.all) == ["alice"])
  }

  @Test(arguments: Password.allCases)
  func aDeleteOfAnySynchronizabilityAlsoTakesALimitOfAll(kind: Password) throws {
    let all: Fields = [kSecMatchLimit: kSecMatchLimitAll, kSecAttrSynchronizable: kSecAttrSynchronizableAny]
    try app.store(kind.alice)
    #expect(app.add(kind.named("bob") + all) == errSecParam)
    #expect(app.update(kind.alice + all, [:]) == errSecParam)
    try app.store(kind.named("bob"))
    #expect(app.delete(kind.all + all) == errSecSuccess)
    #expect(app.find(kind.all) == errSecItemNotFound)
  }

  @Test(arguments: Password.allCases)
  func changesHoldNeitherAClassNorAContext(kind: Password) throws {
    try app.store(kind.alice)
    #expect(app.update(kind.alice, kind.all) == errSecNoSuchAttr)
    #expect(app.update(kind.alice, [kSecUseAuthenticationContext: NSObject()]) == errSecNoSuchAttr)
  }
}
