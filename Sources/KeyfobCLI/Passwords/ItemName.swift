import KeyfobModel

extension Item {
  /// Matches this item and its synchronizable or local twin, and no other: not one of another realm or group.
  var queryByName: Query {
    var query = Query(itemClass)
    for field in itemClass.schema.ownKey {
      query.attributes[field.attribute] = self[field.attribute] ?? field.kind.emptyValue
    }
    (query.group, query.discriminator) = (group, metadata.discriminator)
    return query
  }
}

extension [Item] {
  /// Of several passwords for one login, the one that its name stands for. Reading and writing must agree on it.
  var principal: Item? { first(where: \.metadata.discriminator.isEmpty) ?? first }

  /// Those that are neither `item` nor its twin.
  func others(than item: Item) -> [Item] {
    let name = item.queryByName
    return filter { $0.queryByName != name }
  }
}
