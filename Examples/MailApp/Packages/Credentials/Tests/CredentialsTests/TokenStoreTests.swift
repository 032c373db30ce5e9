import Credentials
import KeyfobTesting
import Security
import Testing

@Suite(.virtualDevice)
struct TokenStoreTests {
  let store = TokenStore()
  let token = Data("s3cret".utf8)
  var phone: VirtualDevice { .current }

  @Test func signingInAndOut() throws {
    #expect(try store.session() == .signedOut)
    try store.signIn(token: token)
    #expect(try store.session() == .signedIn(token: token))
    try store.signOut()
    #expect(try store.session() == .signedOut)
  }

  @Test func aBackgroundRefreshWorksWhileLocked() throws {
    try store.signIn(token: Data("expired".utf8))
    phone.lock()
    try store.signIn(token: token)
    #expect(try store.session() == .signedIn(token: token))
  }

  @Test func aLaunchBeforeFirstUnlockSignsNobodyOut() throws {
    try store.signIn(token: token)
    phone.reboot()
    #expect(try store.session() == .unknown)
    try phone.unlock(passcode: "1234")
    #expect(try store.session() == .signedIn(token: token))
  }

  @Test func aFailedRefreshKeepsTheOldToken() throws {
    try store.signIn(token: token)
    phone.failNext(.update, with: errSecIO)
    #expect(throws: TokenStore.Failure.self) { try store.signIn(token: Data("newer".utf8)) }
    #expect(try store.session() == .signedIn(token: token))
  }

  @Test func theEntitlementsShareTheSessionWithTheWidget() throws {
    let entitlements = URL(filePath: #filePath).appending(path: "../../../../../App/Mail.entitlements").standardized
    let mail = try phone.install(entitlementsFile: entitlements.path, teamID: "TEAM", bundleID: "com.example.mail")
    let widget = phone.install("TEAM.com.example.mail.widget", accessGroups: ["TEAM.com.example.shared"])
    try mail.run { try store.signIn(token: token) }
    #expect(try widget.run { try store.session() } == .signedIn(token: token))
  }
}
