import Foundation
import KeyfobTesting
import Security
import Testing

@testable import Keyfob

@Suite(.virtualDevice, .timeLimit(.minutes(5))) struct SessionCacheTests {
  private let cache = SessionCache(.seed, in: keychain)

  init() throws {
    try keychain.set("s", for: .seed)
    phone.answerPrompts(with: [], then: .accept)
  }

  private func read() async throws -> String? { try await cache.get(prompt: .ask("Show it"))?.plain }

  @Test func itAsksOnceUntilItIsInvalidated() async throws {
    #expect(try await [read(), read(), cache.get()?.plain] == ["s", "s", "s"])
    try await keychain.set("unrelated", for: .token)
    #expect(try await read() == "s" && phone.prompts.count == 1)
    cache.invalidate()
    await #expect(throws: KeychainError.needsPrompt) { try await cache.get() }
    #expect(try await read() == "s" && phone.prompts.count == 2)
  }

  @Test func aLockClearsIt() async throws {
    _ = try await read()
    phone.lock()
    await #expect(throws: KeychainError.locked) { try await read() }
  }

  @Test func soDoesALockThatItNeverSaw() throws {
    _ = try cache.get(prompt: .ask("Show it"))
    phone.lock()
    try phone.unlock(passcode: "1234")
    #expect(throws: KeychainError.needsPrompt) { try cache.get() }
  }

  @Test func soDoesAChange() async throws {
    _ = try await read()
    try await keychain.set("new", for: .seed, prompt: .ask("Replace it"))
    #expect(try await read() == "new" && phone.prompts.count == 3)
    try await keychain.remove(.seed)
    #expect(try await read() == nil)
  }

  @Test func concurrentCallersShareOnePrompt() async throws {
    let readers = try await startReaders(8)
    phone.answerPrompts(with: [], then: .accept)
    for reader in readers { #expect(try await reader.value == "s") }
    #expect(phone.prompts.count == 1)
  }

  @Test func theyShareItsRefusalToo() async throws {
    let readers = try await startReaders(8)
    phone.answerPrompts(with: [.cancel], then: .accept)
    for reader in readers { await #expect(throws: KeychainError.cancelled) { try await reader.value } }
    #expect(phone.prompts.count == 1)
  }

  @Test func nobodyIsStuckBehindAnothersPrompt() async throws {
    let readers = try await startReaders(3)
    await #expect(throws: KeychainError.needsPrompt) { try await cache.get() }
    for reader in [readers[2], readers[0]] {
      reader.cancel()
      await #expect(throws: KeychainError.cancelled) { try await reader.value }
    }
    phone.answerPrompts(with: [], then: .accept)
    #expect(try await readers[1].value == "s")
  }

  @Test func aReadThatWasUnderWayDoesNotUndoAnInvalidation() async throws {
    let readers = try await startReaders(1)
    cache.invalidate()
    phone.answerPrompts(with: [], then: .accept)
    #expect(try await readers[0].value == "s")
    await #expect(throws: KeychainError.needsPrompt) { try await cache.get() }
  }

  /// The first is showing a prompt, and the rest are waiting for it.
  private func startReaders(_ count: Int) async throws -> [Task<String?, any Error>] {
    phone.answerPrompts(with: [], then: .wait)
    let first = Task { try await read() }
    try await eventually { phone.prompts.count == 1 }
    let rest = (1..<count).map { _ in Task { try await read() } }
    try await eventually { cache.waiterCount == count - 1 }
    return [first] + rest
  }
}
