import Foundation
import KeyfobModel

/// Which `kSecReturn…` keys are true.
struct ResultShape: OptionSet {
  let rawValue: UInt8

  static let data = ResultShape(rawValue: 1 << 0)
  static let attributes = ResultShape(rawValue: 1 << 1)
  static let reference = ResultShape(rawValue: 1 << 2)
  static let persistentReference = ResultShape(rawValue: 1 << 3)
}

/// Presents an item in the shape that the caller asked for.
struct ItemResult {
  let shape: ResultShape

  func object(forFound item: Item) -> AnyObject? {
    // A search gives the attributes with any dictionary, asked for or not.
    object(for: item, value: item.secret?.value, includingAttributes: true) { attributes in
      attributes[Attribute.tombstone.code] = AttributeValue.integer(0).foundationObject
      attributes[Attribute.user.code] = NSData()
      attributes[Attribute.accessControl.code] = accessControl(of: item)
    }
  }

  func object(forAdded item: Item, with values: ItemValues) -> AnyObject? {
    object(for: item, value: values.value, includingAttributes: !shape.isDisjoint(with: [.attributes, .reference])) {
      if values.accessFlags != nil { $0[Attribute.accessControl.code] = accessControl(of: item) }
    }
  }

  private func object(
    for item: Item, value: SecretBytes?, includingAttributes: Bool, addMore: (inout [String: AnyObject]) -> Void
  ) -> AnyObject? {
    switch shape {
    case [], .reference: return nil
    case .data: return value?.foundationObject
    case .persistentReference: return PersistentReference(item).foundationObject
    default: break
    }
    var dictionary: [String: AnyObject] = [:]
    if includingAttributes {
      dictionary = attributes(of: item)
      addMore(&dictionary)
    }
    if shape.contains(.data) { dictionary[Key.data] = value?.foundationObject }
    if shape.contains(.reference) { dictionary[Key.itemClass] = item.itemClass.rawValue as NSString }
    if shape.contains(.persistentReference) {
      dictionary[Key.persistentReference] = PersistentReference(item).foundationObject
    }
    return dictionary as NSDictionary
  }

  private func attributes(of item: Item) -> [String: AnyObject] {
    var attributes = item.metadata.attributes
    attributes[.accessGroup] = .text(item.group.name)
    attributes[.protection] = .text(item.protection.rawValue)
    attributes[.synchronizable] = .boolean(item.isSynchronizable)
    attributes[.revision] = .data(item.revision.bytes)
    var dictionary = [String: AnyObject](minimumCapacity: attributes.entries.count + 6)
    for entry in attributes.entries { dictionary[entry.attribute.code] = entry.value.foundationObject }
    return dictionary
  }

  private func accessControl(of item: Item) -> SecAccessControl {
    SecAccessControl(item.protection, flags: item.accessFlags, isOfPlainItem: item.accessFlags.isEmpty)
  }
}
