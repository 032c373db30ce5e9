import Foundation
import Security

func resultAsData() -> Bool {
  withService("a") { fetch($0, kSecReturnData) as? Data == secret }
}

func resultAsNSData() -> Bool {
  withService("a") { (fetch($0, kSecReturnData) as? NSData)?.length == secret.count }
}

func resultThroughCFTypeRef() -> Bool {
  withService("a") {
    var query = identity($0)
    query[kSecReturnData as String] = true
    var result: CFTypeRef?
    return SecItemCopyMatching(query as CFDictionary, &result) == errSecSuccess && result as? Data == secret
  }
}

func resultThroughExplicitPointer() -> Bool {
  withService("a") {
    var query = identity($0)
    query[kSecReturnData as String] = kCFBooleanTrue
    var result: AnyObject?
    let status = withUnsafeMutablePointer(to: &result) {
      SecItemCopyMatching(query as CFDictionary, UnsafeMutablePointer($0))
    }
    return status == noErr && result as? Data == secret
  }
}

func resultAsStringKeyedAttributes() -> Bool {
  withService("a") {
    guard let item = fetch($0, kSecReturnAttributes, kSecReturnData) as? [String: Any] else { return false }
    return item[kSecAttrAccount as String] as? String == "a"
      && item[kSecValueData as String] as? Data == secret
      && item[kSecAttrCreationDate as String] is Date
  }
}

func resultAsCFStringKeyedAttributes() -> Bool {
  withService("a") { (fetch($0, kSecReturnAttributes) as? [CFString: Any])?[kSecAttrAccount] as? String == "a" }
}

func resultAsAnyHashableKeyedAttributes() -> Bool {
  withService("a") { (fetch($0, kSecReturnAttributes) as? [AnyHashable: Any])?[kSecAttrAccount] as? String == "a" }
}

func resultAsNSDictionary() -> Bool {
  withService("a") { (fetch($0, kSecReturnAttributes) as? NSDictionary)?[kSecAttrAccount] as? String == "a" }
}

func flagReadsAsBoolIntAndNumber() -> Bool {
  withService("a") {
    let flag = (fetch($0, kSecReturnAttributes) as? [String: Any])?[kSecAttrSynchronizable as String]
    return flag as? Bool == false && flag as? Int == 0 && (flag as? NSNumber)?.boolValue == false
  }
}

func resultAsArrayOfAttributes() -> Bool {
  withService("a", "b") {
    let items = fetch($0, kSecReturnAttributes, all: true) as? [[String: Any]] ?? []
    return items.compactMap { $0[kSecAttrAccount as String] as? String }.sorted() == ["a", "b"]
  }
}

func resultAsArrayOfObjects() -> Bool {
  withService("a", "b") { (fetch($0, kSecReturnAttributes, all: true) as? [AnyObject])?.count == 2 }
}

func resultAsArrayOfData() -> Bool {
  withService("a", "b") { fetch($0, kSecReturnData, all: true) as? [Data] == [secret, secret] }
}
