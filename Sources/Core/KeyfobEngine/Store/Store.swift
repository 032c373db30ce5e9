import Glibc
import KeyfobModel
import KeyfobSystem

/// An open store: its transactions, its version and the state that is not items.
final class Store {
  /// The one row that every transaction reads first.
  struct State {
    let format: Int
    let oldestEngine: Int
    let generation: Generation
    /// Whether the log may still hold keys under wrappings that have been replaced.
    let isScrubPending: Bool
    /// Rises with every change to an item.
    let lastChange: Int64
  }

  /// While this stays the same, so do the keybag and the owners.
  struct Generation: Equatable {
    /// Tells one opening of a store from the next, which may be of another file.
    fileprivate let opening: Int
    let number: Int64
  }

  /// The files that a writer has open, which its readers must open too. As a structure, every read would copy it.
  final class Origin {
    fileprivate let path: String
    fileprivate let file: stat
    fileprivate let logFiles: LogFiles
    fileprivate let opening: Int

    fileprivate init(path: String, file: stat, logFiles: LogFiles, opening: Int) {
      self.path = path
      self.file = file
      self.logFiles = logFiles
      self.opening = opening
    }
  }

  /// SQLite ends a transaction that meets a bad page, so one that can do without the page has to start again.
  private struct KeybagCopyLost: Error {}

  /// Nothing was written, and what the log held is safe. The store must be opened again.
  struct MustReopen: Error {}

  static let keybagTables: [String] = ["keybag_1", "keybag_2"]

  let database: Database
  var salvage = Salvage()
  /// The groups into which this transaction has put an item.
  var writtenGroups: [AccessGroup] = []
  /// Set while a change that can be undone is being made.
  var recorder: ChangeRecorder?
  /// Sync's waiting changes, as this connection last read them.
  var knownArrivals: (lastChange: Int64, all: [Arrival])?
  private let migrations: Migrations
  private let writeLockPath: String?
  private var writeLock: FileLock?
  private var soundKeybagTables = keybagTables
  private let logFiles: LogFiles?
  private var opening = Int.random(in: 0...Int.max)
  /// Nil unless this is the writer of a store in a folder.
  private(set) var origin: Origin?
  private var detector: OverwriteDetector?

  /// A new store in an empty database that nothing else uses.
  init(new database: Database, makeKeybag: () throws -> [UInt8]) throws {
    self.database = database
    migrations = .current
    writeLockPath = nil
    logFiles = nil
    try Self.initialize(database, makeKeybag: makeKeybag)
  }

  /// Opens the store in `folder`. If there has never been one, creates it around the keybag that `makeKeybag` returns.
  init(in folder: KeychainFolder, migrations: Migrations = .current, makeKeybag: () throws -> [UInt8]) throws {
    if try Files.status(of: folder.databasePath) == nil { try Self.create(in: folder, makeKeybag: makeKeybag) }
    guard let file = try Files.status(of: folder.databasePath) else {
      throw Failure(
        .inputOutput,
        "\(folder.databasePath.quoted) is a link to a file that is not there; put that file back, or mount its disk")
    }
    // SQLite would take an empty file for a new database, and delete its log.
    guard file.st_size != 0 else { throw Failure.damagedStore(folder.databasePath, "the file is empty") }
    try folder.makePrivate()
    let unopened = try Files.status(of: folder.databasePath) ?? file
    let logFiles = try LogFiles(in: folder)
    self.logFiles = logFiles
    origin = Origin(path: folder.databasePath, file: file, logFiles: logFiles, opening: opening)
    database = try Database(path: folder.databasePath)
    self.migrations = migrations
    writeLockPath = folder.writeLockPath
    detector = OverwriteDetector(of: database, file: unopened, logFiles: logFiles)
    database.keepLogFiles()
    try database.execute(
      """
      PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY;
      PRAGMA journal_size_limit = 8388608;
      """)
    if try transaction(writing: false, \.format) < migrations.version {
      try transaction(writing: true) { try migrations.apply(to: database, after: $0.format) }
    }
  }

