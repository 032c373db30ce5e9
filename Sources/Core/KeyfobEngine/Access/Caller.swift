import KeyfobModel

/// Who a request is from. The host of an engine decides this, and the engine believes it.
///
/// It is a class because each request hands it on several times.
package final class Caller: Sendable {
  package enum Authority: Equatable, Sendable {
    /// A program that the host has identified. It gets the groups that it claims only if it owns them.
    case app(AppIdentity)
    /// An app whose claim the host vouches for, as a phone does for a signed app. Ownership is not checked.
    case hostedApp
    /// The user, through the command line. They manage the keychain, and need the passcode for other apps' items.
    case user
    /// The host itself, which may do anything that the keys in memory allow.
    case host
  }

  /// The host, with every group.
  package static let host = Caller(.system, authority: .host)

  package let claim: AppClaim
  package let authority: Authority
  /// The process whose display or terminal is the place for a prompt.
  package let process: Int32?

  package init(_ claim: AppClaim, authority: Authority, process: Int32? = nil) {
    self.claim = claim
    self.authority = authority
    self.process = process
  }

  /// What prompts, proofs and logs know the caller by. Nil if the host speaks for it.
  package var identity: AppIdentity? {
    switch authority {
    case .app(let identity): identity
    case .user: .commandLine
    case .hostedApp, .host: nil
    }
  }

  var isAdministrator: Bool { authority == .user || authority == .host }

  /// Throws unless this caller may ask for `operation` at all.
  package func checkMayAsk(for operation: Operation) throws {
    guard !isAdministrator, operation.traits.isAdministrative else { return }
    throw Failure(
      .missingEntitlement,
      "only the keyfob command manages the keychain, and this program is another, or is in a sandbox; run keyfob outside it"
    )
  }
}
