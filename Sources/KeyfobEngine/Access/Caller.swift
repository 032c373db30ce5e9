import KeyfobModel

/// Who a request is from.
package struct Caller: Sendable {
  package let claim: AppClaim
  /// Nil if the host vouches for the claim, as a phone does for a signed app. Ownership is then not checked.
  package let identity: AppIdentity?
  package let process: Int32?

  package init(_ claim: AppClaim, identity: AppIdentity?, process: Int32? = nil) {
    self.claim = claim
    self.identity = identity
    self.process = process
  }

  /// Throws unless this caller may ask for `operation` at all.
  package func checkMayAsk(for operation: Operation) throws {
    guard operation.isAdministrative, !isAdministrator else { return }
    throw Failure(.missingEntitlement, "only the keyfob command manages the keychain, and this program is not named so")
  }

  var isAdministrator: Bool { identity == nil || identity == .commandLine }
}
