import Foundation
import Security

extension Probe {
  static func makeKey(_ tag: String, label: String, flags: SecAccessControlCreateFlags) {
    let control = SecAccessControlCreateWithFlags(nil, kSecAttrAccessibleWhenUnlockedThisDeviceOnly, flags, nil)
    let parameters: [CFString: Any] = [
      kSecAttrKeyType: kSecAttrKeyTypeECSECPrimeRandom, kSecAttrTokenID: kSecAttrTokenIDSecureEnclave,
      kSecAttrApplicationTag: tag, kSecAttrLabel: label, kSecAttrAccessControl: control as Any,
    ]
    report(SecKeyGeneratePair(parameters as CFDictionary, nil, nil))
  }

  static func sign(_ text: CFData, withKey tag: String) {
    let query: [CFString: Any] = [kSecClass: kSecClassKey, kSecAttrApplicationTag: tag, kSecReturnRef: true]
    var result: CFTypeRef?
    let status = SecItemCopyMatching(query as CFDictionary, &result)
    guard let key = result as? SecKey, let publicKey = SecKeyCopyPublicKey(key) else { return report(status) }
    var error: Unmanaged<CFError>?
    guard let signature = SecKeyCreateSignature(key, .ecdsaSignatureMessageX962SHA256, text, &error),
      SecKeyVerifySignature(publicKey, .ecdsaSignatureMessageX962SHA256, text, signature, &error)
    else { return report(OSStatus(error?.takeRetainedValue().code ?? 1)) }
    report(status, (SecKeyCopyAttributes(key) as? [CFString: Any])?[kKeyfobAttrEnclave] as? String)
  }
}
