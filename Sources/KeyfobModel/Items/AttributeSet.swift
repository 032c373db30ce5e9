/// Attributes and their values, in the order of their names. Items have so few that an array beats a dictionary.
package struct AttributeSet: Equatable, Sendable {
  package struct Entry: Equatable, Sendable {
    package let attribute: Attribute
    package var value: AttributeValue
  }

  package private(set) var entries: [Entry] = []

  package init() {}

  package var isEmpty: Bool { entries.isEmpty }

  package subscript(attribute: Attribute) -> AttributeValue? {
    get { entries.first { $0.attribute == attribute }?.value }
    set {
      let index = entries.firstIndex { $0.attribute >= attribute } ?? entries.endIndex
      if index < entries.endIndex, entries[index].attribute == attribute { entries.remove(at: index) }
      if let newValue { entries.insert(Entry(attribute: attribute, value: newValue), at: index) }
    }
  }

  package mutating func merge(_ other: AttributeSet) {
    for entry in other.entries { self[entry.attribute] = entry.value }
  }
}

extension AttributeSet: ExpressibleByDictionaryLiteral {
  package init(dictionaryLiteral elements: (Attribute, AttributeValue)...) {
    for (attribute, value) in elements { self[attribute] = value }
  }
}

extension AttributeSet: ByteCodable {
  private static let maximumCount = 128

  package init(from reader: inout ByteReader) throws {
    let count = try reader.count()
    guard count <= Self.maximumCount else { throw MalformedBytes() }
    entries.reserveCapacity(count)
    for _ in 0..<count {
      let attribute = Attribute(rawValue: try reader.uint32())
      if let last = entries.last, last.attribute >= attribute { throw MalformedBytes() }
      entries.append(Entry(attribute: attribute, value: try AttributeValue(from: &reader)))
    }
  }

  package func write(to writer: inout ByteWriter) {
    writer.write(count: entries.count)
    for entry in entries {
      writer.write(uint32: entry.attribute.rawValue)
      entry.value.write(to: &writer)
    }
  }
}
