import Glibc

/// The end of a wait: a time, or the moment that nobody wants the result any more.
package struct Deadline {
  private static let millisecondsBetweenChecks: Int32 = 25

  private let instant: ContinuousClock.Instant
  let isAbandoned: () -> Bool

  package init(after limit: Duration, isAbandoned: @escaping () -> Bool = { false }) {
    instant = .now + limit
    self.isAbandoned = isAbandoned
  }

  var remaining: Duration { instant - .now }
  var hasPassed: Bool { remaining <= .zero || isAbandoned() }

  func shortened(to limit: Duration) -> Deadline { Deadline(after: min(limit, remaining), isAbandoned: isAbandoned) }

  /// Sleeps until one of `events` happens, or for a moment. False once the deadline has passed.
  package func pause(for events: [pollfd] = []) -> Bool {
    guard !hasPassed else { return false }
    var events = events
    poll(&events, nfds_t(events.count), Self.millisecondsBetweenChecks)
    return true
  }
}

extension pollfd {
  init(reading descriptor: Int32) { self.init(fd: descriptor, events: Int16(POLLIN), revents: 0) }
}
