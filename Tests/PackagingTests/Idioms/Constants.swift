import Foundation
import Security

func constantAsString() -> Bool {
  String(kSecClass) == kSecClass as String && "\(kSecAttrAccount)" == "acct"
}

func switchOverConstants() -> Bool {
  let stored = String(kSecAttrAccessibleWhenUnlocked)
  switch stored as CFString {
  case kSecAttrAccessibleAfterFirstUnlock: return false
  case kSecAttrAccessibleWhenUnlocked: return true
  default: return false
  }
}

func constantsInsideAny() -> Bool {
  identity("s")[kSecClass as String] as? String == kSecClassGenericPassword as String
}

func queriesCompareEqual() -> Bool {
  NSDictionary(dictionary: identity("s", "a")).isEqual(to: identity("s", "a"))
}
