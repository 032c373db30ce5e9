import KeyfobSecurity
import Testing

@Suite(.everyRoute) struct ThreadTests {
  let app: App

  init() throws { app = try TestKeychain().app() }

  private static let threadCount = 8

  /// Real threads, since a dispatch queue would use only as many as there are cores.
  private func onEveryThread<Value: Sendable>(_ work: @escaping @Sendable (Int) -> Value) async -> [Value] {
    await withTaskGroup(of: Value.self) { group in
      for thread in 0..<Self.threadCount {
        group.addTask {
          await withCheckedContinuation { done in Thread.detachNewThread { done.resume(returning: work(thread)) } }
        }
      }
      return await group.reduce(into: []) { $0.append($1) }
    }
  }

  @Test func manyThreadsLoseNoWrite() async throws {
    let kind = Password.generic
    let statuses = await onEveryThread { thread in
      (0..<20).flatMap { index -> [OSStatus] in
        let name = "\(thread)-\(index)"
        let item = kind.named(name)
        return [
          app.add(item), app.update(item, [kSecValueData: bytes(name)]), index < 15 ? app.find(item) : app.delete(item),
        ]
      }
    }
    #expect(Set(statuses.joined()) == [errSecSuccess])
    let expected = (0..<Self.threadCount).flatMap { thread in (0..<15).map { "\(thread)-\($0)" } }
    #expect(try app.accounts(kind.all) == expected.sorted())
    for found in try app.list(kind.all) { #expect(found["v_Data"] as? Data == (found["acct"] as? String).map(bytes)) }
  }

  @Test func exactlyOneThreadWinsAName() async throws {
    let item: @Sendable (Int) -> Fields = { Password.generic.alice + [kSecValueData: bytes("\($0)")] }
    let results = await onEveryThread { (thread: $0, status: app.add(item($0))) }
    #expect(results.count(where: { $0.status == errSecDuplicateItem }) == Self.threadCount - 1)
    let winner = try #require(results.first { $0.status == errSecSuccess })
    #expect(try app.secret(Password.generic.alice) == bytes("\(winner.thread)"))
  }
}
