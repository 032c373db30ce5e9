import Foundation
import Security

func accessControl() -> Bool {
  var failure: Unmanaged<CFError>?
  let control = SecAccessControlCreateWithFlags(
    kCFAllocatorDefault, kSecAttrAccessibleWhenUnlockedThisDeviceOnly,
    [.biometryCurrentSet, .or, .devicePasscode], &failure)
  return control != nil && failure == nil
}
