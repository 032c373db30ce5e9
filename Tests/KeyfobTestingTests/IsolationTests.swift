import Foundation
import KeyfobSecurity
import KeyfobTesting
import TestSupport
import Testing

struct IsolationTests {
  @Test(.virtualDevice, arguments: 0..<200) func parallelCasesShareNothing(number: Int) async throws {
    #expect(ada.add("\(number)") == 0)
    if number.isMultiple(of: 2) { phone.lock() }
    try await Task.sleep(for: .milliseconds(1))
    #expect(phone.isLocked == number.isMultiple(of: 2))
    try phone.unlock(passcode: "1234")
    #expect(await Task { ada.value() }.value == "\(number)")
    #expect(phone.explanations.isEmpty)
  }

  @Test(.virtualDevice(exclusive: true), arguments: 0..<3) func exclusiveDeviceFollowsEveryHop(number: Int) async {
    #expect(ada.add("\(number)") == 0)
    let queued = await withCheckedContinuation { continuation in
      DispatchQueue.global().async { continuation.resume(returning: ada.value()) }
    }
    #expect(queued == "\(number)")
    #expect(await Task.detached { ada.value() }.value == "\(number)")
    #expect(await phone.install("TEAM.other").run { await onThread { ada.read() } } == -25300)
    #expect(await onThread { ada.value() } == "\(number)")
  }

  @Test func exclusiveDeviceLeavesATestWithoutOneAlone() async throws {
    let own = VirtualDevice.current
    let test = try #require(Test.current)
    let (started, start) = AsyncStream<Void>.makeStream()
    let (finished, finish) = AsyncStream<Void>.makeStream()
    async let neighbour: Void = VirtualDeviceTrait.virtualDevice(exclusive: true).provideScope(for: test, testCase: nil)
    {
      start.yield()
      await finished.first
    }
    await started.first
    #expect(VirtualDevice.current === own)
    finish.yield()
    try await neighbour
  }

  @Test func childrenShareAThrowawayHomeThatThenGoes() throws {
    func probe(_ call: String, in home: ThrowawayHome) throws -> String {
      let command = [Project.executable("KeyfobProbe"), call, "mail", "ada"]
      return try Subprocess.run(command, environment: home.environment, input: "secret".utf8).output
    }
    let path: String
    do {
      let home = try ThrowawayHome()
      path = home.path
      #expect(try [probe("add", in: home), probe("read", in: home)] == ["0\n", "0 secret\n"])
      #expect(try probe("read", in: ThrowawayHome()) == "-25300\n")
      #expect(FileManager.default.fileExists(atPath: home.path + "/keychain.db"))
    }
    #expect(!FileManager.default.fileExists(atPath: path))
  }

  /// In a process of its own, since it changes the environment and the device that all such tests share.
  @Test func testWithNoSetUpGetsAThrowawayDevice() async {
    await #expect(processExitsWith: .success) {
      let home = try TemporaryFolder()
      unsetenv("KEYFOB_HOME")
      for name in ["HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] { setenv(name, home.path, 1) }
      try #require(ada.add(guardedBy: .biometryCurrentSet, [kSecAttrAccessGroup: "ANY.group"]) == 0)
      try #require(await onThread { ada.value() } == "secret")
      try #require(bob.add("secret", accessible(kSecAttrAccessibleWhenPasscodeSetThisDeviceOnly)) == 0)
      try #require(phone.prompts.map(\.kind) == [.biometry])
      phone.lock()
      try #require(bob.read() == -25308)
      try #require(FileManager.default.contentsOfDirectory(atPath: home.path) == [])
    }
  }
}
