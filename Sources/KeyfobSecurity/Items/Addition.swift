import KeyfobCrypto
import KeyfobModel

/// What `SecItemAdd` asks of the engine, which depends on the object that it was given, if any.
extension ItemDictionary {
  /// Returns the new item with its value, or nil where there is none to return.
  func add() throws -> Item? {
    var values = try newItemValues()
    switch reference {
    case .identity(let identity): return try add(identity, values)
    case .key(let key):
      guard let held = key.storedKey else { fallthrough }
      return try perform(.storeKey(held.reference, values)).matches().items.first
    case .certificate: values = try reference?.completing(values, isNewItem: true) ?? values
    case nil:
      // A certificate that is given as data has the same attributes as one that is given as an object.
      let certificate = itemClass == .certificate ? values.value.flatMap { try? Certificate(der: $0.revealed) } : nil
      if let certificate { values = values.completed(with: certificate) }
    }
    var item = try perform(.add(itemClass, values)).matches().items.first
    if item?.isHeldKey == false { item?.secret = SecretContent(value: values.value) }
    return item
  }

  /// Only a persistent reference can be returned.
  private func add(_ identity: SecIdentity, _ values: ItemValues) throws -> Item? {
    let certificate = ObjectReference.certificate(identity.certificate)
    var items = [NewItem(.certificate, try certificate.completing(values.narrowed(to: .certificate), isNewItem: true))]
    var didStoreKey = false
    if let held = identity.key.storedKey {
      if held.reference.sealed != nil {
        didStoreKey = try !added(by: .storeKey(held.reference, values.narrowed(to: .key)), mayBeDuplicate: true).isEmpty
      }
    } else {
      items.append(
        NewItem(.key, try ObjectReference.key(identity.key).completing(values.narrowed(to: .key), isNewItem: true)))
    }
    let added = try added(by: .addAll(items, skippingDuplicates: true), mayBeDuplicate: didStoreKey)
    guard shape == .persistentReference else { return nil }

    var query = Query(.certificate, certificate.searchTerms)
    query.group = added.first?.group
    var item = try added.first { $0.itemClass == .certificate } ?? perform(.inventory(query)).inventory().first?.item
    item?.itemClass = .identity
    return item
  }

  private func added(by operation: KeyfobModel.Operation, mayBeDuplicate: Bool) throws -> [Item] {
    do {
      return try perform(operation).matches().items
    } catch let failure as Failure where failure.status == .duplicateItem && mayBeDuplicate {
      return []
    }
  }
}
