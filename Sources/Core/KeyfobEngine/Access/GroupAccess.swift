import KeyfobModel

/// Which access groups one caller may read and write.
struct GroupAccess {
  private let groups: [AccessGroup]
  private let hasWildcard: Bool

  init(_ claim: AppClaim) throws {
    guard !claim.groups.isEmpty else {
      throw Failure(.missingEntitlement, "this app has no app id and no access groups; give it entitlements")
    }
    groups = claim.groups.contains(where: \.isHidden) ? claim.groups.filter { !$0.isHidden } : claim.groups
    hasWildcard = groups.contains(.wildcard)
  }

  /// The groups that a search covers; nil for all there are.
  func searchable(naming group: AccessGroup?) throws -> [AccessGroup]? {
    guard let group else { return hasWildcard ? nil : groups }
    try checkMembership(of: group)
    return [group]
  }

  /// The group that a write goes to: the one it names, else the caller's first.
  func writable(naming group: AccessGroup?) throws -> AccessGroup {
    guard let group = group ?? groups.first(where: \.takesNewItems) else {
      throw Failure(.missingEntitlement, "this app has no group to add to by default; name one in kSecAttrAccessGroup")
    }
    try checkMembership(of: group)
    guard group.takesNewItems, !group.name.isEmpty else {
      throw Failure(
        .missingEntitlement, "nothing can be written to the access group \(group.name.quoted); name another")
    }
    return group
  }

  /// The claims that a search relies on.
  func claimed(reaching group: AccessGroup?) throws -> [AccessGroup] {
    guard let group else { return hasWildcard ? [.wildcard] : groups }
    try checkMembership(of: group)
    return [claimed(for: group)]
  }

  /// The claim that gives access to a group: the group itself, or else the wildcard.
  func claimed(for group: AccessGroup) -> AccessGroup { !hasWildcard || groups.contains(group) ? group : .wildcard }

  private func checkMembership(of group: AccessGroup) throws {
    guard group.isHidden || (!hasWildcard && !groups.contains(group)) else { return }
    let own = groups.map(\.name.quoted).joined(separator: ", ")
    let advice =
      groups.contains { $0.name.hasSuffix("." + group.name) }
      ? "write its name with the team prefix" : "add it to the app's entitlements"
    throw Failure(
      .missingEntitlement, "\(group.name.quoted) is not one of this app's access groups (\(own)); \(advice)")
  }
}
