extension Array where Element: Hashable {
  /// The first of each element, in order.
  @inlinable
  package func withoutRepeats() -> [Element] {
    // Most requests name one group, and should not pay for a set.
    guard count > 1 else { return self }
    var seen: Set<Element> = []
    return filter { seen.insert($0).inserted }
  }
}
