import KeyfobLinux
import KeyfobModel

/// One call from a known client, with arguments of the right types.
struct Call: Sendable {
  let message: BusCall
  let object: ObjectPath
  let client: Client
  let service: SecretService
  let server: BusServer

  var store: SecretStore { client.store }

  subscript(index: Int) -> BusValue { message.arguments[index] }
  func text(_ index: Int) -> String { self[index].text ?? "" }

  func reply(_ values: BusValue...) { server.answer(message, with: .success(values)) }

  /// The collection at a path, which is the call's own unless another is given.
  func collection(at path: ObjectPath? = nil) throws -> SecretCollection {
    guard case .collection(let place) = path ?? object else { throw BusRefusal.noSuchObject }
    return try store.collection(named: name(of: place))
  }

  func item(at path: ObjectPath? = nil, includingSecret: Bool = false) throws -> SecretItem {
    guard case .item(let id, let place) = path ?? object else { throw BusRefusal.noSuchObject }
    return try store.item(id, in: name(of: place), includingSecret: includingSecret)
  }

  func unlockedCollection(at path: ObjectPath? = nil) throws -> SecretCollection {
    let collection = try collection(at: path)
    guard try !service.isLocked(collection.name, in: store.group) else { throw BusRefusal.isLocked }
    return collection
  }

  func unlockedItem(at path: ObjectPath? = nil, includingSecret: Bool = false) throws -> SecretItem {
    let item = try item(at: path, includingSecret: includingSecret)
    guard !isLocked(item) else { throw BusRefusal.isLocked }
    return item
  }

  func isLocked(_ item: SecretItem) -> Bool {
    item.stored == nil || service.locks.collections(in: store.group).contains(item.collection)
  }

  /// Throws if all that matches is damaged, which must not look like nothing.
  func search(in collection: String?) throws -> [SecretItem] {
    let (items, damagedCount) = try store.search(self[0].attributes(), in: collection)
    guard !items.isEmpty || damagedCount == 0 else { throw Failure.damagedItems(count: damagedCount) }
    return items
  }

  /// The secret in an argument, which names its session.
  func secret(_ index: Int) throws -> Secret {
    try client.session(at: self[index].elements?.first?.text).decode(self[index])
  }

  func signal(_ member: String, about item: SecretItem) {
    let path = ObjectPath.of(collection: item.collection)
    service.signal(member, [.objectPath(item.path)], from: path, .collection, in: store.group)
  }

  func signal(_ member: String, aboutCollection name: String) {
    let path = BusValue.objectPath(ObjectPath.of(collection: name))
    service.signal(member, [path], from: ObjectPath.root, .service, in: store.group)
  }

  private func name(of place: ObjectPath.Place) throws -> String {
    switch place {
    case .collection(let name): return name
    case .alias(let alias):
      guard let name = try store.target(ofAlias: alias) else { throw BusRefusal.noSuchObject }
      return name
    }
  }
}
