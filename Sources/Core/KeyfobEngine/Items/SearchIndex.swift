import KeyfobCrypto
import KeyfobModel

/// Turns attributes into the keyed hashes that stand for them on disk.
struct SearchIndex {
  private enum Domain: UInt8 {
    case attribute = 1
    case tag = 2
    case primaryKey = 3
    case discriminator = 4
    case lock = 5
    case name = 6
    case arrival = 7
  }

  let key: KeyedHash

  func hashes(of item: Item) throws -> SearchHashes {
    let itemClass = item.itemClass
    let schema = item.itemClass.schema
    let metadata = item.metadata
    return SearchHashes(
      primaryKey: try primaryKey(of: item), scope: try hash(of: schema.scope, item[schema.scope], in: itemClass),
      member: try hash(of: schema.member, item[schema.member], in: itemClass),
      terms: TermList(try terms(metadata.attributes, metadata.tags, metadata.discriminator, in: itemClass)))
  }

  func primaryKey(of item: Item) throws -> [UInt8] {
    let digest = try digest(.primaryKey, item.itemClass) { writer in
      writer.write(text: item.group.name)
      writer.write(flag: item.isSynchronizable)
      writer.write(item.itemClass.schema.primaryKey, of: item.metadata.attributes)
      writer.write(bytes: item.metadata.discriminator)
    }
    return Array(digest.prefix(16))
  }

  /// The hashes of everything but the scope and the member.
  func terms(_ attributes: AttributeSet, _ tags: [Tag], _ discriminator: [UInt8], in itemClass: ItemClass) throws
    -> [Int64]
  {
    let schema = itemClass.schema
    var terms: [Int64] = []
    for entry in attributes.entries {
      guard let field = schema.termField(for: entry.attribute) else { continue }
      terms.append(try hash(of: field, entry.value, in: itemClass))
    }
    for tag in tags { terms.append(try indexedTerm(.tag, itemClass) { $0.write(tag) }) }
    if !discriminator.isEmpty {
      terms.append(try indexedTerm(.discriminator, itemClass) { $0.write(raw: discriminator) })
    }
    return terms
  }

  func hash(of field: Schema.Field, _ value: AttributeValue, in itemClass: ItemClass) throws -> Int64 {
    var writer = message(.attribute, itemClass)
    writer.write(uint32: field.attribute.rawValue)
    let start = writer.count
    field.kind.writeMatchingForm(of: value, to: &writer)
    // Each index entry slows a write, and numbers, dates and empty values are too rarely what singles an item out.
    let isIndexed = field.kind != .number && field.kind != .date && writer.count > start
    return try term(of: writer.finish(), isIndexed: isIndexed)
  }

  func hash(ofName name: String) throws -> Int64 { try indexedTerm(.name, .genericPassword) { $0.write(text: name) } }

  func hash(ofArrival bytes: [UInt8]) throws -> Int64 {
    try indexedTerm(.arrival, .genericPassword) { $0.write(raw: bytes) }
  }

  /// This hash must never change, or programs built with different releases would take different locks.
  func lockName(of query: Query) throws -> [UInt8] {
    try digest(.lock, query.itemClass) { $0.write(fields: query.group, query.attributes) }
  }

  private func indexedTerm(_ domain: Domain, _ itemClass: ItemClass, _ write: (inout ByteWriter) -> Void) throws
    -> Int64
  {
    var writer = message(domain, itemClass)
    write(&writer)
    return try term(of: writer.finish(), isIndexed: true)
  }

  private func term(of message: SecretBytes, isIndexed: Bool) throws -> Int64 {
    try key.shortHash(message) & ~1 | (isIndexed ? 1 : 0)
  }

  private func digest(_ domain: Domain, _ itemClass: ItemClass, _ write: (inout ByteWriter) -> Void) throws -> [UInt8] {
    var writer = message(domain, itemClass)
    write(&writer)
    return try key.hash(writer.finish())
  }

  /// The start of every message that is hashed.
  private func message(_ domain: Domain, _ itemClass: ItemClass) -> ByteWriter {
    var writer = ByteWriter()
    writer.write(byte: domain.rawValue)
    writer.write(text: itemClass.rawValue)
    return writer
  }
}

extension Item {
  fileprivate subscript(field: Schema.Field) -> AttributeValue { self[field.attribute] ?? field.kind.emptyValue }
}
