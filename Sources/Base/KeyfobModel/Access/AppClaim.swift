/// What a program says about itself: its app id, and the groups and sites that it wants to use.
package struct AppClaim: Hashable, Sendable {
  package static let maximumGroupCount = 256
  package static let maximumNameLength = 1024

  /// Empty for a program with no entitlements.
  package let appID: String
  /// In iOS's order: keychain groups, the app id, application groups. New items go to the first.
  package let groups: [AccessGroup]
  /// The sites whose logins it may ask the user for. The claim's encoding is frozen, and leaves them out.
  package private(set) var webDomains: [WebDomain] = []

  /// Throws if a name is empty or too long, or if there are too many.
  package init(
    appID: String, keychainGroups: [String] = [], applicationGroups: [String] = [], associatedDomains: [String] = []
  ) throws {
    self = try AppClaim(appID: appID, groups: (keychainGroups + [appID] + applicationGroups).map(AccessGroup.init))
      .with(webDomains: associatedDomains.compactMap(WebDomain.init(entitlement:)))
  }

  package init(appID: String, groups: [AccessGroup]) throws {
    guard groups.count <= Self.maximumGroupCount else {
      throw Failure(.badParameter, "an app may have at most \(Self.maximumGroupCount) access groups; remove some")
    }
    guard appID.utf8.count <= Self.maximumNameLength,
      groups.allSatisfy({ (1...Self.maximumNameLength).contains($0.name.utf8.count) })
    else {
      throw Failure(
        .badParameter, "give the app id and each access group a name of 1 to \(Self.maximumNameLength) bytes")
    }
    self.init(uncheckedID: appID, groups: groups.withoutRepeats())
  }

  private init(uncheckedID: String, groups: [AccessGroup]) {
    self.appID = uncheckedID
    self.groups = groups
  }

  /// The same claim, for these sites. Throws if there are too many.
  package func with(webDomains: [WebDomain]) throws -> AppClaim {
    guard webDomains.count <= Self.maximumGroupCount else {
      throw Failure(.badParameter, "an app may have at most \(Self.maximumGroupCount) web domains; remove some")
    }
    var claim = self
    claim.webDomains = webDomains.withoutRepeats()
    return claim
  }

  /// A program with no entitlements at all, whose every keychain call is refused.
  package static let unentitled = AppClaim(uncheckedID: "", groups: [])
  /// The host itself, which sees every group.
  package static let system = AppClaim(uncheckedID: "keyfob.system", groups: [.wildcard])
  package static let commandLine = AppClaim(uncheckedID: AccessGroup.commandLine.name, groups: [.commandLine])
  /// The command line, with the keys that the engine signs with for the user.
  package static let user = AppClaim(uncheckedID: commandLine.appID, groups: [.commandLine, .passkeys, .sshKeys])
}

extension AppClaim: ByteCodable {
  package init(from reader: inout ByteReader) throws { try self.init(appID: reader.text(), groups: reader.read()) }
  package func write(to writer: inout ByteWriter) {
    writer.write(appID)
    writer.write(groups)
  }
}