  /// A further connection to what a writer has open. Nil if those files are no longer the ones at their paths.
  init?(readerOf origin: Origin) throws {
    database = try Database(path: origin.path)
    migrations = .current
    writeLockPath = nil
    logFiles = nil
    opening = origin.opening
    database.keepLogFiles()
    database.skipCheckpointOnClose()
    guard try Files.status(of: origin.path)?.isOfSameFile(as: origin.file) == true, try origin.logFiles.areInPlace()
    else { return nil }
    try database.execute("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY")
  }

  deinit {
    // Pages from our log must not go under someone else's log, or into a copy.
    if (try? logFiles?.hasContents(ours: false)) == true || !mayCheckpoint { database.skipCheckpointOnClose() }
  }

  /// Runs `body` in one transaction, having checked that no newer engine has taken the store over meanwhile.
  func transaction<Result>(writing: Bool, _ body: (State) throws -> Result) throws -> Result {
    var unreadable: Set<Int64> = []
    while true {
      salvage = Salvage(unreadable: unreadable)
      do {
        guard writing else { return try read(body) }
        writtenGroups = []
        return try holdingWriteLock { try write(body) }
      } catch is KeybagCopyLost {
        continue
      } catch let page as Salvage.BadPage {
        guard !writing else { throw page.failure }
        let found = try ItemTable(store: self).unreadableRows(on: page.route, readingSecrets: page.isReadingSecrets)
        guard !found.isSubset(of: unreadable) else { throw page.failure }
        unreadable.formUnion(found)
      }
    }
  }

  /// Whether the connection still reads the file at its path, and no copy has been written over that.
  ///
  /// - Throws: If opening the store again would replay this one's log into another database.
  func isCurrent() throws -> Bool {
    switch try examineFile() {
    case .current: return true
    case .changed, .copy: return false
    case .copyBesideOldLog: throw Failure.replaced(database.path)
    case .moved:
      try checkReplacement()
      return false
    }
  }

  /// Throws if another database has taken this one's place beside its log, which SQLite would replay into it.
  func checkReplacement() throws {
    guard try Files.status(of: database.path) != nil, try logFiles?.hasContents(ours: true) == true else { return }
    // Programs written for 0.1.0 know a file that was renamed into place by this status.
    throw Failure.replaced(database.path, status: .damaged)
  }

  /// Takes the next store-wide change number.
  func nextChange() throws -> Int64 {
    try database.run("UPDATE store SET last_change = last_change + 1 WHERE last_change < 0x7FFFFFFFFFFFFFFF")
    return try lastChange()
  }

  func lastChange() throws -> Int64 { try database.first("SELECT last_change FROM store") { $0.integer(0) } ?? 0 }

  /// Both copies of the keybag, less any whose page is damaged.
  func keybagCopies() throws -> [[UInt8]] {
    try soundKeybagTables.compactMap { table in
      do {
        return try database.first("SELECT keybag FROM \(table)") { $0.bytes(0) }
      } catch let failure as Failure where failure.status == .damaged {
        soundKeybagTables.removeAll { $0 == table }
        throw KeybagCopyLost()
      }
    }
  }

  /// Stores a new keybag, and notes that the log still holds the old one.
  func replaceKeybag(with keybag: [UInt8]) throws {
    try Self.write(keybag, to: database)
    // The leap is for the witness: an older copy of the store cannot catch up by recording a few more apps.
    try database.run("UPDATE store SET scrub_pending = 1, generation = generation + 1000000")
  }

  /// Makes every engine read the keybag and the owners again.
  func advanceGeneration() throws { try database.run("UPDATE store SET generation = generation + 1") }

  /// Tries to empty the log. A reader can prevent that, and then it stays pending for the next transaction to try.
  func scrub() {
    guard origin != nil || database.path == Database.memoryPath else { return }
    try? holdingWriteLock(waiting: .zero) {
      guard mayCheckpoint, try emptyLog() else { return }
      try database.writeTransaction { try database.run("UPDATE store SET scrub_pending = 0") }
      detector?.noteLog()
    }
  }

  /// Moves the log's pages into the database file, so that a copy of that file is whole. False if a reader or a writer
  /// is in the way, and it is worth trying again. A file that has been overwritten is left as it is.
  func foldLog() throws -> Bool {
    guard try logFiles?.hasContents(ours: true) == true else { return true }
    do {
      return try holdingWriteLock(waiting: .zero) { try !mayCheckpoint || emptyLog() }
    } catch let failure as Failure where failure == .busy {
      return false
    }
  }

