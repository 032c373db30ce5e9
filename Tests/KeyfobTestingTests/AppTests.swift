import Foundation
import KeyfobSecurity
import KeyfobTesting
import TestSupport
import Testing

struct AppTests {
  private let device = VirtualDevice()
  private let mail: VirtualApp
  private let notes: VirtualApp

  /// Mail starts with Ada's password in its own group, and Bob's in the shared one.
  init() {
    mail = device.install("TEAM.mail", accessGroups: ["TEAM.shared"])
    notes = device.install("TEAM.notes", accessGroups: ["TEAM.shared"])
    mail.run { #expect([ada.add("own", [kSecAttrAccessGroup: "TEAM.mail"]), bob.add("shared")] == [0, 0]) }
  }

  @Test func appsSeeTheirSharedGroupAndNotEachOthersOwn() {
    notes.run {
      #expect(bob.value() == "shared")
      #expect([ada.read(), ada.update(), ada.delete()] == [-25300, -25300, -25300])
      let foreign: Fields = [kSecAttrAccessGroup: "TEAM.mail"]
      #expect(
        Set([ada.add("x", foreign), ada.read(foreign), ada.update(where: foreign), ada.delete(foreign)]) == [-34018])
    }
    #expect(mail.run { ada.value() } == "own")
  }

  @Test func appWithoutEntitlementsOrWithABadIDIsRefused() {
    for app in [device.installWithoutEntitlements(), device.install("")] {
      #expect(app.run { Set([bob.add(), bob.read(), bob.update(), bob.delete()]) } == [-34018])
    }
    #expect(device.installWithoutEntitlements().run { LAContext().check(.owner) } == 0)
  }

  @Test func appIsInstalledFromItsEntitlementsFile() throws {
    let folder = try TemporaryFolder()
    let text = """
      <plist version="1.0"><dict>
      <key>keychain-access-groups</key><array><string>$(AppIdentifierPrefix)shared</string></array>
      <key>com.apple.security.application-groups</key><array><string>group.example</string></array>
      </dict></plist>
      """
    let path = try folder.write(text.utf8, to: "App.entitlements")
    let app = try device.install(entitlementsFile: path, teamID: "TEAM", bundleID: "widget")
    #expect(app.id == "TEAM.widget")
    #expect(app.accessGroups == ["TEAM.shared", "TEAM.widget", "group.example"])
    #expect(app.run { [ada.value(), bob.value()] } == [nil, "shared"])
    let refusal = #expect(throws: VirtualDevice.Refusal.self) { try device.install(entitlementsFile: folder["absent"]) }
    #expect(refusal?.description.contains("absent") == true)
  }

  @Test(arguments: [false, true]) func itemsOutliveTheirAppUnlessWiped(wiping: Bool) {
    let synced: Fields = [kSecAttrSynchronizable: true, kSecAttrAccessGroup: "TEAM.mail"]
    mail.run { ada.add("synced", synced) }
    device.lock()
    device.uninstall(mail, wipingItems: wiping)
    #expect(device.refusal(of: "1234") == nil)
    #expect(mail.run { ada.read() } == -34018)
    device.install("TEAM.mail", accessGroups: ["TEAM.shared"]).run {
      #expect([ada.value(), ada.value(synced)] == (wiping ? [nil, nil] : ["own", "synced"]))
      #expect(bob.value() == "shared")
    }
  }

  @Test func clockDatesItems() throws {
    device.advanceClock(by: .seconds(86400))
    let before = device.now
    #expect(before > Date() + 80000)
    let attributes = mail.run {
      _ = ada.update()
      return ada.copy([kSecReturnAttributes: true]).result as? [String: Any]
    }
    let modified = try #require(attributes?[kSecAttrModificationDate as String] as? Date)
    #expect((before...device.now).contains(modified))
  }

  @Test func dumpShowsEveryItemAndNoSecret() throws {
    #expect(VirtualDevice().dump() == "(no items)")
    device.enrollFinger()
    try notes.run { try Password(account: "cy").add(guardedBy: .biometryCurrentSet) }
    mail.run { _ = ada.update([kSecValueData: Data("hunter2".utf8)]) }
    let dump = device.dump()
    #expect(dump.split(separator: "\n").count == 3)
    #expect(
      ["TEAM.mail", "ada", "bob", "cy", "WhenUnlocked", "biometryCurrentSet"].allSatisfy(dump.contains), "\(dump)")
    #expect(!["hunter2", "68756e74657232", "secret"].contains(where: dump.contains))
    device.enrollFinger()
    #expect(device.dump().contains("dead"))
    device.lock()
    #expect(device.dump().contains("(locked)") && !device.dump().contains("ada"))
    #expect(device.prompts.isEmpty)
  }

  @Test func faultHitsTheNextMatchingCallOnceAndChangesNothing() {
    device.failNext(.delete, with: errSecIO)
    device.failNext(.copyMatching, with: -4242, account: "bob")
    device.failNext(.add, with: errSecDiskFull, service: "mail")
    device.failNext(.update, with: errSecDecode, service: "other")
    mail.run {
      #expect([ada.read(), ada.update(), ada.delete(), ada.read()] == [0, 0, errSecIO, 0])
      #expect([bob.read(), bob.read(), bob.add(), bob.add()] == [-4242, 0, errSecDiskFull, -25299])
      device.failNext(with: errSecNotAvailable)
      #expect([ada.update(), ada.update()] == [errSecNotAvailable, 0])
    }
  }

  @Test func falseNotFoundComesOnlyBeforeFirstUnlock() throws {
    device.reportsNotFoundBeforeFirstUnlock = true
    try mail.run {
      device.lock()
      #expect(ada.read() == -25308)
      device.reboot()
      #expect([ada.read(), ada.add()] == [-25300, -25308])
      try device.unlock(passcode: "1234")
      #expect(ada.value() == "own")
    }
  }
}
