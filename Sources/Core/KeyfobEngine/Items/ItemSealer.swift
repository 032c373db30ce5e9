import KeyfobCrypto
import KeyfobModel

/// Seals items into rows and opens them again.
struct ItemSealer {
  /// What a row turns out to be.
  enum Contents {
    case item(OpenedRow)
    /// Its class key is not in memory, so nothing more can be said of it.
    case locked(Failure)
    case gone(Tombstone.Cause)
    case damaged
  }

  private static let metadataPadding = 32
  private static let secretPadding = 64

  let keys: KeyContext
  var index: SearchIndex { SearchIndex(key: keys.device.index) }
  private var cipher: Cipher { keys.cipher }

  /// Seals both halves of `item` under fresh keys. With a `password`, the secret's key is sealed under that as well.
  func seal(_ item: Item, rule: AccessRule, password: (hash: PasswordHash, key: SymmetricKey)? = nil) throws -> Row {
    let classKey = try keys.key(for: item.protection)
    let header = RowHeader(
      id: item.id.bytes, revision: item.revision.bytes, itemClass: item.itemClass.rawValue, group: item.group,
      protection: item.protection.rawValue, accessControl: rule.stored, isSynchronizable: item.isSynchronizable,
      hashes: try index.hashes(of: item))
    let binding = header.binding
    let metadataKey = SymmetricKey.random()
    let secretKey = SymmetricKey.random()
    var itemKeys = ByteWriter()
    itemKeys.write(raw: metadataKey)
    if let password {
      itemKeys.write(password.hash)
      itemKeys.write(bytes: try cipher.seal(secretKey, under: password.key, binding: binding.halves))
    } else {
      itemKeys.write(raw: secretKey)
    }
    let metadata = item.metadata.encoded(paddedToMultipleOf: Self.metadataPadding)
    let secret = (item.secret ?? SecretContent()).encoded(paddedToMultipleOf: Self.secretPadding)
    return Row(
      header: header, keys: try cipher.seal(itemKeys.finish(), under: classKey, binding: binding.keys),
      metadata: try cipher.seal(metadata, under: metadataKey, binding: binding.halves),
      secret: try cipher.seal(secret, under: secretKey, binding: binding.halves))
  }

  /// Opens the secret too, if the row has it and no access control stands in the way.
  func open(_ row: Row) throws -> Contents {
    guard row.marker.isEmpty else {
      return try Tombstone(of: row, under: keys.device).map { .gone($0.cause) } ?? .damaged
    }
    guard let protection = Protection(rawValue: row.header.protection) else { return .damaged }
    guard let classKey = keys[protection] else {
      return keys.hasClass(protection) ? .locked(keys.unavailability(of: protection)) : .damaged
    }
    do {
      let opened = try openMetadata(of: row, protection: protection, classKey: classKey)
      if !opened.rule.flags.needsAuthentication { try openSecret(of: opened) { _ in throw MalformedBytes() } }
      return .item(opened)
    } catch is MalformedBytes {
      return .damaged
    }
  }

  /// The item that a row holds or, if it is a tombstone, held; without its secret. Nil if it does not open.
  func attributes(of row: Row) -> Item? {
    guard let protection = Protection(rawValue: row.header.protection), let classKey = keys[protection] else {
      return nil
    }
    return try? openMetadata(of: row, protection: protection, classKey: classKey).item
  }

  /// Throws `MalformedBytes` if the secret is damaged. An application password is checked even if no secret was read.
  func openSecret(of opened: OpenedRow, passwordKey: (PasswordHash) throws -> SymmetricKey) throws {
    let binding = opened.binding
    var reader = opened.secretKey
    let plaintext: SecretBytes?
    if opened.rule.flags.contains(.applicationPassword) {
      let outerKey = try passwordKey(reader.read())
      guard let key = cipher.unwrap(try reader.bytes(), under: outerKey, binding: binding) else {
        throw Failure(.authenticationFailed, "the application password is not this item's; give the right one")
      }
      guard let box = opened.row.secret else { return }
      plaintext = cipher.open(box, under: key, binding: binding)
    } else {
      guard let box = opened.row.secret else { return }
      plaintext = cipher.open(box, underOpened: try reader.raw(SymmetricKey.length), binding: binding)
    }
    var content = ByteReader(try genuine(plaintext))
    opened.item.secret = try SecretContent(from: &content)
  }

  private func openMetadata(of row: Row, protection: Protection, classKey: SymmetricKey) throws -> OpenedRow {
    let header = row.header
    let binding = row.header.binding
    var itemKeys = ByteReader(try genuine(cipher.open(row.keys, under: classKey, binding: binding.keys)))
    guard let id = ItemID(bytes: header.id), let revision = Revision(bytes: header.revision),
      let itemClass = ItemClass(rawValue: header.itemClass)
    else { throw MalformedBytes() }
    let rule = try AccessRule(stored: header.accessControl)
    let metadataKey = try itemKeys.raw(SymmetricKey.length)
    var metadata = ByteReader(try genuine(cipher.open(row.metadata, underOpened: metadataKey, binding: binding.halves)))
    let item = Item(
      id: id, revision: revision, itemClass: itemClass, group: header.group, protection: protection,
      accessFlags: rule.flags, isSynchronizable: header.isSynchronizable,
      metadata: try Metadata(from: &metadata), secret: nil)
    return OpenedRow(row: row, item: item, rule: rule, binding: binding.halves, secretKey: itemKeys)
  }

  private func genuine(_ plaintext: SecretBytes?) throws -> SecretBytes {
    guard let plaintext else { throw MalformedBytes() }
    return plaintext
  }
}

/// A row that is known to be genuine, and its item.
final class OpenedRow {
  let row: Row
  fileprivate(set) var item: Item
  let rule: AccessRule
  fileprivate let binding: SecretBytes
  /// The rest of the row's keys: the secret's, bare or under an application password.
  fileprivate let secretKey: ByteReader

  fileprivate init(row: Row, item: Item, rule: AccessRule, binding: SecretBytes, secretKey: ByteReader) {
    self.row = row
    self.item = item
    self.rule = rule
    self.binding = binding
    self.secretKey = secretKey
  }
}
