import Foundation
import KeyfobClient
import KeyfobModel

/// The first dictionary of a `SecItem` call, sorted into its parts and checked against what that call allows.
struct ItemDictionary {
  enum Call {
    case add, copy, update, delete
  }

  private static let maximumKeyCount = 128

  private let call: Call
  let itemClass: ItemClass
  private var given = ItemAttributes()
  private var persistentReference: PersistentReference?
  private var host: String?
  private var authentication = AuthenticationKeys()
  private(set) var shape: ResultShape = []
  /// Nil for all.
  private(set) var limit: Int? = 1

  init(_ dictionary: NSDictionary, for call: Call) throws {
    let entries = try DictionaryEntry.all(in: dictionary)
    self.call = call
    persistentReference = try entries.first { $0.key == Key.persistentReference }.map(PersistentReference.init)
    itemClass = try Self.itemClass(in: entries, impliedName: persistentReference?.className)
    guard itemClass.schema.fieldCount + entries.count(where: { !$0.isAttribute }) <= Self.maximumKeyCount else {
      throw Failure.tooManyKeys
    }
    for entry in entries where entry.isAttribute { try given.take(entry, of: itemClass) }
    for entry in entries where !entry.isAttribute { try take(entry) }
  }

  func newItemValues() throws -> ItemValues {
    guard persistentReference == nil else {
      throw Failure(.badParameter, "a new item cannot be given a persistent reference; remove kSecValuePersistentRef")
    }
    return given.values
  }

  func query() throws -> Query {
    guard call != .copy || persistentReference == nil || !given.hasSearchTerms else {
      throw Failure(.badParameter, "a search by persistent reference takes no attributes; remove them")
    }
    var query = Query(itemClass, given.attributes)
    query.group = given.group
    query.protection = given.protection
    query.revision = given.revision
    query.id = persistentReference?.id
    query.hostOrParentDomain = host
    let matchesBothKinds = given.acceptsAnySynchronizability || persistentReference != nil
    query.isSynchronizable = given.isSynchronizable ?? (matchesBothKinds ? nil : false)
    return query
  }

  func perform(_ operation: KeyfobModel.Operation) throws -> Outcome {
    try authentication.perform(operation)
  }

  private static func itemClass(in entries: [DictionaryEntry], impliedName: String?) throws -> ItemClass {
    let entry = entries.first { $0.key == Key.itemClass }
    guard let name = entry == nil ? impliedName : entry?.text else {
      throw Failure(.badParameter, "the dictionary names no class; add kSecClass with one of the kSecClass… constants")
    }
    guard ItemClass.appleNames.contains(name) else {
      throw Failure(.noSuchClass, "kSecClass is not one of the five kSecClass… constants; use one of those")
    }
    guard name == impliedName ?? name else {
      throw Failure(.noSuchClass, "the persistent reference is to an item of another class; remove kSecClass")
    }
    guard let itemClass = ItemClass(rawValue: name) else {
      throw Failure(.unimplemented, "Keyfob stores generic and internet passwords, and not keys or certificates")
    }
    return itemClass
  }

  /// Apple sorts keys by their length and first letter, which decides what an unknown one does.
  private mutating func take(_ entry: DictionaryEntry) throws {
    switch entry.key {
    case Key.itemClass, Key.persistentReference, Key.itemList: break
    case Key.data: try given.takeValue(entry)
    case Key.reference: throw Key.unusableReference
    case Key.returnData: try takeReturn(entry, .data)
    case Key.returnAttributes: try takeReturn(entry, .attributes)
    case Key.returnReference: try takeReturn(entry, .reference)
    case Key.returnPersistentReference: try takeReturn(entry, .persistentReference)
    case Key.authenticationUI, Key.prompt, Key.noAuthenticationUI, Key.authenticationContext:
      try authentication.take(entry, canSkip: call == .copy)
    case let key where key.utf8.count > 1 && key.utf8.first == UInt8(ascii: "m"): try takeMatch(entry)
    case let key where key.utf8.count > 1 && key.utf8.first == UInt8(ascii: "f"): break
    default:
      throw Failure(
        .badParameter,
        "\(entry.key.quoted) is not a keychain key; keep data of your own in kSecAttrGeneric or the value")
    }
  }

  private mutating func takeReturn(_ entry: DictionaryEntry, _ part: ResultShape) throws {
    guard let isWanted = entry.boolean else { throw entry.wrongType("a kSecReturn… key", takes: "true or false") }
    guard isWanted else { return }
    guard call != .update else {
      throw Failure(.badParameter, "SecItemUpdate returns nothing; remove the kSecReturn… keys from its query")
    }
    shape.insert(part)
  }

  private mutating func takeMatch(_ entry: DictionaryEntry) throws {
    // iOS refuses this too. But KeychainAccess's `removeAll` sends exactly this pair on every other platform.
    if call == .delete, entry.key == Key.limit, given.acceptsAnySynchronizability, try Self.limit(entry) == nil {
      return
    }
    guard call == .copy else {
      throw Failure(.badParameter, "only SecItemCopyMatching takes kSecMatch… keys; remove \(entry.key.quoted)")
    }
    switch entry.key {
    case Key.limit: limit = try Self.limit(entry)
    case Key.host:
      guard let name = entry.text else { throw entry.wrongType("kSecMatchHostOrSubdomainOfHost", takes: "a String") }
      host = name
    case Key.issuers, Key.policy:
      throw Failure(.unimplemented, "only certificates and identities match by issuer or policy; remove that key")
    case Key.validOnDate where !(entry.value is Date || entry.value is NSNull):
      throw entry.wrongType("kSecMatchValidOnDate", takes: "a Date or kCFNull")
    case Key.trustedOnly where entry.boolean == nil: throw entry.wrongType("kSecMatchTrustedOnly", takes: "a Bool")
    case Key.emailAddress where entry.text == nil:
      throw entry.wrongType("kSecMatchEmailAddressIfPresent", takes: "a String")
    default: break
    }
  }

  private static func limit(_ entry: DictionaryEntry) throws -> Int? {
    switch AttributeValue(foundation: entry.value) {
    case .text(let name) where name == kSecMatchLimitOne as String: return 1
    case .text(let name) where name == kSecMatchLimitAll as String: return nil
    // Apple's own name for "all" is -1.
    case .integer(let count): return count < 0 ? nil : Int(clamping: count)
    case .real(let count) where Int(exactly: count) != nil: return count < 0 ? nil : Int(count)
    default: throw entry.wrongType("kSecMatchLimit", takes: "kSecMatchLimitOne, kSecMatchLimitAll or a whole number")
    }
  }
}
