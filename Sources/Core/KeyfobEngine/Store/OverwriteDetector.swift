import Glibc
import KeyfobSystem

/// Tells a checkpoint from a copy that has been written over an open store's file, as `cp` does.
///
/// SQLite learns of changes only through the log. After such a copy it would mix two databases' pages, and acknowledge
/// writes that could never be read again. A checkpoint only moves the file forward, and no further than the log.
final class OverwriteDetector {
  /// The two counters in the store's own row. Neither ever falls.
  struct Progress {
    fileprivate let generation: Int64
    fileprivate let lastChange: Int64

    fileprivate func isAtLeast(_ other: Progress) -> Bool {
      generation >= other.generation && lastChange >= other.lastChange
    }
  }

  /// The store alone decides when its connection closes.
  private unowned let database: Database
  private let writeLockPath: String
  private var stamp: FileStamp?
  /// How far the file itself has come. Nil if its page was torn, so that only the log could say.
  private var floor: Progress?

  /// `stamp` is from before the database was opened.
  init(of database: Database, stamp: FileStamp?, writeLockPath: String) {
    self.database = database
    self.writeLockPath = writeLockPath
    self.stamp = stamp
    floor = Progress(inFileOf: database)
  }

  func isUnchanged(_ file: stat) -> Bool { FileStamp(file) == stamp }

  /// Whether a checkpoint accounts for the change. `file` is examined before the contents, so no copy slips in between.
  ///
  /// - Parameters:
  ///   - file: The file's status.
  ///   - latest: Gives the store's progress with its log.
  /// - Returns: False if the file has been overwritten.
  func acceptCheckpoint(of file: stat, upTo latest: () throws -> Progress) rethrows -> Bool {
    guard let found = Progress(inFileOf: database) else {
      // A checkpoint that is under way may be writing the page. The next call looks again.
      return floor == nil || FileLock.isHeld(at: writeLockPath)
    }
    guard floor.map(found.isAtLeast) != false, try latest().isAtLeast(found) else { return false }
    stamp = FileStamp(file)
    floor = found
    return true
  }

  /// Notes that the whole log has gone into the file, which took it to `latest`.
  func noteFold(upTo latest: Progress) {
    floor = latest
    guard let file = try? Files.status(of: database.path) else { return }
    _ = acceptCheckpoint(of: file) { latest }
  }
}

extension OverwriteDetector.Progress {
  /// The `store` table is made first, and its one row fits in its root.
  private static let page = 2

  init(_ state: Store.State) { self.init(generation: state.generation.number, lastChange: state.lastChange) }

  /// As the database file has it, whatever the log or SQLite's cache may say.
  fileprivate init?(inFileOf database: Database) {
    var row: [SQLValue] = []
    PageFile(only: database.pageInFile(Self.page), at: Self.page).forEachRecord { row = $0.values }
    guard row.count >= 4, case .integer(let generation) = row[2], case .integer(let lastChange) = row[3] else {
      return nil
    }
    self.init(generation: generation, lastChange: lastChange)
  }
}
