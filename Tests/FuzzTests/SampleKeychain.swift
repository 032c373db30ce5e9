import Foundation
import KeyfobEngine
import KeyfobModel

/// An engine in memory, with one item that has every part and one that is ThisDeviceOnly.
struct SampleKeychain {
  static let query = Query(.genericPassword, [.service: .text("mail"), .account: .text("ada")])

  static var values: ItemValues {
    var values = ItemValues(query.attributes, value: SecretBytes(utf8: "secret"))
    (values.attributes[.creator], values.attributes[.generic]) = (.integer(7), .data([0xFF]))
    (values.isSynchronizable, values.discriminator, values.tags) = (true, [1], [Tag(name: "n", value: "v")])
    (values.extras, values.secretExtras) = (
      [Extras.folder: SecretBytes(utf8: "f")], [Extras.notes: SecretBytes(utf8: "n")]
    )
    return values
  }

  let engine = Engine(Surroundings())
  let item: Item

  init() throws {
    var local = ItemValues([.server: .text("example.com"), .port: .integer(8)])
    local.protection = .whenUnlockedThisDeviceOnly
    for operation: KeyfobModel.Operation in [.add(.genericPassword, Self.values), .add(.internetPassword, local)] {
      _ = try engine.handle(Request(operation), from: .commandLine).get()
    }
    let read = Request(.copy(Self.query, limit: 1, includingSecrets: true))
    item = try engine.handle(read, from: .commandLine).get().matches().items[0]
  }

  /// The pages of a store under Tests, less the schema's.
  static func pages(ofFile path: String) throws -> [SecretBytes] {
    let file = Array(
      try Data(contentsOf: URL(filePath: #filePath).deletingLastPathComponent().appending(path: "../" + path)))
    return stride(from: 4096, to: min(file.count, 4096 * 14), by: 4096).map { SecretBytes(Array(file[$0..<$0 + 4096])) }
  }
}
