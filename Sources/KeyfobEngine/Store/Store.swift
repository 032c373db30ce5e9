import Glibc
import KeyfobModel

/// An open store: its transactions, its version and the state that is not items.
final class Store {
  /// The one row that every transaction reads first.
  struct State {
    let format: Int
    let oldestEngine: Int
    /// Rises whenever the keybag changes.
    let generation: Int64
    /// Whether the log may still hold keys under wrappings that have been replaced.
    let isScrubPending: Bool
  }

  /// SQLite ends a transaction that meets a bad page, so one that can do without the page has to start again.
  private struct KeybagCopyLost: Error {}

  let database: Database
  private let migrations: Migrations
  private let writeLockPath: String?
  private var writeLock: FileLock?
  private var keybagTables: [String] = ["keybag_1", "keybag_2"]
  private var logFile: ino_t?

  /// A new store that lasts as long as this object.
  init(inMemoryWith keybag: [UInt8]) throws {
    database = try Database(path: nil)
    migrations = .current
    writeLockPath = nil
    try Self.initialize(database) { keybag }
  }

  /// Opens the store in `folder`. If there has never been one, creates it around the keybag that `makeKeybag` returns.
  init(in folder: KeychainFolder, migrations: Migrations = .current, makeKeybag: () throws -> [UInt8]) throws {
    if try Files.status(of: folder.databasePath) == nil { try Self.create(in: folder, makeKeybag: makeKeybag) }
    // SQLite would take an empty file for a new database, and delete its log.
    guard try Files.status(of: folder.databasePath)?.st_size != 0 else {
      throw Failure.damagedStore(folder.databasePath, "the file is empty")
    }
    database = try Database(path: folder.databasePath)
    self.migrations = migrations
    writeLockPath = folder.writeLockPath
    database.keepLogFiles()
    try database.execute(
      """
      PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY;
      PRAGMA journal_size_limit = 8388608;
      """)
    if try transaction(writing: false, \.format) < migrations.version {
      try transaction(writing: true) { try migrations.apply(to: database, after: $0.format) }
    }
    logFile = try Files.status(of: database.path + "-wal")?.st_ino
  }

  /// Runs `body` in one transaction, having checked that no newer engine has taken the store over meanwhile.
  func transaction<Result>(writing: Bool, _ body: (State) throws -> Result) throws -> Result {
    do {
      guard writing else { return try database.transaction(writing: false) { try body(state()) } }
      return try holdingWriteLock { try database.transaction(writing: true) { try body(state()) } }
    } catch is KeybagCopyLost {
      return try transaction(writing: writing, body)
    }
  }

  /// Throws if another database has taken this one's place beside its log, which SQLite would replay into it.
  func checkReplacement() throws {
    guard try Files.status(of: database.path) != nil, let log = try Files.status(of: database.path + "-wal"),
      log.st_ino == logFile, log.st_size > 0
    else { return }
    throw Failure(
      .damaged,
      "\(database.path.quoted) was replaced while in use, and its log belongs to the old file; put that file back, "
        + "or replace the whole folder")
  }

  /// Takes the next store-wide change number.
  func nextChange() throws -> Int64 {
    try database.run("UPDATE store SET last_change = last_change + 1 WHERE last_change < 0x7FFFFFFFFFFFFFFF")
    return try database.first("SELECT last_change FROM store") { $0.integer(0) } ?? 0
  }

  /// Both copies of the keybag, less any whose page is damaged.
  func keybagCopies() throws -> [[UInt8]] {
    try keybagTables.compactMap { table in
      do {
        return try database.first("SELECT keybag FROM \(table)") { $0.bytes(0) }
      } catch let failure as Failure where failure.status == .damaged {
        keybagTables.removeAll { $0 == table }
        throw KeybagCopyLost()
      }
    }
  }

  private func state() throws -> State {
    let state = try database.first("SELECT format, oldest_engine, generation, scrub_pending FROM store") {
      State(
        format: Int($0.integer(0)), oldestEngine: Int($0.integer(1)), generation: $0.integer(2),
        isScrubPending: $0.integer(3) != 0)
    }
    guard let state, state.format >= 1 else { throw Failure.damagedStore(database.path, "it has no version") }
    guard state.oldestEngine <= migrations.version else {
      throw Failure(
        .wrongVersion,
        "the keychain needs format \(state.oldestEngine) and this program knows only format \(migrations.version), "
          + "so it was left untouched; rebuild the program with a newer Keyfob")
    }
    return state
  }

  /// SQLite's own lock is released before the checkpoint that follows a commit. This one is not, so one process's
  /// checkpoint never overlaps another's write.
  private func holdingWriteLock<Result>(_ body: () throws -> Result) throws -> Result {
    guard let writeLockPath else { return try body() }
    let lock = try writeLock ?? FileLock(path: writeLockPath)
    writeLock = lock
    guard try lock.acquire(with: Patience()) else { throw Failure.busy }
    defer { lock.release() }
    return try body()
  }

  /// Builds the store under another name and renames it, so that one which exists is always complete.
  private static func create(in folder: KeychainFolder, makeKeybag: () throws -> [UInt8]) throws {
    try folder.prepare()
    let lock = try FileLock(path: folder.writeLockPath)
    guard try lock.acquire(with: Patience()) else { throw Failure.busy }
    defer { lock.release() }

    let path = folder.databasePath
    var link = stat()
    guard lstat(path, &link) != 0 else { return }
    guard try Files.status(of: path + "-wal")?.st_size ?? 0 == 0 else {
      throw Failure.damagedStore(path, "it is missing, but its log is still there")
    }

    let draft = path + ".new"
    func removeDraft() { for suffix in ["", "-journal", "-wal", "-shm"] { unlink(draft + suffix) } }
    removeDraft()
    defer { removeDraft() }
    _ = try FileDescriptor(opening: draft, flags: O_WRONLY | O_CREAT | O_EXCL)
    do {
      let database = try Database(path: draft)
      try database.reserveChecksumBytes()
      try database.execute("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
      try initialize(database, makeKeybag: makeKeybag)
      try database.execute("PRAGMA journal_mode = WAL")
    }
    try Files.synchronize(draft)
    guard rename(draft, path) == 0 else { throw SystemError(errno, "create", path) }
    try Files.synchronize(folder.path)
  }

  private static func initialize(_ database: Database, makeKeybag: () throws -> [UInt8]) throws {
    // The tables come first, so that a disk with no room for them is not left with a stray device secret.
    try database.transaction(writing: true) { try Migrations.current.apply(to: database, after: 0) }
    let keybag = try makeKeybag()
    try database.transaction(writing: true) {
      try database.run("INSERT INTO keybag_1 VALUES(?)", [.blob(keybag)])
      try database.run("INSERT INTO keybag_2 VALUES(?)", [.blob(keybag)])
    }
  }
}
