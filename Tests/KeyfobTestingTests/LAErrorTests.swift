import Foundation
import KeyfobSecurity
import KeyfobTesting
import Testing

/// The casts rest on Foundation's underscored protocols, which a new toolchain may change.
struct LAErrorTests {
  static let codes: [(LAError.Code, Int)] = [
    (LAError.authenticationFailed, -1), (LAError.userCancel, -2), (LAError.userFallback, -3),
    (LAError.systemCancel, -4), (LAError.passcodeNotSet, -5), (LAError.biometryNotAvailable, -6),
    (LAError.biometryNotEnrolled, -7), (LAError.biometryLockout, -8), (LAError.appCancel, -9),
    (LAError.invalidContext, -10), (LAError.companionNotAvailable, -11), (LAError.biometryNotPaired, -12),
    (LAError.biometryDisconnected, -13), (LAError.invalidDimensions, -14), (LAError.notInteractive, -1004),
  ]

  @Test(arguments: codes) func castsBothWays(code: LAError.Code, number: Int) {
    let made: any Error = LAError(code)
    #expect((made as NSError).domain == "com.apple.LocalAuthentication")
    #expect((made as NSError).code == number)
    #expect((LAError(code) as NSError).code == number)
    #expect(made._code == number && made._domain == LAErrorDomain)

    let object = NSError(domain: LAErrorDomain, code: number)
    #expect((object as? LAError)?.code == code)
    #expect((object as any Error) as? LAError == LAError(code))
    #expect(LAError(_nsError: object).errorCode == number)
    #expect(LAError.errorDomain == LAErrorDomain)
    for error in [made, object] { #expect(code ~= error) }
    #expect((NSError(domain: NSOSStatusErrorDomain, code: number) as any Error) as? LAError == nil)
  }

  @Test(.virtualDevice, arguments: codes) func promptCanEndWithIt(code: LAError.Code, number: Int) async throws {
    phone.answerPrompts(with: [], then: .error(code))
    let error = await #expect(throws: LAError.self) {
      try await LAContext().evaluatePolicy(.owner, localizedReason: "Open")
    }
    #expect(error?.code.rawValue == number)
    #expect(error?.localizedDescription.contains("could not be completed") == false)
    try ada.add(guardedBy: .devicePasscode)
    #expect(ada.read() == [-2: -128, -1004: -25308][number] ?? -25293)
  }

  @Test(.virtualDevice) func isCaughtByItsCode() async throws {
    try await confirmation { caught in
      do {
        try await LAContext().evaluatePolicy(.owner, localizedReason: "Open")
      } catch LAError.userFallback {
        Issue.record("another code matched")
      } catch LAError.userCancel {
        caught()
      }
    }
  }
}
