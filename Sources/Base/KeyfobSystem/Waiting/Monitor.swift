import Glibc

/// A value behind a lock, with a way to wait until it has changed.
package final class Monitor<State>: @unchecked Sendable {
  // The mutex guards the state, so a pointer to it spares Swift's exclusivity checks. The C objects must never move.
  private let state = UnsafeMutablePointer<State>.allocate(capacity: 1)
  private let mutex = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)
  private let condition = UnsafeMutablePointer<pthread_cond_t>.allocate(capacity: 1)

  package init(_ state: State) {
    self.state.initialize(to: state)
    var attributes = pthread_condattr_t()
    pthread_condattr_init(&attributes)
    defer { pthread_condattr_destroy(&attributes) }
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC)
    pthread_cond_init(condition, &attributes)
    pthread_mutex_init(mutex, nil)
  }

  deinit {
    pthread_cond_destroy(condition)
    pthread_mutex_destroy(mutex)
    condition.deallocate()
    mutex.deallocate()
    state.deinitialize(count: 1)
    state.deallocate()
  }

  /// Runs `body` under the lock, and then has the waiters look again.
  package func withLock<Result>(_ body: (inout State) throws -> Result) rethrows -> Result {
    pthread_mutex_lock(mutex)
    defer {
      pthread_cond_broadcast(condition)
      pthread_mutex_unlock(mutex)
    }
    return try body(&state.pointee)
  }

  /// Runs `isDone` under the lock, now and after each change, until it returns true or `limit` has passed.
  package func wait(atMost limit: Duration? = nil, until isDone: (inout State) -> Bool) {
    let end = limit.map { limit in
      var now = timespec()
      clock_gettime(CLOCK_MONOTONIC, &now)
      let wait = min(max(limit, .zero), .seconds(Int32.max)) + .nanoseconds(now.tv_nsec)
      let (seconds, attoseconds) = wait.components
      return timespec(tv_sec: now.tv_sec + Int(seconds), tv_nsec: Int(attoseconds / 1_000_000_000))
    }
    pthread_mutex_lock(mutex)
    defer { pthread_mutex_unlock(mutex) }
    while !isDone(&state.pointee) {
      let result = end.map { withUnsafePointer(to: $0) { pthread_cond_timedwait(condition, mutex, $0) } }
      guard result ?? pthread_cond_wait(condition, mutex) == 0 else { return }
    }
  }
}
