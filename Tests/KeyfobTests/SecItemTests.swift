import Foundation
import Keyfob
import KeyfobTesting
import Security
import Testing

/// The typed API and Apple's reach the same items.
@Suite(.virtualDevice) struct SecItemTests {
  @Test func eachSeesWhatTheOtherWrote() throws {
    #expect(SecItemAdd(query("token", [kSecValueData: Data("a".utf8), kSecAttrSynchronizable: false]), nil) == 0)
    #expect(try keychain.get(.token)?.plain == "a")
    try keychain.set("b", for: .token)
    #expect(rows("token").map { $0[kSecValueData as String] as? Data } == [Data("b".utf8)])
    #expect(SecItemDelete(query("token")) == errSecSuccess)
    #expect(try keychain.get(.token) == nil)
  }

  @Test func setAppliesTheDeclaredProtectionAndMakesNoTwin() throws {
    let classes: [(Protection, CFString, Bool)] = [
      (.default, kSecAttrAccessibleWhenUnlockedThisDeviceOnly, false),
      (.synced(.afterFirstUnlock), kSecAttrAccessibleAfterFirstUnlock, true),
      (.local(.whenUnlocked), kSecAttrAccessibleWhenUnlocked, false),
      (.synced(.whenUnlocked), kSecAttrAccessibleWhenUnlocked, true),
      (.whenPasscodeSet(), kSecAttrAccessibleWhenPasscodeSetThisDeviceOnly, false),
      (.thisDeviceOnly(.afterFirstUnlock), kSecAttrAccessibleAfterFirstUnlockThisDeviceOnly, false),
    ]
    for (protection, accessible, isSynced) in classes {
      try keychain.set("v", for: .text("token", protection))
      #expect(rows("token").map { $0[kSecAttrAccessible as String] as? String } == [accessible as String])
      #expect(rows("token").map { $0[kSecAttrSynchronizable as String] as? Bool } == [isSynced])
      #expect(try keychain.items().map(\.protection) == [protection])
    }
  }

  @Test(arguments: [nil, Protection.Presence.user, .biometry, .currentBiometry, .passcode])
  func aListingGivesEachProtectionBack(presence: Protection.Presence?) throws {
    phone.enrollFinger()
    let protections: [Protection] = [
      .thisDeviceOnly(.whenUnlocked, requiring: presence), .thisDeviceOnly(.afterFirstUnlock, requiring: presence),
      .local(.whenUnlocked, requiring: presence), .local(.afterFirstUnlock, requiring: presence),
      .whenPasscodeSet(requiring: presence),
    ]
    for (number, protection) in protections.enumerated() { try keychain.set("v", for: .text("\(number)", protection)) }
    #expect(try keychain.items().map(\.protection) == protections)
  }

  @Test func aListingGivesNoProtectionThatItCannotSpell() throws {
    phone.enrollFinger()
    let flags: SecAccessControlCreateFlags = [.biometryAny, .and, .devicePasscode]
    let both = try #require(SecAccessControlCreateWithFlags(nil, kSecAttrAccessibleWhenUnlocked, flags, nil))
    #expect(SecItemAdd(query("both", [kSecAttrAccessControl: both, kSecAttrSynchronizable: false]), nil) == 0)
    #expect(SecItemAdd(query("always", [kSecAttrAccessible: "dk", kSecAttrSynchronizable: false]), nil) == 0)
    #expect(try keychain.items().map(\.protection) == [nil, nil])
  }

  @Test(arguments: [Protection.default, .synced(.whenUnlocked)])
  func setMakesOneItemOfTwins(protection: Protection) throws {
    for isSynced in [true, false] {
      #expect(SecItemAdd(query("token", [kSecValueData: Data([1]), kSecAttrSynchronizable: isSynced]), nil) == 0)
    }
    try keychain.set("one", for: .text("token", protection))
    #expect(rows("token").map { $0[kSecValueData as String] as? Data } == [Data("one".utf8)])
  }

  @Test func aSitesPasswordIsAnInternetPassword() throws {
    try keychain.set("pw", for: .site)
    let search: [CFString: Any] = [
      kSecClass: kSecClassInternetPassword, kSecAttrServer: "example.com", kSecAttrAccount: "ada",
      kSecAttrProtocol: kSecAttrProtocolHTTPS, kSecAttrPath: "/login", kSecReturnData: true,
    ]
    var result: CFTypeRef?
    #expect(SecItemCopyMatching(search as CFDictionary, &result) == errSecSuccess)
    #expect(result as? Data == Data("pw".utf8))

    func password(_ site: String) throws -> String? {
      try keychain.get(.password(for: url(site), account: "ada"))?.plain
    }
    #expect(try password("HTTPS://Example.com:443/login?next=1#top") == "pw")
    for other in ["http://example.com/login", "https://example.com:8443/login", "https://example.com"] {
      #expect(try password(other) == nil)
    }
  }

  @Test func aSigningKeyIsAnEnclaveKey() throws {
    let message = Data("message".utf8)
    #expect(try keychain.sign(message, with: .device) == nil && keychain.publicKey(of: .device) == nil)
    let key = try keychain.create(.device)
    #expect(try keychain.create(.device) == key)
    let signature = try #require(try keychain.sign(message, with: .device))
    #expect(!key.isValidSignature(signature, for: Data("other".utf8)))
    #expect(key.pemRepresentation.hasPrefix("-----BEGIN PUBLIC KEY-----"))

    let search: [CFString: Any] = [
      kSecClass: kSecClassKey, kSecAttrApplicationTag: Data("org.example.mail/device".utf8), kSecReturnRef: true,
    ]
    var result: CFTypeRef?
    #expect(SecItemCopyMatching(search as CFDictionary, &result) == errSecSuccess)
    let privateKey = try #require(result as? SecKey)
    let publicKey = try #require(SecKeyCopyPublicKey(privateKey))
    #expect(SecKeyCopyExternalRepresentation(privateKey, nil) == nil)
    #expect(SecKeyCopyExternalRepresentation(publicKey, nil) as Data? == key.x963Representation)
    #expect(
      SecKeyVerifySignature(publicKey, .ecdsaSignatureMessageX962SHA256, message as CFData, signature as CFData, nil))
    phone.lock()
    #expect(throws: KeychainError.locked) { try keychain.sign(message, with: .device) }
    #expect(throws: KeychainError.locked) { try keychain.create(.device) }
  }
}
