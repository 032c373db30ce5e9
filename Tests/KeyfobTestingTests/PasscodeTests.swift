import Foundation
import KeyfobSecurity
import KeyfobTesting
import Testing

@Suite(.virtualDevice) struct PasscodeTests {
  private func lockAndGuess(times: Int) {
    phone.lock()
    for guess in 0..<times { #expect(phone.refusal(of: "guess \(guess)")?.contains("is wrong") == true) }
  }

  private var isDelayed: Bool { phone.refusal(of: "1234")?.contains("too many") ?? false }

  @Test func delaysGrowToAnHourAndNothingIsErased() {
    ada.add()
    lockAndGuess(times: 4)
    for (index, minutes) in [1, 5, 15, 15, 60, 60, 60].enumerated() {
      #expect(phone.refusal(of: "later \(index)")?.contains("is wrong") == true)
      phone.advanceClock(by: .seconds(minutes * 60 - 45))
      #expect(isDelayed)
      #expect(ada.read() == -25308)
      phone.advanceClock(by: .seconds(45))
    }
    #expect(phone.refusal(of: "1234") == nil)
    #expect(ada.value() == "secret")
  }

  @Test func fourMistakesCostNothingAndTheRightPasscodeStartsTheCountAgain() {
    for _ in 0..<2 {
      lockAndGuess(times: 4)
      #expect(phone.refusal(of: "1234") == nil)
    }
  }

  @Test(arguments: ["0000", ""]) func theSameMistakeCountsOnce(mistake: String) {
    phone.lock()
    for _ in 0..<10 { #expect(phone.refusal(of: mistake)?.contains("is wrong") == true) }
    #expect(phone.refusal(of: "1234") == nil)
  }

  @Test func delaySurvivesAReboot() {
    lockAndGuess(times: 5)
    phone.reboot()
    #expect(isDelayed)
  }

  @Test func settingTheClockBackNeitherEndsNorStretchesADelay() {
    lockAndGuess(times: 5)
    phone.advanceClock(by: .seconds(-86400 * 365))
    #expect(isDelayed)
    phone.advanceClock(by: .seconds(60))
    #expect(phone.refusal(of: "1234") == nil)
  }

  @Test func wrongPasscodesAtPromptsCountToo() throws {
    try ada.add(guardedBy: .devicePasscode)
    phone.answerPrompts(with: (0..<5).map { .passcode("guess \($0)") }, then: .passcode("1234"))
    #expect([ada.read(), ada.read()] == [-25293, -25293])
    #expect(isDelayed)
  }

  @Test func onlyTheNewPasscodeUnlocks() throws {
    ada.add()
    try phone.setPasscode("5678")
    #expect(throws: VirtualDevice.Refusal.self) { try phone.setPasscode("") }
    phone.reboot()
    #expect(phone.refusal(of: "1234") != nil)
    #expect(phone.refusal(of: "5678") == nil)
    #expect(ada.value() == "secret")
  }

  @Test(.virtualDevice(passcode: nil)) func firstPasscodeProtectsWhatWasThere() throws {
    ada.add()
    try phone.setPasscode("5678")
    phone.lock()
    #expect(ada.read() == -25308)
    try phone.unlock(passcode: "5678")
    #expect(ada.value() == "secret")
  }

  @Test func biometryUnlocksExceptAfterAReboot() throws {
    phone.lock()
    #expect(throws: VirtualDevice.Refusal.self) { try phone.unlockWithBiometry() }
    phone.enrollFinger()
    try phone.unlockWithBiometry()
    #expect(!phone.isLocked)
    phone.reboot()
    #expect(throws: VirtualDevice.Refusal.self) { try phone.unlockWithBiometry() }
    #expect(phone.isLocked)
  }
}
