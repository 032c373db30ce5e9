import KeyfobCrypto
import KeyfobModel

/// Seals items into rows and opens them again.
struct ItemSealer {
  /// What a row turns out to be.
  enum Contents {
    /// With its secret, if the row had that read.
    case item(Item)
    /// Its class key is not in memory, so nothing more can be said of it.
    case locked(Failure)
    case gone(Marker.Cause)
    case damaged
  }

  private static let metadataPadding = 32
  private static let secretPadding = 64

  let keyring: Keyring
  var index: SearchIndex { SearchIndex(key: keyring.device.index) }
  private var cipher: Cipher { keyring.cipher }

  /// Seals both halves of `item` under fresh keys.
  func seal(_ item: Item) throws -> Row {
    let classKey = try keyring.key(for: item.protection)
    let header = RowHeader(
      id: item.id.bytes, revision: item.revision.bytes, itemClass: item.itemClass.rawValue, group: item.group,
      protection: item.protection.rawValue,
      accessControl: item.accessFlags.isEmpty ? [] : item.accessFlags.encoded().revealed,
      isSynchronizable: item.isSynchronizable, hashes: try index.hashes(of: item))
    let binding = header.binding
    let keys = ItemKeys()
    let metadata = item.metadata.encoded(paddedToMultipleOf: Self.metadataPadding)
    let secret = (item.secret ?? SecretContent()).encoded(paddedToMultipleOf: Self.secretPadding)
    return Row(
      header: header, keys: try cipher.seal(keys.bytes, under: classKey, binding: binding),
      metadata: try cipher.seal(metadata, under: keys.metadata, binding: binding),
      secret: try cipher.seal(secret, under: keys.secret, binding: binding))
  }

  func open(_ row: Row) throws -> Contents {
    guard row.marker.isEmpty else {
      return try Marker(of: row, under: keyring.device).map { .gone($0.cause) } ?? .damaged
    }
    guard let protection = Protection(rawValue: row.header.protection), keyring.hasClass(protection) else {
      return .damaged
    }
    guard let classKey = keyring[protection] else { return .locked(keyring.unavailability(of: protection)) }
    return (try? item(in: row, protection: protection, classKey: classKey)).map(Contents.item) ?? .damaged
  }

  private func item(in row: Row, protection: Protection, classKey: SymmetricKey) throws -> Item {
    let (header, binding) = (row.header, row.header.binding)
    func open(_ box: [UInt8], under key: SymmetricKey) throws -> SecretBytes {
      guard let plaintext = cipher.open(box, under: key, binding: binding) else { throw MalformedBytes() }
      return plaintext
    }
    let keys = try ItemKeys(open(row.keys, under: classKey))
    guard let id = ItemID(bytes: header.id), let revision = Revision(bytes: header.revision),
      let itemClass = ItemClass(rawValue: header.itemClass)
    else { throw MalformedBytes() }
    return Item(
      id: id, revision: revision, itemClass: itemClass, group: header.group, protection: protection,
      accessFlags: header.accessControl.isEmpty ? [] : try AccessFlags(decoding: SecretBytes(header.accessControl)),
      isSynchronizable: header.isSynchronizable,
      metadata: try Metadata(decoding: open(row.metadata, under: keys.metadata)),
      secret: try row.secret.map { try SecretContent(decoding: open($0, under: keys.secret)) })
  }
}

/// The two keys of one version of one item.
private struct ItemKeys {
  let metadata: SymmetricKey
  let secret: SymmetricKey

  init() { (metadata, secret) = (.random(), .random()) }

  init(_ bytes: SecretBytes) throws {
    var reader = ByteReader(bytes)
    guard let metadata = SymmetricKey(copying: try reader.raw(SymmetricKey.length)),
      let secret = SymmetricKey(copying: try reader.raw(SymmetricKey.length))
    else { throw MalformedBytes() }
    (self.metadata, self.secret) = (metadata, secret)
  }

  var bytes: SecretBytes {
    var writer = ByteWriter(capacity: 2 * SymmetricKey.length)
    writer.write(raw: metadata)
    writer.write(raw: secret)
    return writer.finish()
  }
}
