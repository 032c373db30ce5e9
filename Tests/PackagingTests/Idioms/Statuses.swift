import Foundation
import Security

func statusMessage() -> Bool {
  let message = SecCopyErrorMessageString(errSecItemNotFound, nil) as String?
  return message?.isEmpty == false
}

func statusAsNSError() -> Bool {
  NSError(domain: NSOSStatusErrorDomain, code: Int(errSecItemNotFound)).code == -25300
}

func functionsAsValues() -> Bool {
  let delete: (CFDictionary) -> OSStatus = SecItemDelete
  return withService { delete(identity($0) as CFDictionary) == errSecItemNotFound }
}
