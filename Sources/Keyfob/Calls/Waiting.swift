import Glibc
import KeyfobModel

/// Other processes change the keychain without telling this one, so whatever waits on it looks this often.
enum Polling {
  static let interval: Duration = .milliseconds(100)

  static func pause(_ duration: Duration = interval) async throws(KeychainError) {
    do { try await Task.sleep(for: duration) } catch { throw .cancelled }
  }

  static func block(_ duration: Duration = interval) { usleep(UInt32(duration / .microseconds(1))) }
}

extension Call {
  func pulse() throws -> Pulse { try perform(.pulse).pulse() }
}

extension Keychain {
  /// Returns once an item is out of the lock's reach, whether or not it exists.
  ///
  /// After `timeout` it throws ``KeychainError/locked``.
  public func waitUntilAvailable<Value>(_ item: Item<Value>, timeout: Duration? = nil) async throws(KeychainError) {
    let deadline = timeout.map { ContinuousClock.now + $0 }
    while try await !Call.run("waitUntilAvailable", { try isAvailable(item, by: deadline, in: $0) }) {
      try await Polling.pause()
    }
  }

  /// Returns once an item is out of the lock's reach, blocking this thread.
  public func waitUntilAvailable<Value>(_ item: Item<Value>, timeout: Duration? = nil) throws(KeychainError) {
    let deadline = timeout.map { ContinuousClock.now + $0 }
    while try !Call.run("waitUntilAvailable", { try isAvailable(item, by: deadline, in: $0) }) { Polling.block() }
  }

  private func isAvailable<Value>(_ item: Item<Value>, by deadline: ContinuousClock.Instant?, in call: Call) throws
    -> Bool
  {
    let state = try call.pulse().lockState
    if state.allows(.whenUnlocked) { return true }
    // What is stored may have a stricter class than what is declared.
    if state.allows(item.protection.protectionClass.availability),
      try !entries(at: item.place, in: call).contains(where: { $0.condition == .locked })
    {
      return true
    }
    guard let deadline, .now >= deadline else { return false }
    throw Failure(.interactionNotAllowed, "the keychain was still locked when the time was up; run `keyfob unlock`")
  }
}
