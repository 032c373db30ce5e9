/// The name of a set of items that some apps share. Names compare by bytes.
package struct AccessGroup: Hashable, Sendable {
  package let name: String

  package init(_ name: String) { self.name = name }

  /// Claiming this claims every group.
  package static let wildcard = AccessGroup("*")
  /// Reserved for smart cards, and read-only.
  package static let token = AccessGroup("com.apple.token")
  /// Where the command line keeps its own items.
  package static let commandLine = AccessGroup("keyfob.cli")
  package static let passkeys = AccessGroup("keyfob.passkeys")
  package static let sshKeys = AccessGroup("keyfob.ssh")
  /// Where the engine keeps earlier values.
  package static let history = AccessGroup("keyfob.history")
  /// Where the engine keeps what opens the enclave keys that their programs hold.
  package static let sealingKeys = AccessGroup("keyfob.sealing")
  /// Where the Secret Service keeps the items that unsandboxed programs share. Its other groups add a dot and a name.
  package static let secretService = AccessGroup("secret-service")

  /// Whether it is the engine's own. No request can name such a group, and searches and counts leave it out.
  package var isHidden: Bool { self == .history || self == .sealingKeys }

  /// False of the wildcard, which is no group, and of the one for smart cards.
  package var takesNewItems: Bool { self != .wildcard && self != .token }

  /// Whether it has keys that the engine signs with. The user can list, add and delete those, but reading one takes the
  /// passcode.
  package var holdsSigningKeys: Bool { self == .passkeys || self == .sshKeys }

  /// Whether it is Keyfob's own, and so never an app's for being the first to ask.
  package var isReserved: Bool {
    self == .wildcard || self == .commandLine || isHidden || holdsSigningKeys || isOfSecretService
  }

  package var isOfSecretService: Bool { (name + ".").utf8.starts(with: (Self.secretService.name + ".").utf8) }

  package static func == (lhs: AccessGroup, rhs: AccessGroup) -> Bool { lhs.name.hasSameBytes(as: rhs.name) }
}

extension AccessGroup: ByteCodable {
  package init(from reader: inout ByteReader) throws { self.init(try reader.text()) }
  package func write(to writer: inout ByteWriter) { writer.write(text: name) }
}

extension AccessGroup {
  /// Whether its items are the user's own, and not an app's. Only those may be marked to sync, or kept after they go.
  package var isUsers: Bool {
    self == .commandLine || holdsSigningKeys || (isOfSecretService && name != Self.secretService.name + ".portal")
  }
}
