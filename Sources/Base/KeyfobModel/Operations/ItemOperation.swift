/// Something that an app does with the items of its own groups. `ItemRequest` in the engine carries it out.
package indirect enum ItemOperation: Equatable, Sendable {
  /// Answers with the new item, without its secret.
  case add(ItemClass, ItemValues)
  /// Answers with the matches. A nil limit means all of them.
  case copy(Query, limit: Int?, includingSecrets: Bool)
  case update(Query, ItemValues)
  /// Updates the matches. If there are none, adds an item made of the query's terms and the values.
  case put(Query, ItemValues)
  case delete(Query)
  /// Describes every match, in whatever condition. It opens no secret, and neither prompts nor fails when locked.
  case inventory(Query)
  /// Answers as `inventory` does, for each query in turn, and all at one moment.
  case inventories([Query])
  /// Sends what `inventory` would answer through the sideband, in parts. It sends the secrets that need no person too,
  /// if they are asked for.
  case enumerate(Query, includingSecrets: Bool)
  /// Answers with the items that were added, or fails as a duplicate if there were none.
  case addAll([NewItem], skippingDuplicates: Bool)
  case createEnclaveKey(EnclaveKeyRequest)
  /// Makes an enclave key permanent.
  case storeKey(KeyReference, ItemValues)
  case useKey(KeyReference, KeyUse)
  /// Answers with the items that it added, if there are any.
  case batch([Step])
  /// A batch that is too large for one message. Each piece of the sideband is a list of its steps. It answers `done`.
  case batchInParts
  /// Answers with a keyed hash of the query, which names an item's lock without giving the item's name away.
  case lockName(Query)

  /// Answers as `inventory` does, for both classes of password. A nil group is all of the caller's.
  case lookUp(Lookup, in: AccessGroup?)
  /// Makes a change that can be undone, and keeps the values that it replaces. An app's change is only made.
  case recorded(cause: String, ItemOperation)
  case history(HistoryCommand, in: AccessGroup?)

  package var traits: OperationTraits {
    switch self {
    case .add, .addAll, .createEnclaveKey, .storeKey: OperationTraits(name: "add")
    case .copy: OperationTraits(name: "read", mayBeResent: true)
    case .update: OperationTraits(name: "update")
    case .put: OperationTraits(name: "set")
    case .delete: OperationTraits(name: "delete")
    case .inventory, .inventories: OperationTraits(name: "list", mayBeResent: true)
    case .enumerate(_, let includesSecrets):
      OperationTraits(name: includesSecrets ? "read" : "list", isStreamedRead: true)
    case .useKey(_, let use): OperationTraits(name: use.purpose.rawValue, mayBeResent: true)
    case .batch: OperationTraits(name: "change")
    case .batchInParts: OperationTraits(name: "change", isAdministrative: true)
    case .lockName: OperationTraits(name: "hold", mayBeResent: true)
    case .lookUp: OperationTraits(name: "list", mayBeResent: true)
    case .recorded(_, let operation): OperationTraits(name: operation.traits.name)
    case .history(let command, _): OperationTraits(name: "history", mayBeResent: command.isRead, isAdministrative: true)
    }
  }

  /// Whether it is a change that `recorded` can make.
  package var isRecordable: Bool {
    switch self {
    case .add, .addAll, .update, .put, .delete, .batch, .batchInParts: true
    default: false
    }
  }

  /// False only if it can neither give out a secret that is stored, nor use one, nor move one to where it could be read.
  package var reachesSecrets: Bool {
    switch self {
    case .copy(_, _, let includesSecrets), .enumerate(_, let includesSecrets),
      .history(.versions(_, let includesSecrets), _):
      includesSecrets
    case .update, .put, .storeKey, .useKey: true
    case .add, .addAll, .createEnclaveKey, .delete, .inventory, .inventories, .lookUp, .lockName, .history: false
    case .batch(let steps): steps.contains(where: \.operation.reachesSecrets)
    case .batchInParts: true
    case .recorded(_, let change): change.reachesSecrets
    }
  }

  /// Whether its transaction takes the store's write lock.
  package var needsWriter: Bool {
    switch self {
    case .add, .update, .put, .delete, .addAll, .createEnclaveKey, .storeKey, .batch, .batchInParts: true
    case .copy, .inventory, .inventories, .enumerate, .useKey, .lockName, .lookUp: false
    case .recorded: true
    case .history(let command, _): !command.isRead
    }
  }
}

