internal import CKeyfobSQLite
import Glibc
import KeyfobModel
import KeyfobSystem

/// One connection to SQLite, for one thread at a time.
final class Database {
  static let memoryPath = ":memory:"

  let path: String
  private let handle: OpaquePointer
  /// There are a few dozen at most, and comparing their lengths is quicker than hashing one's text.
  private var statements: [(sql: String, length: Int, statement: Statement)] = []
  private var deadline = Deadline()
  private var busyLimit = Deadline.standardLimit
  private var cacheKibibytes: Int?

  /// Opens an existing file, or an empty database in memory if `path` is nil.
  init(path: String?) throws {
    self.path = path ?? Self.memoryPath
    var handle: OpaquePointer?
    let result = sqlite3_open_v2(self.path, &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, keyfob_checksum_vfs())
    guard result == SQLITE_OK, let handle else {
      defer { sqlite3_close(handle) }
      throw Failure(sqliteCode: result, systemCode: sqlite3_system_errno(handle), path: self.path)
    }
    self.handle = handle
    sqlite3_extended_result_codes(handle, 1)
    sqlite3_busy_handler(
      handle,
      { context, attempt in
        guard let context else { return 0 }
        let database = Unmanaged<Database>.fromOpaque(context).takeUnretainedValue()
        if attempt == 0 { database.deadline = Deadline(after: database.busyLimit) }
        return database.deadline.pause() ? 1 : 0
      }, Unmanaged.passUnretained(self).toOpaque())
  }

  deinit {
    sqlite3_busy_handler(handle, nil, nil)
    for entry in statements { sqlite3_finalize(entry.statement.handle) }
    sqlite3_close(handle)
  }

  /// Leaves room for the checksum in each page. Only a database with nothing in it can do this.
  func reserveChecksumBytes() throws {
    try execute("PRAGMA page_size = \(KEYFOB_PAGE_SIZE)")
    _ = control(SQLITE_FCNTL_RESERVE_BYTES, Int32(KEYFOB_CHECKSUM_SIZE))
  }

  /// Empties the log on closing instead of deleting it, so that a full or read-only disk can still be read.
  func keepLogFiles() { _ = control(SQLITE_FCNTL_PERSIST_WAL, 1) }

  func limitCache(toKibibytes limit: Int) throws {
    guard limit != cacheKibibytes else { return }
    try execute("PRAGMA cache_size = -\(limit)")
    cacheKibibytes = limit
  }

  func skipCheckpointOnClose() { keyfob_skip_checkpoint_on_close(handle) }

  /// Whether the file has been deleted or replaced since it was opened.
  var hasMoved: Bool { control(SQLITE_FCNTL_HAS_MOVED, 0) != 0 }

  /// A page as the database file has it, whatever the log says. Nil if it is missing or damaged.
  func pageInFile(_ number: Int) -> [UInt8]? {
    var page = [UInt8](repeating: 0, count: Int(KEYFOB_PAGE_SIZE))
    return keyfob_read_page_in_file(handle, UInt32(clamping: number), &page) ? page : nil
  }

  /// Moves the whole log into the database and empties it. False, at once, if a reader is in the way.
  func truncateLog() throws -> Bool {
    busyLimit = .zero
    defer { busyLimit = Deadline.standardLimit }
    return try first("PRAGMA wal_checkpoint(TRUNCATE)") { $0.integer(0) } == 0
  }

  var lastInsertedRow: Int64 { sqlite3_last_insert_rowid(handle) }

  /// Runs statements that take no parameters and are not worth keeping.
  func execute(_ script: String) throws { try check(sqlite3_exec(handle, script, nil, nil, nil)) }

  func run(_ sql: String, _ arguments: [SQLValue] = []) throws { try scan(sql, arguments) { _ in true } }

  /// Shows `visit` each row until it returns false. It must not run the same `sql` itself.
  func scan(_ sql: String, _ arguments: [SQLValue] = [], _ visit: (Statement) throws -> Bool) throws {
    let statement = try prepared(sql)
    defer {
      sqlite3_reset(statement.handle)
      if !arguments.isEmpty { sqlite3_clear_bindings(statement.handle) }
    }
    for (index, argument) in arguments.enumerated() { try check(statement.bind(argument, at: Int32(index + 1))) }
    while true {
      let result = sqlite3_step(statement.handle)
      guard result == SQLITE_ROW else { return result == SQLITE_DONE ? () : try check(result) }
      guard try visit(statement) else { return }
    }
  }

  func first<Value>(_ sql: String, _ arguments: [SQLValue] = [], _ read: (Statement) throws -> Value) throws -> Value? {
    var value: Value?
    try scan(sql, arguments) {
      value = try read($0)
      return false
    }
    return value
  }

  func all<Value>(_ sql: String, _ arguments: [SQLValue] = [], _ read: (Statement) throws -> Value) throws -> [Value] {
    var values: [Value] = []
    try scan(sql, arguments) {
      values.append(try read($0))
      return true
    }
    return values
  }

  /// Commits if `body` returns, and rolls back if it or the commit throws.
  func writeTransaction<Result>(_ body: () throws -> Result) throws -> Result {
    try run("BEGIN IMMEDIATE")
    do {
      let result = try body()
      try run("COMMIT")
      return result
    } catch {
      // After some errors SQLite has rolled back already.
      if sqlite3_get_autocommit(handle) == 0 { try? run("ROLLBACK") }
      throw error
    }
  }

  private func prepared(_ sql: String) throws -> Statement {
    let length = sql.utf8.count
    if let index = statements.firstIndex(where: { $0.length == length && $0.sql == sql }) {
      return statements[index].statement
    }
    var prepared: OpaquePointer?
    try check(sqlite3_prepare_v3(handle, sql, -1, UInt32(SQLITE_PREPARE_PERSISTENT), &prepared, nil))
    guard let prepared else { throw Failure(.internalError, "a statement was empty; please report it") }
    statements.append((sql, length, Statement(handle: prepared)))
    return Statement(handle: prepared)
  }

  private func control(_ operation: Int32, _ value: Int32) -> Int32 {
    var value = value
    sqlite3_file_control(handle, nil, operation, &value)
    return value
  }

  private func check(_ result: Int32) throws {
    guard result != SQLITE_OK else { return }
    throw Failure(sqliteCode: result, systemCode: sqlite3_system_errno(handle), path: path)
  }
}
