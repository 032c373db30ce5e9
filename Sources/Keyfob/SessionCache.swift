import KeyfobClient
import KeyfobModel
import Synchronization

/// Remembers one item that needs a prompt, so that the user is asked once and not for every request.
///
/// It forgets the value when the keychain locks, when the item changes or goes, and at ``invalidate()``. Every `get`
/// checks that first, so a stale value is never returned.
public final class SessionCache<Value: Sendable>: Sendable {
  private struct Entry {
    let secret: Secret<Value>
    let epoch: Int
    /// Wipes the value soon after it goes stale, even if nobody asks for it again.
    let watcher: Task<Void, Never>
  }

  private struct State {
    var entry: Entry?
    /// Rises at each `invalidate()`, so that a read which was under way does not put the old value back.
    var generation = 0
  }

  private let keychain: Keychain
  private let item: Item<Value>
  private let state = Mutex(State())
  /// Callers that arrive during a prompt wait for its answer, and do not ask again.
  private let turn = Mutex(())

  /// Creates an empty cache for one item of a keychain.
  public init(_ item: Item<Value>, in keychain: Keychain) {
    self.item = item
    self.keychain = keychain
  }

  deinit { invalidate() }

  /// The remembered value if it is still the item's, and otherwise what reading the item gives.
  public func get(prompt: Prompt) async throws(KeychainError) -> Secret<Value>? {
    try await Call.run("get", prompt: prompt) { [self] in try read(in: $0) }
  }

  /// The remembered value or the item's, blocking this thread.
  public func get(prompt: Prompt) throws(KeychainError) -> Secret<Value>? { try Call.run("get", prompt: prompt, read) }

  /// Forgets the value, as after a server has refused it.
  public func invalidate() {
    state.withLock { state in
      state.entry?.watcher.cancel()
      state = State(generation: state.generation + 1)
    }
  }

  private func read(in call: Call) throws -> Secret<Value>? {
    if let secret = try remembered(in: call) { return secret }
    return try turn.withLock { _ in
      if let secret = try remembered(in: call) { return secret }
      let (generation, epoch) = (state.withLock { $0.generation }, try call.pulse().epoch)
      guard let secret = try keychain.read(item, in: call) else { return nil }
      state.withLock { state in
        guard state.generation == generation else { return }
        state.entry = Entry(secret: secret, epoch: epoch, watcher: watch(call.session))
      }
      return secret
    }
  }

  private func remembered(in call: Call) throws -> Secret<Value>? {
    guard let entry = state.withLock({ $0.entry }) else { return nil }
    var isFresh = false
    defer { if !isFresh { forget(entry.secret.revision) } }
    isFresh =
      try call.pulse().epoch == entry.epoch
      && keychain.entries(at: item.place, in: call).first?.item?.revision == entry.secret.revision.stored
    return isFresh ? entry.secret : nil
  }

  private func forget(_ revision: Revision) {
    state.withLock { state in
      guard let entry = state.entry, entry.secret.revision == revision else { return }
      entry.watcher.cancel()
      state.entry = nil
    }
  }

  /// It asks only for the pulse until that changes, which does not keep an idle keychain from locking.
  private func watch(_ session: Session) -> Task<Void, Never> {
    Task.detached { [weak self] in
      await Session.$scoped.withValue(session) { [weak self] in
        var last: Pulse?
        while (try? await Polling.pause()) != nil {
          last = try? await Call.run("get") { [weak self, last] call in
            let pulse = try call.pulse()
            if pulse != last { _ = try self?.remembered(in: call) }
            return pulse
          }
          if last == nil, !Task.isCancelled { self?.invalidate() }
        }
      }
    }
  }
}
