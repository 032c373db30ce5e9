import Foundation
import KeyfobSecurity
import KeyfobTesting
import Testing

/// What a context has proved, and prompts that wait.
@Suite(.virtualDevice(accessGroups: ["TEAM.shared"])) struct ProofTests {
  private let context = LAContext()

  init() throws {
    phone.enrollFinger()
    try ada.add(guardedBy: .biometryAny)
    try bob.add(guardedBy: .devicePasscode)
    phone.answerPrompts(with: [.match])
  }

  @Test func callsThatShareAContextPromptOnce() {
    #expect([ada.read(using(context)), ada.update(where: using(context))] == [0, 0])
    context.interactionNotAllowed = true
    #expect(ada.value(using(context)) == "new")
    #expect(bob.read(using(context)) == -25308, "a finger is not the passcode")
    #expect(phone.prompts.count == 1)
    #expect([ada.read(), ada.read(using(LAContext()))] == [-128, -128])
  }

  @Test func evaluationsServeLaterCalls() async throws {
    #expect(try await context.evaluate(.biometrics) == 0)
    #expect(try await context.evaluate(.owner) == 0)
    phone.answerPrompts(with: [.passcode("1234")])
    try await context.evaluateAccessControl(control(.devicePasscode), operation: .useItem, localizedReason: "Read")
    #expect([ada.read(using(context)), bob.read(using(context))] == [0, 0])
    #expect(phone.prompts.map(\.reason) == ["Sign in", "Read"])
  }

  @Test func contextGivesAnotherAppOrDeviceNothing() throws {
    #expect(ada.read(using(context)) == 0)
    #expect(phone.install("TEAM.other", accessGroups: ["TEAM.shared"]).run { ada.read(using(context)) } == -128)
    let other = VirtualDevice()
    other.enrollFinger()
    try other.install(VirtualApp.defaultID).run {
      try ada.add(guardedBy: .biometryAny)
      #expect(ada.read(using(context)) == -128)
    }
  }

  @Test(arguments: ["lock", "reboot", "passcode", "finger"]) func proofIsForgotten(after event: String) throws {
    #expect(ada.read(using(context)) == 0)
    switch event {
    case "lock": phone.lock()
    case "reboot": phone.reboot()
    case "passcode": try phone.setPasscode("1234")
    default: phone.enrollFinger()
    }
    try phone.unlock(passcode: "1234")
    #expect(ada.read(using(context)) == -128)
  }

  @Test func invalidatingEndsAWaitingEvaluationAndAllLaterOnes() async throws {
    phone.answerPrompts(with: [.wait], then: .match)
    let replies = context.start(.biometrics)
    try await phone.waitForPrompt()
    context.invalidate()
    #expect(await replies.first == -9)
    #expect(try await context.evaluate(.biometrics) == -10)
    #expect(context.check(.biometrics) == -10)
    #expect(ada.read(using(context)) == -25293)
    #expect(ada.read([kSecUseAuthenticationContext: "not a context"]) == -25293)
    #expect(phone.prompts.count == 1)
  }

  @Test func cancellingTheTaskEndsItsEvaluation() async throws {
    phone.answerPrompts(with: [.wait])
    let task = Task { try await LAContext().evaluate(.biometrics) }
    try await phone.waitForPrompt()
    task.cancel()
    #expect(try await task.value == -9)
  }

  @Test func waitingPromptHoldsNothingUp() async throws {
    phone.answerPrompts(with: [.wait])
    let app = phone.install("TEAM.other", accessGroups: ["TEAM.shared"])
    async let update = onThread { app.run { ada.update() } }
    try await phone.waitForPrompt()
    let third = Password(account: "cy")
    #expect([third.add(), third.read(), bob.delete()] == [0, 0, 0])
    try phone.setPasscode("5678")
    phone.answerPrompts(with: [], then: .match)
    #expect(await update == 0)
    #expect([ada.value(), third.value()] == ["new", "secret"])
  }

  @Test func answerGivenAfterTheDeviceLockedProvesNothing() async throws {
    phone.answerPrompts(with: [.wait])
    let replies = context.start(.biometrics)
    try await phone.waitForPrompt()
    phone.lock()
    phone.answerPrompts(with: [.match])
    #expect(await replies.first == -4)
    try phone.unlock(passcode: "1234")
    #expect(ada.read(using(context)) == -128)
  }

  @Test(arguments: [
    (0.0, 0, false), (120, 30, true), (120, 121, false), (9999, 200, true), (9999, 301, false), (120, -999, false),
  ])
  func biometricUnlockIsReused(duration: Double, elapsed: Int, isReused: Bool) throws {
    phone.lock()
    try phone.unlockWithBiometry()
    phone.advanceClock(by: .seconds(elapsed))
    context.touchIDAuthenticationAllowableReuseDuration = duration
    #expect(ada.read(using(context)) == 0)
    #expect(phone.prompts.isEmpty == isReused)
  }

  @Test func nothingButTheLatestBiometricUnlockIsReused() throws {
    try phone.unlockWithBiometry()
    phone.lock()
    try phone.unlock(passcode: "1234")
    #expect(ada.read() == 0)
    context.touchIDAuthenticationAllowableReuseDuration = LATouchIDAuthenticationMaximumAllowableReuseDuration
    #expect(ada.read(using(context)) == -128)
  }
}
