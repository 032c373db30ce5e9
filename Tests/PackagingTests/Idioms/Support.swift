// The files in this folder are compiled in a separate package that depends on Keyfob, not in the test target.
// Every `func name() -> Bool` in them is an idiom of iOS keychain code: it is run, and returns whether it behaved.

import Foundation
import Security

let secret = Data("s3cret".utf8)

func identity(_ service: String, _ account: String? = nil) -> [String: Any] {
  var query: [String: Any] = [
    kSecClass as String: kSecClassGenericPassword,
    kSecAttrService as String: service,
  ]
  query[kSecAttrAccount as String] = account
  return query
}

/// Runs `body` with a service that holds the given accounts, then deletes the service's items.
func withService(_ accounts: String..., body: (String) -> Bool) -> Bool {
  let service = "idioms." + UUID().uuidString
  defer { SecItemDelete(identity(service) as CFDictionary) }
  for account in accounts {
    var item = identity(service, account)
    item[kSecValueData as String] = secret
    guard SecItemAdd(item as CFDictionary, nil) == errSecSuccess else { return false }
  }
  return body(service)
}

func fetch(_ service: String, _ returning: CFString..., all: Bool = false) -> AnyObject? {
  var query = identity(service)
  for key in returning { query[key as String] = true }
  query[kSecMatchLimit as String] = all ? kSecMatchLimitAll : kSecMatchLimitOne
  var result: AnyObject?
  return SecItemCopyMatching(query as CFDictionary, &result) == errSecSuccess ? result : nil
}
