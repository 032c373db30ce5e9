import Foundation
import TestSupport
import Testing

struct FixTests {
  private static let weakAdd = """
    func save() -> OSStatus {
      let item: [CFString: Any] = [kSecAttrAccessible: kSecAttrAccessibleAlwaysThisDeviceOnly]  // é
      return SecItemAdd(item as CFDictionary, nil)
    }

    """

  @Test(arguments: ["\n", "\r\n"])
  func certainRewritesAreMadeAndNothingElseChanges(newline: String) throws {
    let before = """
      \u{FEFF}\(Self.weakAdd)func change() -> OSStatus {
        let query = [
          kSecAttrService: "mail", kSecAttrAccount: "ada",
          kSecReturnData: true,
        ] as CFDictionary
        return SecItemUpdate(query, [kSecClass: kSecClassKey, kSecValueData: blob] as CFDictionary)
      }
      """
    let after = before.replacing("Always", with: "AfterFirstUnlock").replacing("    kSecReturnData: true,\n", with: "")
      .replacing("kSecClass: kSecClassKey, ", with: "")
    let linter = try Linter(["Store.swift": before.replacing("\n", with: newline)])
    try FileManager.default.setAttributes([.posixPermissions: 0o640], ofItemAtPath: linter.folder["Store.swift"])
    #expect(try linter.run("--fix").code == 0)
    #expect(try linter.text(of: "Store.swift") == after.replacing("\n", with: newline))
    let attributes = try FileManager.default.attributesOfItem(atPath: linter.folder["Store.swift"])
    #expect(attributes[.posixPermissions] as? Int == 0o640)
  }

  @Test(arguments: [
    "func find() -> OSStatus { SecItemCopyMatching([kSecAttrAccessible: kSecAttrAccessibleAlwaysThisDeviceOnly], nil) }",
    "func forget() { SecItemDelete([kSecAttrService: name, kSecAttrAccessible: Levels.standard]) }",
    "let wrapper = Keychain().accessibility(.alwaysThisDeviceOnly)", "func unreadable( {",
  ])
  func alwaysStaysIfAnotherFileMaySearchByIt(other: String) throws {
    let linter = try Linter(["Save.swift": Self.weakAdd, "Other.swift": other])
    #expect(try linter.run("--fix").code == 1)
    #expect(try linter.text(of: "Save.swift") == Self.weakAdd && linter.text(of: "Other.swift") == other)
  }

  @Test func alwaysStaysIfAFileIsExcluded() throws {
    let linter = try Linter(["Save.swift": Self.weakAdd, "Other.swift": ""])
    #expect(
      try linter.run("--fix", "--exclude", "Other.swift").code == 1 && linter.text(of: "Save.swift") == Self.weakAdd)
  }

  @Test func doubtfulRewritesAreNotMade() throws {
    let source = """
      let shared = [kSecClass: kSecClassKey, kSecAttrLabel: "a"] as CFDictionary
      func all() -> [OSStatus] {
        let both = [kSecAttrService: "a", kSecReturnData: true] as CFDictionary
        return [
          SecItemCopyMatching(both, nil), SecItemUpdate(both, shared), SecItemAdd(["expiry": date, kSecValueData: blob], nil),
          SecItemDelete([kSecAttrService: "a", kSecMatchLimit: kSecMatchLimitOne]),
          SecItemDelete([kSecAttrService: "a", kSecAttrAccount: "b", kSecAttrAccessible: level]),
          SecItemUpdate([kSecClass: kSecClassGenericPassword, kSecReturnData: true], [kSecValueData: blob]),
          SecItemUpdate([kSecAttrService: "a", kSecAttrAccount: "b"], [kSecClass: kSecClassKey]),
          SecItemCopyMatching([kSecAttrService: "a", kSecAttrAccount: "b", kSecAttrAccessible: kSecAttrAccessibleWhenUnlocked], nil),
        ]
      }
      """
    let linter = try Linter(["Store.swift": source])
    #expect(try linter.report("--fix").findings.map(\.fixable) == Array(repeating: false, count: 8))
    #expect(try linter.text(of: "Store.swift") == source)
  }
}
