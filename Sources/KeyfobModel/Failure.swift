/// A status and one sentence on why.
///
/// The sentence never holds a secret, the value of a sealed attribute, or anything about another app's items.
package struct Failure: Error, Equatable, Sendable, CustomStringConvertible {
  package let status: Status
  /// Starts in lower case and has no final full stop, so that it can follow a prefix.
  package let explanation: String

  package init(_ status: Status, _ explanation: String) {
    self.status = status
    self.explanation = explanation
  }

  /// Passes a `Failure` through. Anything else is a bug in Keyfob, and only its type is safe to show.
  package init(_ error: any Error) {
    self = error as? Failure ?? Failure(.internalError, "Keyfob met an unexpected \(type(of: error)); please report it")
  }

  package var description: String { "\(explanation) (\(status.rawValue))" }
}
