import Foundation
import KeyfobSecurity
import KeyfobTesting
import TestSupport
import Testing

struct VirtualBackupTests {
  let phone = VirtualDevice()

  @Test func deviceOnlyItemsRestoreOnlyWhereTheyWereMade() throws {
    add("travels", [kSecAttrAccessible: kSecAttrAccessibleAfterFirstUnlock])
    add("stays", [kSecAttrAccessible: kSecAttrAccessibleAfterFirstUnlockThisDeviceOnly])
    phone.reboot()
    let backup = try phone.backUp(password: "pw")
    #expect(phone.isLocked)

    let other = VirtualDevice(passcode: nil)
    try other.restore(backup, password: "pw")
    #expect(find("travels", on: other) == errSecSuccess && find("stays", on: other) == errSecItemNotFound)

    try phone.setPasscode("5678")
    #expect(
      phone.install("TEAM.mail").run { SecItemDelete([kSecClass: kSecClassGenericPassword] as CFDictionary) } == 0)
    try phone.restore(backup, password: "pw")
    #expect(find("travels", on: phone) == errSecSuccess && find("stays", on: phone) == errSecSuccess)
  }

  @Test func aRestoreErasesWhatNoBackupHoldsAndKeepsWhatSyncs() throws {
    let control = try #require(SecAccessControlCreateWithFlags(nil, kSecAttrAccessibleWhenUnlocked, .userPresence, nil))
    add("guarded", [kSecAttrAccessControl: control])
    add("passcode", [kSecAttrAccessible: kSecAttrAccessibleWhenPasscodeSetThisDeviceOnly])
    add("deleted since", [kSecAttrSynchronizable: true])
    let enclaveKey: [CFString: Any] = [
      kSecAttrKeyType: kSecAttrKeyTypeECSECPrimeRandom, kSecAttrKeySizeInBits: 256,
      kSecAttrTokenID: kSecAttrTokenIDSecureEnclave, kSecAttrIsPermanent: true,
    ]
    let app = phone.install("TEAM.mail")
    #expect(app.run { SecKeyCreateRandomKey(enclaveKey as CFDictionary, nil) } != nil)
    let backup = try phone.backUp(password: "pw")
    #expect(phone.prompts.isEmpty)

    #expect(app.run { SecItemDelete(query("deleted since") as CFDictionary) } == errSecSuccess)
    add("local since", [:])
    add("synced since", [kSecAttrSynchronizable: true])
    try phone.restore(backup, password: "pw")
    for account in ["guarded", "passcode", "deleted since", "local since"] {
      #expect(find(account, on: phone) == errSecItemNotFound, "\(account)")
    }
    #expect(find("synced since", on: phone) == errSecSuccess)
    let privateKeys: [CFString: Any] = [kSecClass: kSecClassKey, kSecAttrKeyClass: kSecAttrKeyClassPrivate]
    #expect(app.run { SecItemCopyMatching(privateKeys as CFDictionary, nil) } == errSecItemNotFound)
  }

  @Test func aWrongPasswordOrAnyDamageChangesNothing() throws {
    let backup = try phone.backUp(password: "pw")
    add("since", [:])
    func refusal(_ file: Data, _ password: String = "pw") -> OSStatus? {
      #expect(throws: VirtualDevice.Refusal.self) { try phone.restore(file, password: password) }?.status
    }
    #expect(refusal(backup, "other") == errSecAuthFailed)
    for offset in stride(from: 8, to: backup.count, by: 7) {
      var altered = backup
      altered[offset] ^= 0x10
      #expect(refusal(altered) == errSecDecode && refusal(backup.prefix(offset)) == errSecDecode)
    }
    #expect(find("since", on: phone) == errSecSuccess)
    #expect(throws: VirtualDevice.Refusal.self) { try phone.backUp(password: "") }
  }

  private func query(_ account: String) -> [CFString: Any] {
    [kSecClass: kSecClassGenericPassword, kSecAttrAccount: account, kSecAttrSynchronizable: kSecAttrSynchronizableAny]
  }

  private func add(_ account: String, _ more: [CFString: Any]) {
    #expect(
      phone.install("TEAM.mail").run { SecItemAdd(query(account).merging(more) { $1 } as CFDictionary, nil) } == 0)
  }

  private func find(_ account: String, on device: VirtualDevice) -> OSStatus {
    device.install("TEAM.mail").run { SecItemCopyMatching(query(account) as CFDictionary, nil) }
  }
}
