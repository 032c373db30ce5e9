import KeyfobModel

/// Somewhere that an engine runs, and the way to it.
package protocol KeychainHost: AnyObject, Sendable {
  func send(_ request: Request, as claim: AppClaim) -> Reply

  /// Takes the lock with this number, among all the programs that use the keychain. Nil if it is held.
  func tryLock(_ name: Int64) throws -> ItemLock?
}
