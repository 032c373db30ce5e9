/// What an add gives a new item, or an update changes. Whatever is left out keeps its default or its old value.
package struct ItemValues: Equatable, Sendable {
  package var attributes: AttributeSet
  package var value: SecretBytes?
  package var group: AccessGroup?
  /// Giving this without `accessFlags` drops an item's access control.
  package var protection: Protection?
  package var accessFlags: AccessFlags?
  package var isSynchronizable: Bool?
  package var discriminator: [UInt8]?
  package var tags: [Tag]?
  /// Merged into the item's extras; an empty value removes one.
  package var extras: [String: SecretBytes] = [:]
  package var secretExtras: [String: SecretBytes] = [:]

  package init(_ attributes: AttributeSet = [:], value: SecretBytes? = nil) {
    self.attributes = attributes
    self.value = value
  }
}
