import Foundation
import Security

func stringKeyedQuery() -> Bool {
  withService("a") { SecItemCopyMatching(identity($0, "a") as CFDictionary, nil) == errSecSuccess }
}

func cfStringKeyedQuery() -> Bool {
  withService("a") {
    let query: [CFString: Any] = [kSecClass: kSecClassGenericPassword, kSecAttrService: $0]
    return SecItemDelete(query as CFDictionary) == errSecSuccess
  }
}

func literalCoercedToCFDictionary() -> Bool {
  withService {
    let item = [kSecClass: kSecClassGenericPassword, kSecAttrService: $0, kSecValueData: secret] as CFDictionary
    return SecItemAdd(item, nil) == errSecSuccess && SecItemAdd(item, nil) == errSecDuplicateItem
  }
}

func queryCoercedToNSDictionary() -> Bool {
  withService("a") { SecItemDelete(identity($0) as NSDictionary) == errSecSuccess }
}

func nsDictionaryLiteral() -> Bool {
  withService("a") {
    let query: NSDictionary = [kSecClass: kSecClassGenericPassword, kSecAttrService: $0]
    return SecItemDelete(query) == errSecSuccess
  }
}

func nsMutableDictionaryQuery() -> Bool {
  withService {
    let item = NSMutableDictionary()
    item[kSecClass] = kSecClassGenericPassword
    item[kSecAttrService as String] = $0
    item.setObject(secret, forKey: kSecValueData as NSString)
    item.setValue("a", forKey: kSecAttrAccount as String)
    return SecItemAdd(item, nil) == errSecSuccess && fetch($0, kSecReturnData) as? Data == secret
  }
}

func anyObjectValuedQuery() -> Bool {
  withService("a") {
    var query: [String: AnyObject] = [kSecClass as String: kSecClassGenericPassword]
    query[kSecAttrService as String] = $0 as AnyObject
    query[kSecReturnData as String] = kCFBooleanTrue
    var result: AnyObject?
    return SecItemCopyMatching(query as CFDictionary, &result) == noErr && result as? Data == secret
  }
}

func nsStringKeyedQuery() -> Bool {
  withService("a") {
    let query: [NSString: Any] = [kSecClass: kSecClassGenericPassword, kSecAttrService: $0]
    return SecItemDelete(query as CFDictionary) == errSecSuccess
  }
}

func optionalValueAsAny() -> Bool {
  withService {
    var item = identity($0, "a")
    let data: Data? = "s3cret".data(using: .utf8)
    item[kSecValueData as String] = data as Any
    return SecItemAdd(item as CFDictionary, nil) == errSecSuccess && fetch($0, kSecReturnData) as? Data == secret
  }
}

func cfBooleans() -> Bool {
  let flags: [String: Any] = ["yes": kCFBooleanTrue!, "no": kCFBooleanFalse as Any]
  return flags["yes"] as? Bool == true && flags["no"] as? Bool == false
}

func updateInPlace() -> Bool {
  withService("a") {
    let changes = [kSecValueData as String: Data([7])]
    return SecItemUpdate(identity($0, "a") as CFDictionary, changes as CFDictionary) == errSecSuccess
      && fetch($0, kSecReturnData) as? Data == Data([7])
  }
}
