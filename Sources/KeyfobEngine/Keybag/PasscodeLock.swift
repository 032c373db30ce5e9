import KeyfobCrypto
import KeyfobModel

/// How a passcode becomes the key that wraps the class keys.
struct PasscodeLock: Equatable {
  let hash: PasswordHash

  /// Slow by design. Nothing here shows whether the passcode was right: only unwrapping a class key does.
  func wrappingKey(for passcode: SecretBytes, deviceKey: SymmetricKey, store: StoreID) throws -> SymmetricKey {
    var material = ByteWriter()
    material.write(raw: try hash.key(for: passcode))
    material.write(raw: deviceKey)
    return try SymmetricKey(derivedFrom: material.finish(), salt: store.bytes, purpose: "keyfob 1 passcode wrapping")
  }
}

extension PasscodeLock: ByteCodable {
  init(from reader: inout ByteReader) throws { hash = try reader.read() }
  func write(to writer: inout ByteWriter) { writer.write(hash) }
}
