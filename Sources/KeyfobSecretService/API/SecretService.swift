import KeyfobEngine
import KeyfobLinux
import KeyfobModel
import Synchronization

/// The Secret Service on one bus. It learns who each client is once, and hands its calls to their interfaces.
final class SecretService: BusService {
  static let busName = "org.freedesktop.secrets"

  let engines: Engines
  let locks: Locks
  let authenticator: any Authenticator
  /// Whether the passcode was right.
  let unlock: @Sendable (SecretBytes) -> Bool
  let directory: BusDirectory
  let signatures = SignatureCache()
  let separatesPrograms: Bool
  let syncs: Bool

  private struct State {
    var clients: [String: Client] = [:]
    weak var server: BusServer?
  }

  private let state = Mutex(State())
  private let lastNumber = Atomic(0)

  init(_ order: SecretServiceOrder, directory: BusDirectory, host: SecretServiceHost) {
    (engines, locks, authenticator, unlock) = (host.engines, host.locks, host.authenticator, host.unlock)
    (self.directory, separatesPrograms, syncs) = (directory, order.separatesPrograms, order.syncs)
  }

  func answer(_ message: BusCall, through server: BusServer) {
    do {
      let object = ObjectPath(message.path)
      let method = try method(for: message, on: object)
      guard method.signature == message.signature else {
        throw BusRefusal.invalid("the arguments have the wrong types; send \"\(method.signature)\"")
      }
      let client = try client(named: message.sender, on: server)
      try method.run(Call(message: message, object: object, client: client, service: self, server: server))
    } catch {
      server.answer(message, with: .failure(BusRefusal(error)))
    }
  }

  func forget(client name: String) { state.withLock { $0.clients.removeValue(forKey: name) }?.end() }

  func end() { for name in state.withLock({ Array($0.clients.keys) }) { forget(client: name) } }

  /// A path that has not been used before.
  func newPath(in folder: String) -> String {
    "\(ObjectPath.root)/\(folder)/n\(lastNumber.add(1, ordering: .relaxed).newValue)"
  }

  /// Signals go to one group's clients by name, since a broadcast would tell every app what the others do.
  func signal(_ member: String, _ values: [BusValue], from path: String, _ interface: Interface, in group: AccessGroup)
  {
    let (server, names) = state.withLock { state in
      (state.server, state.clients.values.filter { $0.store.group == group }.map(\.name))
    }
    server?.signal(member, values, from: path, interface.name, to: names)
  }

  func announce(_ changes: [(String, BusValue)], of path: String, _ interface: Interface, in group: AccessGroup) {
    signal("PropertiesChanged", Self.propertiesChanged(changes, of: interface), from: path, .properties, in: group)
  }

  /// Listing a collection at each write is slow, so it is done only for clients that would otherwise keep a stale list.
  func announceItems(of collection: String, in store: SecretStore) {
    let (server, clients) = state.withLock { ($0.server, $0.clients.values.filter { $0.store.group == store.group }) }
    let copies = clients.flatMap { client in client.pathsOfCopies(of: collection).map { (client.name, $0) } }
    guard !copies.isEmpty, let items = try? store.search([], in: collection).items else { return }
    let values = Self.propertiesChanged([("Items", .paths(items.map(\.path)))], of: .collection)
    for (client, path) in copies {
      server?.signal("PropertiesChanged", values, from: path, Interface.properties.name, to: [client])
    }
  }

  /// Tells the clients, which keep copies of properties, whether each of their collections is locked now.
  func announceLocks(in only: AccessGroup? = nil) {
    let stores = state.withLock { Dictionary($0.clients.values.map { ($0.store.group, $0.store) }) { $1 } }
    for (group, store) in stores where group == only ?? group {
      let defaultName = try? store.target(ofAlias: "default")
      for name in (try? store.collectionNames()) ?? [] {
        guard let isLocked = try? isLocked(name, in: group) else { continue }
        for path in [ObjectPath.of(collection: name)] + (name == defaultName ? [ObjectPath.of(alias: "default")] : []) {
          announce([("Locked", .bool(isLocked))], of: path, .collection, in: group)
        }
      }
    }
  }

  func isLocked(_ collection: String, in group: AccessGroup) throws -> Bool {
    try locks.collections(in: group).contains(collection) || lacksKeys(for: collection)
  }

  func lacksKeys(for collection: String) throws -> Bool {
    try collection != SecretCollection.session && !engines.keychain.lockState().allows(.afterFirstUnlock)
  }

  private static func propertiesChanged(_ changes: [(String, BusValue)], of interface: Interface) -> [BusValue] {
    [.string(interface.name), .dictionary(changes), .array([], of: "s")]
  }

  private func client(named name: String, on server: BusServer) throws -> Client {
    if let known = state.withLock({ $0.clients[name] }) { return known }
    let client = try Client(named: name, of: self)
    state.withLock { ($0.clients[name], $0.server) = (client, server) }
    return client
  }

  private func method(for message: BusCall, on object: ObjectPath) throws -> Interface.Method {
    let own = object.interface
    for case let interface? in [own, .properties, .introspectable]
    where interface.name == message.interface ?? interface.name {
      if let method = interface.methods.first(where: { $0.name == message.member }) { return method }
    }
    throw own == nil
      ? BusRefusal.noSuchObject : BusRefusal(standard: "UnknownMethod", "the object has no such method; introspect it")
  }
}
