import KeyfobModel

/// Moves a whole store from one set of class keys to another, inside the caller's transaction.
struct Rekeying {
  private let store: Store
  private let old: Keyring
  private let new: Keyring
  private let date: Timestamp

  /// Both keyrings must be unlocked.
  init(store: Store, from old: Keyring, to new: Keyring, at date: Timestamp) {
    self.store = store
    self.old = old
    self.new = new
    self.date = date
  }

  func run() throws {
    let table = ItemTable(store: store)
    for shelf in ItemTable.Shelf.allCases {
      try table.forEachRow(on: shelf) { row in
        // A row whose keys do not open is damaged already, and must not stand in the way.
        guard let protection = Protection(rawValue: row.header.protection), let oldKey = old[protection],
          let itemKeys = old.cipher.open(row.keys, under: oldKey, binding: row.header.binding.keys)
        else { return }
        var row = row
        if let newKey = new[protection] {
          row.keys = try new.cipher.seal(itemKeys, under: newKey, binding: row.header.binding.keys)
          try table.replaceKeys(of: row, on: shelf)
        } else if shelf == .items {
          // Its class has no key any more. What stays is only enough to say why the item has gone.
          try table.remove(row)
          guard row.marker.isEmpty else { return }
          (row.keys, row.metadata) = ([], [])
          try table.insert(Marker(.passcodeRemoved, at: date).marking(row, under: new.device))
        }
      }
    }
    try store.replaceKeybag(with: new.keybag.stored(under: new.device))
  }
}
