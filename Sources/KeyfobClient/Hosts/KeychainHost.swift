import KeyfobModel

/// Somewhere that an engine runs, and the way to it.
package protocol KeychainHost: AnyObject, Sendable {
  func send(_ request: Request, as claim: AppClaim) -> Reply
}
