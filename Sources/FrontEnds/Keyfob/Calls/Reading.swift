import FoundationEssentials
import KeyfobModel

extension Keychain {
  /// Reads an item. It is `nil` if the item is absent, and for no other reason.
  ///
  /// An item that a new finger or the passcode's removal has destroyed is absent. `invalidation(of:)` tells it apart.
  public func get<Value>(_ item: Item<Value>, prompt: Prompt = .never) async throws(KeychainError) -> Secret<Value>? {
    try await Call.read("get", prompt: prompt) { try read(item, in: $0) }
  }

  /// Reads an item, blocking this thread.
  @_specialize(where Value == String)
  @_specialize(where Value == Data)
  public func get<Value>(_ item: Item<Value>, prompt: Prompt = .never) throws(KeychainError) -> Secret<Value>? {
    try Call.run("get", prompt: prompt) { try read(item, in: $0) }
  }

  /// Says whether an item exists. It opens no secret and never prompts, and it answers while locked.
  public func contains<Value>(_ item: Item<Value>) async throws(KeychainError) -> Bool {
    try await Call.read("contains") { try exists(item.place, in: $0) }
  }

  /// Says whether an item exists, blocking this thread.
  public func contains<Value>(_ item: Item<Value>) throws(KeychainError) -> Bool {
    try Call.run("contains") { try exists(item.place, in: $0) }
  }

  /// Lists the items. It opens no secret and never prompts.
  ///
  /// It throws if any item is locked or damaged, since a shorter list would pass for the whole.
  public func items() async throws(KeychainError) -> [ItemInfo] {
    try await Call.run("items") { try list(in: $0) }
  }

  /// Lists the items, blocking this thread.
  public func items() throws(KeychainError) -> [ItemInfo] {
    try Call.run("items") { try list(in: $0) }
  }

  func read<Value>(_ item: Item<Value>, in call: Call) throws -> Secret<Value>? {
    let query = try query(for: item.place, in: call.session)
    if let found = try call.session.firstItem(matching: query, includingSecret: true) {
      return try Secret(found, as: item)
    }
    explainAbsence(at: item.place, of: "get", in: call)
    return nil
  }

  /// The entries for what is at a place, less any that are dead.
  func entries(at place: Place, in call: Call) throws -> [InventoryEntry] {
    try call.session.inventory(of: query(for: place, in: call.session)).filter { !$0.isDead }
  }

  func allEntries(in call: Call) throws -> [InventoryEntry] {
    try call.session.inventory(ofAll: queriesForAll(in: call.session)).filter { !$0.isDead }
  }

  private func exists(_ place: Place, in call: Call) throws -> Bool { try !entries(at: place, in: call).isEmpty }

  private func list(in call: Call) throws -> [ItemInfo] {
    try allEntries(in: call).map { try ItemInfo($0.intactItem()) }.sorted { $0.name < $1.name }
  }
}

extension InventoryEntry {
  func intactItem() throws -> KeyfobModel.Item {
    if let item { return item }
    guard condition == .locked else { throw Failure.damagedItems(count: 1) }
    throw Failure(
      .interactionNotAllowed, "an item is locked, so it is out of reach, not gone; try again after the unlock")
  }
}
