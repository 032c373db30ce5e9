import KeyfobEngine
import KeyfobIdentity
import KeyfobModel
import KeyfobSystem

/// Somewhere that an engine runs, and the way to it.
package protocol KeychainHost: AnyObject, Sendable {
  func send(_ request: Request, as claim: AppClaim) -> Reply

  /// Whether a read would now wait for nothing but the disk: no other process, no writer and no person.
  var readsWithoutWaiting: Bool { get }
}

extension KeychainHost {
  package var readsWithoutWaiting: Bool { false }
}

/// A host that apps share, and so must coordinate through.
package protocol SharedKeychainHost: KeychainHost {
  /// Takes the lock with this number, among all the programs that use the keychain. Nil if it is held.
  func tryLock(_ name: Int64) throws -> ItemLock?

  /// Signals after each write, lock, unlock or freed item lock, by whatever program. It may signal at other times too.
  func changes() throws -> Broadcast
}

extension Caller {
  /// How a host of the user's own keychain sees a program: the command line is the user, and any other is an app.
  package convenience init(_ program: RunningProgram, claiming claim: AppClaim, process: Int32? = nil) {
    self.init(claim, authority: program.identity == .commandLine ? .user : .app(program.identity), process: process)
  }
}
