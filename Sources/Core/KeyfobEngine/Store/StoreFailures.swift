internal import CKeyfobSQLite
import Glibc
import KeyfobModel
import KeyfobSystem

extension Failure {
  /// Sorts SQLite's errors by what the user can do about them. None of them ever means "not found".
  init(sqliteCode code: Int32, systemCode: Int32, path: String) {
    switch code & 0xFF {
    case _ where code == KEYFOB_SQLITE_BAD_PAGE: self = .damagedStore(path, "a page fails its checksum")
    // The SQL is ours and is tested, so a plain error means that the tables are not as we left them.
    case SQLITE_CORRUPT, SQLITE_NOTADB, SQLITE_ERROR, SQLITE_CONSTRAINT, SQLITE_MISMATCH:
      self = .damagedStore(path, "its tables cannot be read")
    case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL: self = .busy
    case SQLITE_NOMEM: self = Failure(.outOfMemory, "there is not enough memory; nothing was changed")
    case SQLITE_FULL: self = SystemError(ENOSPC, "write to", path).failure
    case SQLITE_READONLY, SQLITE_PERM: self = SystemError(EACCES, "write to", Self.forbiddenFile(of: path)).failure
    case SQLITE_CANTOPEN where Files.parent(of: Files.resolved(path) ?? path).utf8.count > KeychainFolder.longestPath:
      self = KeychainFolder.tooLong(Files.parent(of: Files.resolved(path) ?? path))
    case _ where systemCode == EACCES || (code & 0xFF == SQLITE_CANTOPEN && Self.forbiddenFile(of: path) != path):
      self = SystemError(EACCES, "use", Self.forbiddenFile(of: path)).failure
    // SQLite tries again read-only when it may not create a log file, and then reports that the file is missing.
    case SQLITE_CANTOPEN where systemCode == ENOENT || systemCode == 0:
      let folder = Files.parent(of: path)
      let error =
        access(folder, W_OK) != 0
        ? SystemError(errno, "write to", folder)
        : Files.isDiskFull(at: folder) ? SystemError(ENOSPC, "write to", folder) : SystemError(ENOENT, "open", path)
      self = error.failure
    default: self = SystemError(systemCode == 0 ? EIO : systemCode, "use", path).failure
    }
  }

  /// SQLite names the database, whichever of its three files it may not use.
  private static func forbiddenFile(of database: String) -> String {
    [database, database + "-wal", database + "-shm"].first { access($0, R_OK | W_OK) != 0 && errno == EACCES }
      ?? database
  }

  static let busy = Failure(
    .notAvailable, "another process has kept the keychain busy for 30 seconds; end it or let it finish, and try again")

  static func replaced(_ path: String, status: Status = .notAvailable) -> Failure {
    Failure(
      status,
      "\(path.quoted) was replaced while in use, and its log belongs to the old file; before you stop any program, put "
        + "the old file back or, to keep the new one, delete the -wal and -shm files beside it")
  }

  static func damagedStore(_ path: String, _ symptom: String) -> Failure {
    Failure(
      .damaged,
      "\(path.quoted) is damaged (\(symptom)) and was left as it is; run `keyfob check --salvage`, or restore a backup")
  }
}
