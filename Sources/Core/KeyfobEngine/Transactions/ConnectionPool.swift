import KeyfobModel
import KeyfobSystem
import Synchronization

/// The connections to one store: one that writes, and a few more that read while it is busy.
///
/// Writes are serialized. Reads are isolated: each sees the store as the last commit left it, and waits for no write. A
/// store in memory has the one connection, since SQLite cannot share it.
final class ConnectionPool: @unchecked Sendable {
  enum Use {
    /// It takes the writer if that is free, so a program that makes one call at a time opens one connection.
    case read
    /// A read whose result has to last, such as an item's lock name. Unlike other reads, it makes a store if need be.
    case readOrCreate
    /// It leaves the writer free, as a check or a backup should.
    case longRead
    case write
    /// A write that will be rolled back.
    case trialWrite

    var isWrite: Bool { self == .write || self == .trialWrite }
  }

  /// The keychain has never been written to, and a read does not create it.
  struct NoStoreYet: Error {}

  private static let readerLimit = 16
  private static let idleReaderLimit = 4
  /// A long read sees most pages once, so keeping them would only make its memory grow with the store.
  private static let longReadCacheKibibytes = 256

  private struct Readers {
    /// What the writer has open. While it is nil, no reader is lent.
    var origin: Store.Origin?
    var idle: [Store] = []
    var lentCount = 0
  }

  private let configuration: EngineConfiguration
  /// Guards `writer` and `isRefusing`, for the whole of each use.
  private let writerLock = Mutex(())
  private var writer: Store?
  private var isRefusing = false
  private let witness: WitnessKeeper?
  private let readers = Monitor(Readers())

  init(_ configuration: EngineConfiguration, witness: WitnessKeeper?) {
    self.configuration = configuration
    self.witness = witness
  }

  /// Only the last connection to close folds the log into the database, and that must be the writer.
  deinit { close() }

  var isOpen: Bool { readers.withLock { $0.origin != nil } }

  func withStore<Result: Sendable>(for use: Use, _ body: (Store) throws -> Result) throws -> Result {
    if use == .read || use == .readOrCreate,
      let result = try writerLock.withLockIfAvailable({ _ in try withWriter(for: use, body) })
    {
      return result
    }
    // Only the writer notices a file that has been overwritten. If it is busy, it has just looked.
    if use == .longRead { _ = try writerLock.withLockIfAvailable { _ in _ = try openWriter(mayCreate: false) } }
    if !use.isWrite, let result = try withReader(for: use, body) { return result }
    return try writerLock.withLock { _ in try withWriter(for: use, body) }
  }

  /// False if it is worth trying again later. A fault is left for the next write to report.
  func foldLog() -> Bool { writerLock.withLockIfAvailable { _ in (try? writer?.foldLog()) ?? true } ?? false }

  /// False if a call is under way.
  func closeIfIdle() -> Bool {
    let didClose = writerLock.withLockIfAvailable { _ in
      guard readers.withLock({ $0.lentCount == 0 }) else { return false }
      close()
      witness?.forget()
      return true
    }
    return didClose ?? false
  }

  private func withWriter<Result>(for use: Use, _ body: (Store) throws -> Result) throws -> Result {
    do {
      return try body(openWriter(mayCreate: use == .write || use == .readOrCreate))
    } catch is Store.MustReopen {
      if let writer, writer.database.hasMoved { try writer.checkReplacement() }
      close()
      return try withWriter(for: use, body)
    } catch let failure as Failure where [.readOnly, .inputOutput].contains(failure.status) {
      // A connection that was opened read-only stays so, and the user may put that right while we run.
      close()
      throw failure
    }
  }

  private func openWriter(mayCreate: Bool) throws -> Store {
    // A write to a file that has been deleted, replaced or overwritten would be acknowledged and lost.
    if let writer, try isCurrent(writer) { return writer }
    close()
    if try witness?.hasStore() == false, !mayCreate { throw NoStoreYet() }
    let enclave = try configuration.enclave(.software)
    let opened =
      switch configuration.storage {
      case .memory: try Store(new: Database(path: nil)) { try KeyContext.makeKeybag(in: enclave) }
      case .folder(let folder):
        try Store(in: folder) {
          try witness?.expectNewStore()
          return try KeyContext.makeKeybag(in: enclave)
        }
      }
    try opened.database.limitCache(toKibibytes: configuration.cacheKibibytes.writer)
    writer = opened
    readers.withLock { $0.origin = opened.origin }
    return opened
  }

  /// While the writer refuses the file, no reader is lent, since it would read what the writer will not.
  private func isCurrent(_ writer: Store) throws -> Bool {
    do {
      guard try writer.isCurrent() else { return false }
      if isRefusing { readers.withLock { $0.origin = writer.origin } }
      isRefusing = false
      return true
    } catch {
      isRefusing = true
      stopLending()
      throw error
    }
  }

  private func stopLending() {
    readers.withLock { readers in
      readers.origin = nil
      readers.idle = []
    }
  }

  /// Nil if no reader can be had. Only the writer deals with files that have moved, or explains why they do not open.
  private func withReader<Result>(for use: Use, _ body: (Store) throws -> Result) throws -> Result? {
    var origin: Store.Origin?
    var reader: Store?
    readers.wait { readers in
      guard readers.lentCount < Self.readerLimit else { return false }
      origin = readers.origin
      reader = readers.idle.popLast()
      if origin != nil { readers.lentCount += 1 }
      return true
    }
    guard let origin else { return nil }
    defer {
      readers.withLock { readers in
        if let reader, readers.origin != nil, readers.idle.count < Self.idleReaderLimit { readers.idle.append(reader) }
        reader = nil
        readers.lentCount -= 1
      }
    }
    reader = reader ?? (try? Store(readerOf: origin))
    if reader?.database.hasMoved == true { reader = nil }
    let cacheLimit = use == .longRead ? Self.longReadCacheKibibytes : configuration.cacheKibibytes.reader
    if (try? reader?.database.limitCache(toKibibytes: cacheLimit)) == nil { reader = nil }
    return try reader.map(body)
  }

  /// The readers close first. SQLite shares a log's index within a process, so one that stayed open would hand a
  /// deleted index to the next writer.
  private func close() {
    guard case .folder = configuration.storage else { return }
    stopLending()
    readers.wait { $0.lentCount == 0 }
    writer = nil
  }
}
