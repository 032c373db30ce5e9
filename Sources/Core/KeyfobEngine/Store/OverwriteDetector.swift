import Glibc
import KeyfobSystem

/// Tells a checkpoint from a copy that has been written over an open store's file, as `cp` does.
///
/// SQLite learns of changes only through the log. After such a copy it would mix two databases' pages, and acknowledge
/// writes that could never be read again. A checkpoint only moves the file forward, and no further than the log.
final class OverwriteDetector {
  enum Finding {
    /// It is as it was, but for checkpoints.
    case current
    /// Another file is at its path, or none.
    case moved
    /// It has changed while the log was empty or gone. A new connection will see it as it is.
    case changed
    /// It is a copy. The log is gone, or was started since the last look and so may be the copy's own.
    case copy
    /// It is a copy, beside the log of what was there before.
    case copyBesideOldLog
  }

  /// The two counters in the store's own row. Neither ever falls.
  struct Progress: Equatable {
    fileprivate let generation: Int64
    fileprivate let lastChange: Int64

    fileprivate func isAtLeast(_ other: Progress) -> Bool {
      generation >= other.generation && lastChange >= other.lastChange
    }
  }

  /// The store alone decides when its connection closes.
  private unowned let database: Database
  private let logFiles: LogFiles
  /// The file when it was last known to be the store's.
  private var file: stat
  /// How far the file had come by then. Nil if its page was torn, so that only the log could say.
  private var floor: Progress?
  private var logSalts: [UInt8]?
  /// The store's progress when `logSalts` were last read.
  private var progressAtSalts: Progress?

  /// `file` is the status from before the database was opened.
  init(of database: Database, file: stat, logFiles: LogFiles) {
    self.database = database
    self.logFiles = logFiles
    self.file = file
    floor = Progress(inFileOf: database)
  }

  /// Looks at the file, and notes a checkpoint. `latest` gives the store's progress with its log.
  func examine(latest: () throws -> Progress) rethrows -> Finding {
    guard let now = try? Files.status(of: database.path), now.isOfSameFile(as: file) else { return .moved }
    if FileStamp(now) == FileStamp(file) { return .current }
    guard (try? logFiles.hasContents(ours: true)) == true else {
      return (try? isPossible(Progress(inFileOf: database), in: now, upTo: latest)) == false ? .copy : .changed
    }
    if try acceptCheckpoint(now, upTo: latest) { return .current }
    return logFiles.salts() == logSalts ? .copyBesideOldLog : .copy
  }

  /// Notes that the log belongs to the file as it was last seen.
  func noteLog() { logSalts = logFiles.salts() }

  /// The same after a read, which need not look unless there has been a write.
  func noteLog(at state: Store.State) {
    guard Progress(state) != progressAtSalts else { return }
    progressAtSalts = Progress(state)
    noteLog()
  }

  /// Notes that the whole log has gone into the file, which took it to `latest`.
  func noteFold(upTo latest: Progress) {
    floor = latest
    guard let now = try? Files.status(of: database.path), now.isOfSameFile(as: file) else { return }
    _ = acceptCheckpoint(now) { latest }
  }

  /// `now` is taken before the contents are read, so that no copy can hide between the two.
  private func acceptCheckpoint(_ now: stat, upTo latest: () throws -> Progress) rethrows -> Bool {
    let found = Progress(inFileOf: database)
    guard try isPossible(found, in: now, upTo: latest) else { return false }
    file = now
    floor = found ?? floor
    return true
  }

  private func isPossible(_ found: Progress?, in now: stat, upTo latest: () throws -> Progress) rethrows -> Bool {
    // One bad page in a file that is otherwise a store is damage, which the log may well repair.
    guard let found else { return floor == nil || (now.st_size >= file.st_size && database.pageInFile(1) != nil) }
    return try floor.map(found.isAtLeast) != false && latest().isAtLeast(found)
  }
}

extension OverwriteDetector.Progress {
  /// The `store` table is made first, and its one row fits in its root.
  private static let page = 2

  init(_ state: Store.State) { self.init(generation: state.generation.number, lastChange: state.lastChange) }

  /// As the database file has it, whatever the log or SQLite's cache may say.
  fileprivate init?(inFileOf database: Database) {
    // A read that meets another program's checkpoint may be torn, and the next is not.
    let page = database.pageInFile(Self.page) ?? database.pageInFile(Self.page)
    var row: [SQLValue] = []
    PageFile(only: page, at: Self.page).forEachRecord { row = $0.values }
    guard row.count >= 4, case .integer(let generation) = row[2], case .integer(let lastChange) = row[3] else {
      return nil
    }
    self.init(generation: generation, lastChange: lastChange)
  }
}
