/// One call to a keychain. It runs as one transaction: all of it happens, or none.
package struct Request: Equatable, Sendable {
  package var operation: Operation
  /// Whether a search that finds nothing should go on to look for what the caller may have meant.
  package var wantsDiagnosis = false

  package init(_ operation: Operation) { self.operation = operation }
}

package enum Operation: Equatable, Sendable {
  /// Answers with the new item, without its secret.
  case add(ItemClass, ItemValues)
  /// A nil limit returns every match.
  case copy(Query, limit: Int?, includingSecrets: Bool)
  case update(Query, ItemValues)
  /// Updates the matches. If there are none, adds an item made of the query's terms and the values.
  case put(Query, ItemValues)
  case delete(Query)
  case status

  /// Whether it can change the keychain.
  package var isWrite: Bool {
    switch self {
    case .add, .update, .put, .delete: true
    case .copy, .status: false
    }
  }
}
