/// What a person must prove before an item is used. Bits are those of `SecAccessControlCreateFlags`.
package struct AccessFlags: OptionSet, Hashable, Sendable {
  package let rawValue: UInt32

  package init(rawValue: UInt32) { self.rawValue = rawValue }

  package static let userPresence = AccessFlags(rawValue: 1 << 0)
  package static let biometryAny = AccessFlags(rawValue: 1 << 1)
  package static let biometryCurrentSet = AccessFlags(rawValue: 1 << 3)
  package static let devicePasscode = AccessFlags(rawValue: 1 << 4)
  package static let companion = AccessFlags(rawValue: 1 << 5)
  package static let or = AccessFlags(rawValue: 1 << 14)
  package static let and = AccessFlags(rawValue: 1 << 15)
  package static let privateKeyUsage = AccessFlags(rawValue: 1 << 30)
  package static let applicationPassword = AccessFlags(rawValue: 1 << 31)
}

extension AccessFlags: ByteCodable {
  package init(from reader: inout ByteReader) throws { self.init(rawValue: try reader.uint32()) }
  package func write(to writer: inout ByteWriter) { writer.write(uint32: rawValue) }
}