  private func examineFile() throws -> OverwriteDetector.Finding { try detector?.examine(latest: progress) ?? .current }

  /// No page of the log may go into a copy, or into a file that could not be examined.
  private var mayCheckpoint: Bool { [.current, .moved, .changed].contains(try? examineFile()) }

  private func progress() throws -> OverwriteDetector.Progress { try withState(OverwriteDetector.Progress.init) }

  /// The caller holds the write lock. False if a reader is in the way.
  private func emptyLog() throws -> Bool {
    let latest = try? progress()
    guard try database.truncateLog() else { return false }
    if let latest { detector?.noteFold(upTo: latest) }
    return true
  }

  private func write<Result>(_ body: (State) throws -> Result) throws -> Result {
    // The file may have been replaced during the wait for the lock.
    guard try isCurrent() else { throw MustReopen() }
    let result = try database.writeTransaction { try body(withState { $0 }) }
    detector?.noteLog()
    // Or during the write. This also notes the commit's own checkpoint, so that no copy from before it will pass.
    switch try? examineFile() {
    case .copy, .copyBesideOldLog: throw Failure.replaced(database.path)
    case .moved: try checkReplacement()
    case .current, .changed, nil: break
    }
    return result
  }

  private func read<Result>(_ body: (State) throws -> Result) throws -> Result {
    try withState { state in
      detector?.noteLog(at: state)
      return try body(state)
    }
  }

  /// The statement stays on its row while `body` runs, which holds a read transaction open with no BEGIN or COMMIT.
  private func withState<Result>(_ body: (State) throws -> Result) throws -> Result {
    let result = try database.first("SELECT format, oldest_engine, generation, scrub_pending, last_change FROM store") {
      let state = State(
        format: Int($0.integer(0)), oldestEngine: Int($0.integer(1)),
        generation: Generation(opening: opening, number: $0.integer(2)),
        isScrubPending: $0.integer(3) != 0, lastChange: $0.integer(4))
      try checkVersion(of: state)
      return try body(state)
    }
    guard let result else { throw Failure.damagedStore(database.path, "it has no version") }
    return result
  }

  private func checkVersion(of state: State) throws {
    guard state.format >= 1 else { throw Failure.damagedStore(database.path, "it has no version") }
    guard state.oldestEngine != KeychainFolder.fence else { throw Failure.fenced }
    guard state.oldestEngine <= migrations.version else {
      throw Failure(
        .wrongVersion,
        "the keychain needs format \(state.oldestEngine) and this program knows only format \(migrations.version), "
          + "so it was left untouched; rebuild the program with a newer Keyfob")
    }
  }

  /// SQLite's own lock is released before the checkpoint that follows a commit. This one is not, so one process's
  /// checkpoint never overlaps another's write.
  private func holdingWriteLock<Result>(waiting limit: Duration = Deadline.standardLimit, _ body: () throws -> Result)
    throws
    -> Result
  {
    guard let writeLockPath else { return try body() }
    let lock = try writeLock ?? FileLock(path: writeLockPath)
    writeLock = lock
    guard try lock.acquire(by: Deadline(after: limit)) else { throw Failure.busy }
    defer { lock.release() }
    guard try logFiles?.areInPlace() != false else {
      if try !database.hasMoved && !rescueLog() { throw lostLog(outcome: "nothing was changed") }
      throw MustReopen()
    }
    let result = try body()
    guard try logFiles?.areInPlace() != false || !database.hasMoved && rescueLog() else {
      throw lostLog(outcome: "the change may not have been kept")
    }
    return result
  }

  /// Moves a deleted log's pages into the database, unless another log has been started over it.
  private func rescueLog() throws -> Bool {
    guard try logFiles?.hasContents(ours: false) != true, mayCheckpoint else { return false }
    let deadline = Deadline()
    // A failure must not close the store, which holds the only copy of those pages.
    while let isDone = try? database.truncateLog() {
      if isDone || !deadline.pause() { return isDone }
    }
    return false
  }

  private func lostLog(outcome: String) -> Failure {
    Failure(
      .notAvailable,
      "the log of \(database.path.quoted) was deleted or replaced while in use, and \(outcome); check that the disk "
        + "has room, and try again or restart this program")
  }
}
