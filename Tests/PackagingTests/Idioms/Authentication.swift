import Foundation
import LocalAuthentication
import Security

func contextInQuery() -> Bool {
  withService("a") {
    let context = LAContext()
    context.interactionNotAllowed = true
    var query = identity($0)
    query[kSecUseAuthenticationContext as String] = context
    return SecItemCopyMatching(query as CFDictionary, nil) == errSecSuccess
  }
}

func policyErrorOutParameter() -> Bool {
  var error: NSError?
  return LAContext().canEvaluatePolicy(.deviceOwnerAuthenticationWithBiometrics, error: &error)
    || error as? LAError != nil
}

func nsErrorCaughtAsLAError() -> Bool {
  do {
    throw NSError(domain: LAErrorDomain, code: LAError.userCancel.rawValue)
  } catch LAError.userCancel {
    return true
  } catch {
    return false
  }
}

func laErrorCastToNSError() -> Bool {
  let error: Any = LAError(.userCancel)
  return (error as? NSError)?.code == LAError.Code.userCancel.rawValue
}

/// Compile-only: on a device this shows a prompt.
func evaluatePolicyWithReply(_ done: @escaping @Sendable (LAError.Code?) -> Void) {
  LAContext().evaluatePolicy(.deviceOwnerAuthentication, localizedReason: "Unlock") { _, error in
    done((error as? LAError)?.code)
  }
}

/// Compile-only: on a device this shows a prompt.
func evaluatePolicyAsync() async throws -> Bool {
  try await LAContext().evaluatePolicy(.deviceOwnerAuthentication, localizedReason: "Unlock")
}

/// Compile-only: test doubles subclass LAContext.
final class AlwaysAvailableContext: LAContext {
  override func canEvaluatePolicy(_ policy: LAPolicy, error: NSErrorPointer) -> Bool { true }
}
