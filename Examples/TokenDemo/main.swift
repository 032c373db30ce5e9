// Keychain code as an iOS app has it. Run it with `save`, then again with `read`.

import Foundation
import Security

func check(_ status: OSStatus) {
  guard status != errSecSuccess else { return }
  print("Keychain error \(status): \(SecCopyErrorMessageString(status, nil) as String? ?? "unknown")")
  exit(1)
}

func save(_ token: String) {
  let query: [String: Any] = [
    kSecClass as String: kSecClassGenericPassword,
    kSecAttrService as String: "api.example.com",
    kSecAttrAccount as String: "session",
    kSecAttrAccessible as String: kSecAttrAccessibleWhenUnlockedThisDeviceOnly,
    kSecValueData as String: Data(token.utf8),
  ]
  check(SecItemAdd(query as CFDictionary, nil))
}

func readToken() -> String? {
  let query: [String: Any] = [
    kSecClass as String: kSecClassGenericPassword,
    kSecAttrService as String: "api.example.com",
    kSecAttrAccount as String: "session",
    kSecReturnData as String: true,
  ]
  var result: CFTypeRef?
  check(SecItemCopyMatching(query as CFDictionary, &result))
  return (result as? Data).flatMap { String(data: $0, encoding: .utf8) }
}

let process = ProcessInfo.processInfo.processIdentifier

switch CommandLine.arguments.dropFirst() {
case ["save"]:
  let token = UUID().uuidString
  save(token)
  print("Process \(process) saved the token \(token)")
case ["read"]:
  print("Process \(process) found the token \(readToken() ?? "unreadable")")
default:
  print("Usage: TokenDemo save | read")
  exit(2)
}
