/// How many of a keychain's items open.
package struct ItemCheck: Equatable, Sendable {
  package var intact = 0
  /// These could not be tried.
  package var locked = 0
  package var damaged = 0

  package init() {}
}

extension ItemCheck: ByteCodable {
  package init(from reader: inout ByteReader) throws {
    (intact, locked, damaged) = try (reader.read(), reader.read(), reader.read())
  }

  package func write(to writer: inout ByteWriter) { writer.write(fields: intact, locked, damaged) }
}
