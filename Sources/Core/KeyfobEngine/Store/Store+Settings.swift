import KeyfobModel

/// The small values that the store keeps by name.
extension Store {
  /// Nil if it was never set. One that does not decode is damage.
  func setting<Value: ByteCodable>(_ name: String) throws -> Value? {
    try database.first("SELECT value FROM setting WHERE name = ?", [.text(name)]) {
      guard let value = try? Value(decoding: SecretBytes($0.bytes(0))) else {
        throw Failure.damagedStore(database.path, "its record of \(name) is unreadable")
      }
      return value
    }
  }

  func set(_ value: some ByteCodable, as name: String) throws {
    try database.run("INSERT OR REPLACE INTO setting VALUES(?, ?)", [.text(name), .blob(value.encoded().revealed)])
  }

  func removeSetting(_ name: String) throws { try database.run("DELETE FROM setting WHERE name = ?", [.text(name)]) }

  /// In order. The rest of each name must be ASCII.
  func settingNames(startingWith prefix: String) throws -> [String] {
    let sql = "SELECT name FROM setting WHERE name >= ? AND name < ? ORDER BY name"
    return try database.all(sql, [.text(prefix), .text(prefix + "\u{7F}")]) { $0.text(0) }
  }
}
