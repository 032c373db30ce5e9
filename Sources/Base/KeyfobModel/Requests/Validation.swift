// The engine validates every request itself, because a client may have been written without these types.

extension ItemOperation {
  /// This operation with every value coerced to its attribute's type. Throws if any part of it is not allowed.
  package func validated() throws -> ItemOperation {
    switch self {
    case .add(let itemClass, let values): return .add(itemClass, try values.validated(asNew: itemClass))
    case .addAll(let items, let skips):
      return .addAll(
        try items.map { NewItem($0.itemClass, try $0.values.validated(asNew: $0.itemClass)) }, skippingDuplicates: skips
      )
    case .copy(let query, let limit, let secrets):
      return .copy(try query.validated(mayFilter: true), limit: limit, includingSecrets: secrets)
    case .update(let query, let values):
      return .update(try query.validated(), try values.validated(for: query.itemClass))
    case .put(let query, let values):
      _ = try ItemValues(query.attributes).validated(asNew: query.itemClass)
      return .put(try query.validated(), try values.validated(asNew: query.itemClass))
    case .delete(let query): return .delete(try query.validated())
    case .inventory(let query): return .inventory(try query.validated())
    case .inventories(let queries):
      // More could multiply a whole keychain in the daemon's memory.
      guard queries.count <= ItemClass.stored.count else {
        throw Failure(.badParameter, "one listing takes \(ItemClass.stored.count) queries at most; send fewer")
      }
      return .inventories(try queries.map { try $0.validated() })
    case .enumerate(let query, let includesSecrets):
      return .enumerate(try query.validated(), includingSecrets: includesSecrets)
    case .createEnclaveKey(var key):
      key.values = try key.values.validated(for: .key)
      key.publicKeyValues = try key.publicKeyValues?.validated(asNew: .key)
      key.unless = try key.unless?.validated()
      return .createEnclaveKey(key)
    case .batch(let steps): return .batch(try steps.map { try $0.validated() })
    case .lockName(let query): return .lockName(try query.validated())
    case .storeKey(let reference, let values): return .storeKey(reference, try values.validated(for: .key))
    case .recorded(let cause, let operation):
      guard cause.utf8.count <= 64 else {
        throw Failure(.badParameter, "a change's cause is a word or two; shorten it")
      }
      return .recorded(cause: cause, try operation.validated())
    case .useKey, .lookUp, .history, .batchInParts: return self
    }
  }
}

extension Query {
  fileprivate func validated(mayFilter: Bool = false) throws -> Query {
    guard certificateFilter == nil || (mayFilter && itemClass.hasCertificate) else {
      throw Failure(
        .unimplemented, "only a search for certificates or identities looks inside them; drop that condition")
    }
    guard hostOrParentDomain == nil || itemClass == .internetPassword else {
      throw Failure(.unimplemented, "only internet passwords can be matched by host; use kSecClassInternetPassword")
    }
    try checkSizes(tags: tags, discriminator: discriminator)
    var query = self
    query.attributes = try attributes.coerced(for: itemClass)
    // No item stores these two attributes. Results report fixed values for them, and a search for another value finds nothing.
    if query.attributes[.tombstone]?.integer == 0 { query.attributes[.tombstone] = nil }
    if query.attributes[.user]?.size == 0 { query.attributes[.user] = nil }
    return query
  }
}

extension ItemValues {
  fileprivate func validated(asNew itemClass: ItemClass) throws -> ItemValues {
    guard itemClass != .identity else {
      throw Failure(.badParameter, "an identity is added as an object; give a SecIdentity in kSecValueRef")
    }
    let values = try validated(for: itemClass)
    guard itemClass != .key || values.attributes[.tokenID] != .secureEnclave else {
      throw Failure(
        .badParameter, "no key can be put into the Secure Enclave; make one there with SecKeyCreateRandomKey")
    }
    return values
  }

  fileprivate func validated(for itemClass: ItemClass) throws -> ItemValues {
    var values = self
    values.attributes = try attributes.coerced(for: itemClass)
    guard values.attributes[.tombstone] ?? .integer(0) == .integer(0) else {
      throw Failure(.badParameter, "an item cannot be written as a tombstone; delete it instead")
    }
    values.attributes[.tombstone] = nil
    values.attributes[.user] = nil
    guard value?.count ?? 0 <= Limits.secretSize else { throw Failure.secretTooLarge }
    try checkSizes(tags: tags ?? [], discriminator: discriminator)
    if let accessFlags {
      try accessFlags.validate()
      guard protection != nil else {
        throw Failure(.badParameter, "an access control needs a protection class; give one")
      }
      guard isSynchronizable != true else {
        throw Failure(.badParameter, "a synchronizable item cannot have an access control; drop one of the two")
      }
    }
    return values
  }
}

extension ItemClass {
  /// The failure for a name that is not one of this class's attributes.
  package func noSuchAttribute(_ name: String) -> Failure {
    Failure(.noSuchAttribute, "the \(self.name) class has no attribute \(name.quoted); remove it, or use another class")
  }
}

extension Schema.Field {
  /// The failure for a value that this field does not accept.
  package var wrongType: Failure {
    Failure(.badParameter, "the \(name) (\(attribute.code)) takes \(kind.acceptedTypes); convert the value, or omit it")
  }
}

extension AttributeSet {
  fileprivate func coerced(for itemClass: ItemClass) throws -> AttributeSet {
    let schema = itemClass.schema
    var result = self
    for entry in entries {
      if entry.isAcceptedText(in: schema) { continue }
      guard let field = schema[entry.attribute] else { throw itemClass.noSuchAttribute(entry.attribute.code) }
      guard entry.value.size <= Limits.attributeSize else {
        throw Failure(.dataTooLarge, "the \(field.name) is over 64 KiB; put large data in the item's value")
      }
      guard let value = field.kind.coerce(entry.value) else { throw field.wrongType }
      result[entry.attribute] = value
    }
    return result
  }
}

extension AttributeSet.Entry {
  fileprivate func isAcceptedText(in schema: Schema) -> Bool {
    guard case .text(let text) = value else { return false }
    return text.utf8.count <= Limits.attributeSize && schema.kind(of: attribute) == .blob
  }
}

private func checkSizes(tags: [Tag], discriminator: [UInt8]?) throws {
  guard tags.count <= Limits.tagCount, discriminator?.count ?? 0 <= Limits.attributeSize,
    tags.allSatisfy({ $0.name.utf8.count + $0.value.utf8.count <= Limits.attributeSize })
  else {
    throw Failure(.dataTooLarge, "an item has at most \(Limits.tagCount) custom attributes of 64 KiB each; use fewer")
  }
}
