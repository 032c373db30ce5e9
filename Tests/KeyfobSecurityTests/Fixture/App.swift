import KeyfobClient
import KeyfobSecurity
import Synchronization
import Testing

/// Makes Apple's four calls as one app.
struct App: Sendable {
  enum Call: CaseIterable {
    case add, copy, update, delete
  }

  let session: Session

  func run<Value>(_ body: () throws -> Value) rethrows -> Value {
    try Session.$scoped.withValue(session, operation: body)
  }

  func add(_ item: Fields) -> OSStatus { status(of: .add, item as CFDictionary) }
  func find(_ query: Fields) -> OSStatus { status(of: .copy, query as CFDictionary) }
  func delete(_ query: Fields) -> OSStatus { status(of: .delete, query as CFDictionary) }

  func update(_ query: Fields, _ changes: Fields) -> OSStatus {
    run { SecItemUpdate(query as CFDictionary, changes as CFDictionary) }
  }

  /// An update made this way changes no attribute.
  func status(of call: Call, _ dictionary: CFDictionary) -> OSStatus {
    run {
      switch call {
      case .add: SecItemAdd(dictionary, nil)
      case .copy: SecItemCopyMatching(dictionary, nil)
      case .update: SecItemUpdate(dictionary, NSDictionary())
      case .delete: SecItemDelete(dictionary)
      }
    }
  }

  /// The distinct statuses that the four calls give for one dictionary. It ends with a delete.
  func statusesOfEveryCall(_ fields: Fields) -> Set<OSStatus> {
    Set(Call.allCases.map { status(of: $0, fields as CFDictionary) })
  }

  /// Adds an item, which must succeed, and returns the result.
  @discardableResult
  func store(_ item: Fields, sourceLocation: SourceLocation = #_sourceLocation) throws -> CFTypeRef? {
    var result: CFTypeRef?
    let status = run { SecItemAdd(item as CFDictionary, &result) }
    try #require(status == errSecSuccess, sourceLocation: sourceLocation)
    return result
  }

  /// Makes a search, which must succeed, and returns the result.
  func copy(_ query: Fields, sourceLocation: SourceLocation = #_sourceLocation) throws -> CFTypeRef? {
    var result: CFTypeRef?
    let status = run { SecItemCopyMatching(query as CFDictionary, &result) }
    try #require(status == errSecSuccess, sourceLocation: sourceLocation)
    return result
  }

  func secret(_ query: Fields) throws -> Data? { try copy(query + [kSecReturnData: true]) as? Data }

  func attributes(_ query: Fields) throws -> [String: Any] {
    try dictionary(copy(query + [kSecReturnAttributes: true]))
  }

  func reference(_ query: Fields) throws -> Data {
    let reference = try copy(query + [kSecReturnPersistentRef: true]) as? Data
    return try #require(reference)
  }

  /// The attributes and value of every match.
  func list(_ query: Fields) throws -> [[String: Any]] {
    let everything: Fields = [kSecMatchLimit: kSecMatchLimitAll, kSecReturnAttributes: true, kSecReturnData: true]
    let items = try copy(query + everything) as? [[String: Any]]
    return try #require(items)
  }

  /// The accounts of every match, sorted.
  func accounts(_ query: Fields) throws -> [String] { try list(query).compactMap { $0["acct"] as? String }.sorted() }

  /// The sentence that explains the one call in `body`, which must fail with `status`.
  func explanation(
    of status: OSStatus, sourceLocation: SourceLocation = #_sourceLocation, _ body: (App) -> OSStatus
  ) -> String {
    let heard = Mutex<[String]>([])
    var listening = session
    listening.listener = { _, failure in heard.withLock { $0.append(failure.explanation) } }
    let found = body(App(session: listening))
    let sentences = heard.withLock { $0 }
    #expect(found == status, sourceLocation: sourceLocation)
    #expect(sentences.count == 1, sourceLocation: sourceLocation)
    return sentences.joined()
  }
}
