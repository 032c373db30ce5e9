/// The name of a set of items that some apps share. Names compare by bytes.
package struct AccessGroup: Hashable, Sendable {
  package let name: String

  package init(_ name: String) { self.name = name }

  /// Claiming this claims every group.
  package static let wildcard = AccessGroup("*")
  /// Reserved for smart cards, and read-only.
  package static let token = AccessGroup("com.apple.token")
  /// Where the command line keeps its own items.
  package static let commandLine = AccessGroup("keyfob.cli")

  package static func == (lhs: AccessGroup, rhs: AccessGroup) -> Bool { lhs.name.hasSameBytes(as: rhs.name) }
}

extension AccessGroup: ByteCodable {
  package init(from reader: inout ByteReader) throws { self.init(try reader.text()) }
  package func write(to writer: inout ByteWriter) { writer.write(text: name) }
}
