import Foundation
import Security

private func makeKey() -> SecKey? {
  let attributes: [CFString: Any] = [kSecAttrKeyType: kSecAttrKeyTypeECSECPrimeRandom, kSecAttrKeySizeInBits: 256]
  return SecKeyCreateRandomKey(attributes as CFDictionary, nil)
}

func unmanagedErrorOutParameter() -> Bool {
  var failure: Unmanaged<CFError>?
  guard SecKeyCreateRandomKey([:] as CFDictionary, &failure) == nil, let failure else { return false }
  let error = failure.takeRetainedValue() as Error
  return (error as NSError).domain == NSOSStatusErrorDomain
}

func forcedCastToSecKey() -> Bool {
  guard let reference: CFTypeRef = makeKey(), CFGetTypeID(reference) == SecKeyGetTypeID() else { return false }
  let key = reference as! SecKey
  return (SecKeyCopyAttributes(key) as? [CFString: Any])?[kSecAttrKeySizeInBits] as? Int == 256
}

func dataToAndFromCFData() -> Bool {
  let algorithm = SecKeyAlgorithm.ecdsaSignatureMessageX962SHA256
  guard let key = makeKey(), let publicKey = SecKeyCopyPublicKey(key),
    let signature = SecKeyCreateSignature(key, algorithm, secret as CFData, nil) as Data?
  else { return false }
  return SecKeyVerifySignature(publicKey, algorithm, secret as CFData, signature as CFData, nil)
}
