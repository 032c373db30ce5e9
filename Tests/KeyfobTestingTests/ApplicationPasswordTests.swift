import Foundation
import KeyfobSecurity
import KeyfobTesting
import Testing

@Suite(.virtualDevice) struct ApplicationPasswordTests {
  private func with(_ password: String) -> Fields { using(LAContext(password: password)) }

  @Test(arguments: ["right", ""]) func onlyTheRightPasswordReadsOrUpdates(password: String) throws {
    #expect(try ada.add(guardedBy: .applicationPassword, with(password)) == 0)
    #expect([ada.read(with("wrong")), ada.copy(with("wrong")).status] == [-25293, -25293])
    #expect(ada.update(where: with("wrong")) == -25293)
    #expect(ada.value(with(password)) == "secret")
    #expect(ada.update(where: with(password)) == 0)
    #expect(ada.read(with("wrong")) == -25293)
    #expect(ada.value(with(password)) == "new")
    #expect(ada.delete() == 0)
    #expect(phone.prompts.isEmpty)
  }

  @Test func missingPasswordIsAskedFor() throws {
    let silent: Fields = [kSecUseAuthenticationUI: kSecUseAuthenticationUIFail]
    #expect(
      try [ada.add(guardedBy: .applicationPassword, silent), ada.add(guardedBy: .applicationPassword)] == [
        -25308, -128,
      ])
    phone.answerPrompts(with: [.password("typed"), .password("typed")])
    #expect(try ada.add(guardedBy: .applicationPassword) == 0)
    #expect(ada.value() == "secret")
    #expect([ada.read(), ada.read(silent), ada.read(with("typed"))] == [-128, -25308, 0])
    #expect(ada.read([kSecUseAuthenticationUI: kSecUseAuthenticationUISkip]) == -25300)
    #expect(phone.prompts.map(\.kind) == Array(repeating: .applicationPassword, count: 4))
  }

  @Test func contextKeepsATypedPasswordButNotAMistypedOne() throws {
    try ada.add(guardedBy: .applicationPassword, with("right"))
    phone.answerPrompts(with: [.password("wrong"), .password("right")])
    let shared = using(LAContext())
    #expect([ada.read(shared), ada.read(shared), ada.read(shared)] == [-25293, 0, 0])
    #expect(phone.prompts.count == 2)
  }

  @Test func itemSurvivesPasscodeChanges() throws {
    try ada.add(guardedBy: .applicationPassword, with("right"))
    for change in [{ try phone.setPasscode("5678") }, phone.removePasscode] {
      try change()
      #expect(ada.read(with("wrong")) == -25293)
      #expect(ada.value(with("right")) == "secret")
    }
  }

  @Test func passwordIsNeededBesideAnyOtherConstraint() throws {
    phone.enrollFinger()
    try ada.add(guardedBy: [.biometryAny, .or, .devicePasscode, .applicationPassword], with("right"))
    #expect(ada.read(with("right")) == -128)
    phone.answerPrompts(with: [], then: .match)
    #expect([ada.read(with("wrong")), ada.read(with("right"))] == [-25293, 0])
  }

  @Test func credentialCanBeSetAndTakenAway() throws {
    let context = LAContext(password: "right")
    #expect(context.isCredentialSet(.applicationPassword))
    #expect(!context.setCredential(Data([1]), type: .smartCardPIN))
    try ada.add(guardedBy: .applicationPassword, using(context))
    #expect(context.setCredential(nil, type: .applicationPassword))
    #expect(!context.isCredentialSet(.applicationPassword))
    #expect(ada.read(using(context)) == -128)
  }
}
