/// One call to a keychain. It runs as one transaction: all of it happens, or none.
package struct Request: Equatable, Sendable {
  package var operation: Operation
  package var authentication: AuthenticationOptions
  /// Whether a search that finds nothing should go on to look for what the caller may have meant.
  package var wantsDiagnosis = false

  package init(_ operation: Operation, authentication: AuthenticationOptions = AuthenticationOptions()) {
    self.operation = operation
    self.authentication = authentication
  }
}

package indirect enum Operation: Equatable, Sendable {
  /// Answers with the new item, without its secret.
  case add(ItemClass, ItemValues)
  /// A nil limit returns every match.
  case copy(Query, limit: Int?, includingSecrets: Bool)
  case update(Query, ItemValues)
  /// Updates the matches. If there are none, adds an item made of the query's terms and the values.
  case put(Query, ItemValues)
  case delete(Query)
  /// Describes every match, in whatever condition. It opens no secret, and neither prompts nor fails when locked.
  case inventory(Query)
  case status

  /// Without `prompting`, it only says whether the challenge could be met.
  case evaluate(Challenge, prompting: Bool)
  /// Ends the request's context, and any prompt that is waiting in it.
  case invalidateContext

  case lock
  case unlock(SecretBytes)
  /// Nil stands for no passcode.
  case changePasscode(from: SecretBytes?, to: SecretBytes?)

  /// Whether it can change the keychain.
  package var isWrite: Bool {
    switch self {
    case .add, .update, .put, .delete, .changePasscode: true
    case .copy, .inventory, .status, .evaluate, .invalidateContext, .lock, .unlock: false
    }
  }
}
