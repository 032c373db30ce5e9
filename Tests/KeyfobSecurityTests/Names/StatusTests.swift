import Testing

@testable import KeyfobSecurity

@Suite struct StatusTests {
  private func message(_ status: OSStatus) -> String? { SecCopyErrorMessageString(status, nil) as String? }

  @Test func statusesHaveApplesValues() {
    #expect([noErr, errSecSuccess] == [0, 0])
    #expect([errSecParam, errSecDuplicateItem, errSecItemNotFound] == [-50, -25299, -25300])
    #expect([errSecInteractionNotAllowed, errSecMissingEntitlement] == [-25308, -34018])
    #expect([errSecMissingQualifiedCertStatement, errSSLProtocol] == [-67904, -9800])
    #expect([errSecDskFull, errSecInvaldCRLAuthority, errSecInvalidTupleCredendtials] == [-34, -67827, -67852])
  }

  @Test func everyStatusHasASentenceOfItsOwn() {
    let statuses = StatusMessages.tables.flatMap(\.keys)
    let messages = statuses.compactMap(message)
    #expect(statuses.count == 455)
    #expect(Set(messages).count == statuses.count)
    #expect(messages.filter { $0.first?.isUppercase != true || $0.last != "." } == [])
  }

  @Test(arguments: [
    (errSecInvalidKeychain, "device secret"), (errSecReadOnly, "folder is read-only"),
    (errSecWrongSecVersion, "newer release"), (errSecDecode, "damaged"), (errSecInteractionNotAllowed, "locked"),
  ])
  func aFaultOfTheStoreIsNamed(status: OSStatus, cause: String) {
    #expect(message(status)?.contains(cause) == true)
  }

  @Test func anUnknownStatusIsGivenAsANumber() {
    #expect(message(7) == "OSStatus 7")
    #expect(message(.min) == "OSStatus -2147483648")
  }
}
