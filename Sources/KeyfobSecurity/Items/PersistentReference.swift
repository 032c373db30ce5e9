import Foundation
import KeyfobModel

/// Names an item for as long as it exists: four bytes of class, then its UUID. It grants no access.
struct PersistentReference {
  let className: String
  let id: ItemID

  init(_ item: Item) {
    className = item.itemClass.rawValue
    id = item.id
  }

  init(_ entry: DictionaryEntry) throws {
    guard let data = entry.data, let id = ItemID(bytes: Array(data.dropFirst(4).prefix(ItemID.length + 1))),
      let className = String(validating: data.prefix(4), as: UTF8.self), ItemClass.appleNames.contains(className)
    else { throw entry.wrongType("kSecValuePersistentRef", takes: "the Data that kSecReturnPersistentRef returned") }
    self.className = className
    self.id = id
  }

  var foundationObject: NSData { Data(className.utf8 + id.bytes) as NSData }
}

extension ItemClass {
  static let appleNames: [String] = ["genp", "inet", "cert", "keys", "idnt"]
}
