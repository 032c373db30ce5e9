/// The largest things that a keychain takes.
package enum Limits {
  /// An item's value. Its secret extras may take as much again.
  package static let secretSize = 16 << 20
  /// One attribute, tag or discriminator, and all the extras beside the attributes.
  package static let attributeSize = 64 << 10
  package static let tagCount = 256
}
