import Glibc
import KeyfobModel

/// How long to keep trying for something that another process holds.
package struct Patience {
  package static let standard: Duration = .seconds(30)

  private let deadline: ContinuousClock.Instant

  package init(_ limit: Duration = standard) { deadline = .now + limit }

  /// Sleeps a moment and returns true, or returns false when time is up.
  package func pause() -> Bool {
    guard ContinuousClock.now < deadline else { return false }
    // Short and random, since backing off would let a busy writer starve the others.
    usleep(.random(in: 200...2000))
    return true
  }
}

/// A lock between processes, which the kernel frees if its holder dies.
package struct FileLock: Sendable {
  private let file: FileDescriptor

  package init(path: String) throws(SystemError) {
    file = try FileDescriptor(opening: path, flags: O_RDWR | O_CREAT)
    fchmod(file.rawValue, 0o600)
  }

  init(folder: String) throws(SystemError) { file = try FileDescriptor(opening: folder, flags: O_RDONLY | O_DIRECTORY) }

  /// False if it was still held when patience ran out.
  package func acquire(shared: Bool = false, with patience: Patience) throws(SystemError) -> Bool {
    while flock(file.rawValue, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 {
      guard errno == EWOULDBLOCK || errno == EINTR else { throw SystemError(errno, "lock", file.path) }
      guard patience.pause() else { return false }
    }
    return true
  }

  package func release() { flock(file.rawValue, LOCK_UN) }
}