// Tags and the order of fields are part of the protocol. A change to an operation's fields needs a new tag.
extension ItemOperation {
  enum Tag: UInt8, CaseIterable {
    case add = 1
    case copy = 2
    case update = 3
    case put = 4
    case delete = 5
    case inventory = 6
    case addAll = 10
    case createEnclaveKey = 11
    case storeKey = 12
    case useKey = 13
    case batch = 14
    case lockName = 15
    case enumerate = 17
    case lookUp = 18
    case recorded = 19
    case history = 20
    case batchInParts = 21
    case inventories = 22
  }

  init(_ tag: Tag, from reader: inout ByteReader) throws {
    switch tag {
    case .add: self = try .add(reader.read(), reader.read())
    case .copy: self = try .copy(reader.read(), limit: reader.read(), includingSecrets: reader.read())
    case .update: self = try .update(reader.read(), reader.read())
    case .put: self = try .put(reader.read(), reader.read())
    case .delete: self = try .delete(reader.read())
    case .inventory: self = try .inventory(reader.read())
    case .inventories: self = try .inventories(reader.read())
    case .addAll: self = try .addAll(reader.read(), skippingDuplicates: reader.read())
    case .createEnclaveKey: self = try .createEnclaveKey(reader.read())
    case .storeKey: self = try .storeKey(reader.read(), reader.read())
    case .useKey: self = try .useKey(reader.read(), reader.read())
    case .batch: self = try .batch(reader.read())
    case .batchInParts: self = .batchInParts
    case .lockName: self = try .lockName(reader.read())
    case .lookUp: self = try .lookUp(reader.read(), in: reader.read())
    case .history: self = try .history(reader.read(), in: reader.read())
    case .recorded:
      let cause: String = try reader.read()
      let inner = try Tag(rawValue: reader.byte()).orMalformed()
      // Nesting has no use, and enough of it would overflow the stack.
      guard inner != .recorded else { throw MalformedBytes() }
      self = try .recorded(cause: cause, ItemOperation(inner, from: &reader))
    case .enumerate: self = try .enumerate(reader.read(), includingSecrets: reader.read())
    }
  }

  func write(to writer: inout ByteWriter) {
    switch self {
    case .add(let itemClass, let values): writer.write(tag: Tag.add.rawValue, itemClass, values)
    case .copy(let query, let limit, let includesSecrets):
      // Every read sends this, and a call with a parameter pack is not specialized.
      writer.write(byte: Tag.copy.rawValue)
      writer.write(query)
      writer.write(limit)
      writer.write(includesSecrets)
    case .update(let query, let values): writer.write(tag: Tag.update.rawValue, query, values)
    case .put(let query, let values): writer.write(tag: Tag.put.rawValue, query, values)
    case .delete(let query): writer.write(tag: Tag.delete.rawValue, query)
    case .inventory(let query): writer.write(tag: Tag.inventory.rawValue, query)
    case .inventories(let queries): writer.write(tag: Tag.inventories.rawValue, queries)
    case .addAll(let items, let skipsDuplicates): writer.write(tag: Tag.addAll.rawValue, items, skipsDuplicates)
    case .createEnclaveKey(let key): writer.write(tag: Tag.createEnclaveKey.rawValue, key)
    case .storeKey(let key, let values): writer.write(tag: Tag.storeKey.rawValue, key, values)
    case .useKey(let key, let use): writer.write(tag: Tag.useKey.rawValue, key, use)
    case .batch(let steps): writer.write(tag: Tag.batch.rawValue, steps)
    case .batchInParts: writer.write(tag: Tag.batchInParts.rawValue)
    case .lookUp(let lookup, let group): writer.write(tag: Tag.lookUp.rawValue, lookup, group)
    case .history(let command, let group): writer.write(tag: Tag.history.rawValue, command, group)
    case .recorded(let cause, let operation):
      writer.write(tag: Tag.recorded.rawValue, cause)
      operation.write(to: &writer)
    case .lockName(let query): writer.write(tag: Tag.lockName.rawValue, query)
    case .enumerate(let query, let includesSecrets): writer.write(tag: Tag.enumerate.rawValue, query, includesSecrets)
    }
  }
}
