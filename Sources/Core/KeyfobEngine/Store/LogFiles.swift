import Glibc
import KeyfobModel
import KeyfobSystem

/// An open store's hold on SQLite's log and its index.
///
/// If they are deleted, the programs that have them open still hold the latest writes. A new log beside the same
/// database would hide those writes and then corrupt it. So every open store shares a lock on the folder, and missing
/// files are made again only when nobody has that lock.
final class LogFiles {
  private let paths: [String]
  private let use: FileLock
  private let identities: [UInt64?]
  private let log: FileDescriptor?

  /// SQLite keeps them beside the database itself, wherever a link to it is.
  static func paths(in folder: KeychainFolder) -> [String] {
    let database = Files.resolved(folder.databasePath) ?? folder.databasePath
    return [database + "-wal", database + "-shm"]
  }

  /// The caller holds the write lock, and knows that no earlier log of this database is in use.
  static func createMissing(in folder: KeychainFolder) throws {
    for path in try missing(in: folder) { _ = try FileDescriptor(opening: path, flags: O_WRONLY | O_CREAT | O_EXCL) }
  }

  private static func missing(in folder: KeychainFolder) throws -> [String] {
    try paths(in: folder).filter { try Files.status(of: $0) == nil }
  }

  init(in folder: KeychainFolder) throws {
    paths = Self.paths(in: folder)
    use = try FileLock(folder: folder.path)
    if try paths.contains(where: { try Files.status(of: $0) == nil }) {
      let lock = try folder.takeWriteLock()
      defer { lock.release() }
      if let path = try Self.missing(in: folder).first {
        guard try use.acquire(by: Deadline(after: .zero)) else {
          throw Failure(
            .notAvailable,
            "\(path.quoted) was deleted while another program has the keychain open; let that program exit, or run "
              + "`keyfob stop` if it is the daemon, so that it saves what the log held")
        }
        try Self.createMissing(in: folder)
      }
    }
    guard try use.acquire(shared: true, by: Deadline()) else { throw Failure.busy }
    identities = try paths.map(Files.inode)
    // SQLite explains a log that does not open.
    log = try? FileDescriptor(opening: paths[0], flags: O_RDONLY)
  }

  deinit { use.release() }

  /// Whether the files that were opened are still the ones that another program would find.
  func areInPlace() throws -> Bool { try paths.map(Files.inode) == identities }

  /// The random part of the log's header, which changes whenever the log starts again. Nil while it is empty.
  func salts() -> [UInt8]? { try? log?.bytes(in: 16..<24) }

  /// Whether the log at the path has anything in it, and is or is not the one that was opened.
  func hasContents(ours: Bool) throws -> Bool {
    guard let log = try Files.status(of: paths[0]) else { return false }
    return log.st_size > 0 && (UInt64(log.st_ino) == identities[0]) == ours
  }
}

extension KeychainFolder {
  /// Keeps every other writer waiting, until the lock is released or goes.
  func takeWriteLock(by deadline: Deadline = Deadline()) throws -> FileLock {
    let lock = try FileLock(path: writeLockPath)
    guard try lock.acquire(by: deadline) else { throw Failure.busy }
    return lock
  }

  /// Undoes a careless copy or restore, which leaves the store open to other users.
  func makePrivate() throws {
    try makeFolderPrivate(path)
    for case let file? in [databasePath, writeLockPath, guessesPath, witnessPath] + LogFiles.paths(in: self) {
      Files.makePrivate(file)
    }
  }
}
