import Foundation
import KeyfobModel
import KeyfobSystem
import Synchronization
import TestSupport
import Testing

@testable import KeyfobEngine

/// Each test holds a transaction open on a latch, so none depends on timing. One that waited would never end.
@Suite(.timeLimit(.minutes(10))) struct ConcurrencyTests {
  private let keychain: TestKeychain
  private let engine: Engine

  init() throws {
    keychain = try TestKeychain()
    engine = keychain.engine
    try keychain.add("ada")
  }

  /// This one races. The moment that matters is short, so it takes many rounds to meet it.
  @Test func aKeychainThatAnotherProgramIsMakingIsNotTakenForALostOne() throws {
    for round in 0..<200 {
      let folder = KeychainFolder(path: keychain.scratch["new-\(round)"])
      try folder.prepare()
      let announced = DispatchSemaphore(value: 0)
      Thread.detachNewThread {
        try? WitnessKeeper(of: folder).expectNewStore()
        announced.signal()
      }
      let keeper = WitnessKeeper(of: folder)
      repeat { try #require(try !keeper.hasStore()) } while announced.wait(timeout: .now()) == .timedOut
      try #require(folder.witnessPath.map(Files.exists) == true)
    }
  }

  @Test func readsGoOnDuringAWriteAndSeeNoneOfIt() throws {
    try holdingOpen(.write, after: "DELETE FROM item") {
      #expect(try keychain.read("ada") == "secret of ada")
      guard case .status(let status) = try keychain.perform(.status) else { throw Failure.unexpectedReply }
      #expect(status.itemCount == 1)
      guard case .checked(let check) = try keychain.perform(.check) else { throw Failure.unexpectedReply }
      #expect(check.intact == 1)
    }
    expectFailure(.itemNotFound) { try keychain.read("ada") }
  }

  @Test func writesGoOnDuringALongRead() throws {
    try holdingOpen(.longRead) {
      try keychain.add("bob")
      #expect(try keychain.read("bob") == "secret of bob")
    }
  }

  @Test func aReaderHasASmallCacheOnlyForALongRead() throws {
    func cacheKibibytes(for use: ConnectionPool.Use) throws -> Int64? {
      try engine.keychain.transaction(use) { try $0.store.database.first("PRAGMA cache_size") { -$0.integer(0) } }
    }
    try holdingOpen(.write) {
      let sizes = try [.read, .longRead, .read].map(cacheKibibytes)
      #expect(sizes == [16 << 10, 256, 16 << 10])
    }
  }

  @Test func aLockTakesEffectDuringAWrite() throws {
    try changePasscode(from: nil, to: "0")
    try holdingOpen(.write) {
      try keychain.perform(.lock)
      expectFailure(.interactionNotAllowed) { try keychain.read("ada") }
    }
    #expect(try engine.lockState() == .locked)
  }

  /// The uptime is read before the old passcode is hashed, and the time inside the transaction.
  @Test(arguments: [true, false]) func aLockDuringAPasscodeChangeHoldsForTheNewKeys(isBeforeHashing: Bool) throws {
    struct LockingClock: WallClock {
      let isBeforeHashing: Bool
      let engine = Shared<Engine?>(nil)

      var uptime: Uptime {
        if isBeforeHashing { lock() }
        return .now
      }

      var now: Timestamp {
        if !isBeforeHashing { lock() }
        return SystemClock().now
      }

      private func lock() { engine.value.withLock { $0.take()?.lock(waitingAtMost: .zero) } }
    }
    let clock = LockingClock(isBeforeHashing: isBeforeHashing)
    var configuration = EngineConfiguration()
    configuration.clock = clock
    let engine = Engine(configuration)
    let passcode = SecretBytes(utf8: "0")
    try engine.passcodes.change(from: nil, to: passcode, recoveryCode: nil)
    clock.engine.value.withLock { $0 = engine }
    try engine.passcodes.change(from: passcode, to: SecretBytes(utf8: "1"), recoveryCode: nil)
    #expect(try engine.lockState() == .locked)
  }

  @Test func anUnlockThatBeganBeforeALockIsDropped() throws {
    try changePasscode(from: nil, to: "0")
    let lockCount = engine.keychain.vault.lockCount
    let key = try #require(try engine.passcodes.wrappingKey(for: SecretBytes(utf8: "0")))
    engine.lock()
    expectFailure(.interactionNotAllowed) { try engine.keychain.vault.unlock(with: key, lockCount: lockCount) }
    #expect(try engine.lockState() == .locked)
  }

  @Test func readersRacingPasscodeChangesAlwaysFindTheItem() throws {
    let isOver = Shared(false)
    let outcomes = Shared<Set<String>>([])
    let readers = DispatchGroup()
    let read = Request(.copy(.named("ada"), limit: 1, includingSecrets: true))
    let claim = try AppClaim(appID: TestKeychain.appID)
    for _ in 0..<3 {
      readers.enter()
      Thread.detachNewThread { [engine] in
        while !isOver.value.withLock({ $0 }) {
          let outcome = Result { try engine.handle(read, from: claim).get().matches().items.first?.text ?? "" }
          outcomes.value.withLock { _ = $0.insert((try? outcome.get()) ?? "\(outcome)") }
          usleep(100)
        }
        readers.leave()
      }
    }
    let changes = Result {
      for (old, new) in [(nil, "1"), ("1", "2"), ("2", nil), (nil, "3")] { try changePasscode(from: old, to: new) }
    }
    isOver.value.withLock { $0 = true }
    readers.wait()
    try changes.get()
    #expect(outcomes.value.withLock { $0 } == ["secret of ada"])
    #expect(try engine.lockState() == .unlocked)
  }

  /// A reader's rows are those of the moment when it began, so it must be given the keys of that moment or start again.
  @Test func aReadThatBeganBeforeAPasscodeChangeStartsAgain() throws {
    let store = try Store(in: keychain.folder) { throw Failure.unexpectedReply }
    let version = engine.keychain.vault.version
    try store.transaction(writing: false) { state in
      try changePasscode(from: nil, to: "0")
      #expect(throws: KeyVault.KeysChanged.self) {
        try engine.keychain.vault.withKeys(for: store, at: state.generation, version: version) { _ in }
      }
    }
    #expect(try engine.lockState() == .unlocked)
  }

  private func changePasscode(from old: String?, to new: String?) throws {
    let bytes = SecretBytes.init(utf8:)
    try keychain.perform(.keychain(.changePasscode(from: old.map(bytes), to: new.map(bytes))))
  }

  /// Runs `body` while another thread is inside a transaction.
  private func holdingOpen(
    _ use: ConnectionPool.Use, after sql: String = "SELECT 1",
    _ body: () throws -> Void
  ) throws {
    let isOpen = DispatchSemaphore(value: 0)
    let mayEnd = DispatchSemaphore(value: 0)
    let hasEnded = DispatchSemaphore(value: 0)
    Thread.detachNewThread { [engine] in
      try? engine.keychain.transaction(use) { context in
        try context.store.database.run(sql)
        isOpen.signal()
        mayEnd.wait()
      }
      hasEnded.signal()
    }
    try #require(isOpen.wait(timeout: .now() + 300) == .success)
    defer {
      mayEnd.signal()
      hasEnded.wait()
    }
    try body()
  }
}

private final class Shared<Value: Sendable>: Sendable {
  let value: Mutex<Value>

  init(_ value: Value) { self.value = Mutex(value) }
}
