import Foundation
import Security

func randomBytes() -> Bool {
  var array = [UInt8](repeating: 0, count: 16)
  var data = Data(count: 16)
  return SecRandomCopyBytes(kSecRandomDefault, array.count, &array) == errSecSuccess
    && data.withUnsafeMutableBytes { SecRandomCopyBytes(kSecRandomDefault, 16, $0.baseAddress!) } == errSecSuccess
    && array.contains { $0 != 0 } && data != Data(count: 16)
}
