import KeyfobLinux
import KeyfobModel

extension Interface {
  static let prompt: Interface = Interface(
    name: "org.freedesktop.Secret.Prompt",
    methods: [
      Method("Prompt", ["s"]) { try $0.startPrompt(dismissing: false) },
      Method("Dismiss") { try $0.startPrompt(dismissing: true) },
    ],
    signals: ["Completed": ["b", "v"]],
    open: { call in
      _ = try call.client.prompt(at: call.message.path)
      return { _ in throw BusRefusal.noSuchProperty }
    })
}

extension Call {
  private struct Lockable {
    let path: String
    let collection: String
    let lacksKeys: Bool
  }

  /// To lock an item is to lock its collection.
  func lock() throws {
    let objects = try lockables()
    service.locks.lock(Set(objects.map(\.collection)), in: store.group)
    service.announceLocks(in: store.group)
    announceItems(among: objects.map(\.path))
    reply(.paths(objects.map(\.path)), .objectPath(ObjectPath.nothing))
  }

  func unlock() throws {
    let objects = try lockables()
    let collections = Set(objects.map(\.collection))
    var locked = service.locks.collections(in: store.group)
    // With no passcode there is nothing to ask for.
    if !locked.isDisjoint(with: collections), try service.engines.keychain.lockState() == .noPasscode {
      service.locks.lift(collections, in: store.group)
      service.announceLocks(in: store.group)
      announceItems(among: objects.map(\.path))
      locked = []
    }
    func isShut(_ object: Lockable) -> Bool { object.lacksKeys || locked.contains(object.collection) }
    let shut = objects.filter(isShut)
    var promptPath = ObjectPath.nothing
    if !shut.isEmpty {
      promptPath = service.newPath(in: "prompt")
      let prompt = UnlockPrompt(
        paths: shut.map(\.path), collections: Set(shut.map(\.collection)), needsKeys: shut.contains(where: \.lacksKeys))
      try client.add(prompt, at: promptPath)
    }
    reply(.paths(objects.filter { !isShut($0) }.map(\.path)), .objectPath(promptPath))
  }

  /// One that is dismissed first still runs, and ends at once, so that every prompt completes exactly once.
  fileprivate func startPrompt(dismissing: Bool) throws {
    let prompt = try client.prompt(at: message.path)
    if dismissing { prompt.cancel() }
    reply()
    prompt.start(for: self, appID: store.group.name) { isUnlocked in
      guard client.removePrompt(at: message.path) else { return }
      if isUnlocked { announceItems(among: prompt.paths) }
      let outcome: [BusValue] = [.bool(!isUnlocked), .variant(.paths(isUnlocked ? prompt.paths : []))]
      server.signal("Completed", outcome, from: message.path, Interface.prompt.name, to: [client.name])
    }
  }

  private func lockables() throws -> [Lockable] {
    try self[0].paths.map { path in
      let object = ObjectPath(path)
      if case .item = object {
        let item = try item(at: object)
        return Lockable(path: path, collection: item.collection, lacksKeys: item.stored == nil)
      }
      let name = try collection(at: object).name
      return Lockable(path: path, collection: name, lacksKeys: try service.lacksKeys(for: name))
    }
  }

  /// An item that has just been unlocked has a label and attributes for the first time.
  private func announceItems(among paths: [String]) {
    for path in paths {
      guard let item = try? item(at: ObjectPath(path)) else { continue }
      service.announce(properties(of: item), of: path, .item, in: store.group)
    }
  }
}
