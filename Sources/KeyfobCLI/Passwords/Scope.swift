import KeyfobArguments
import KeyfobModel

/// The access groups that a command works in: the command line's own, or with the user's authority another app's or all.
struct Scope {
  let keychain: Keychain
  /// Nil for all.
  let group: AccessGroup?
  private let passcode: SecretBytes?

  /// The command line's own group unless another is named; `*` is all of them.
  init(group name: String?, in arguments: Arguments) throws {
    keychain = try Keychain()
    group = name == AccessGroup.wildcard.name ? nil : name.map(AccessGroup.init) ?? .commandLine
    passcode = group == .commandLine ? nil : try PasscodeInput.authority(over: keychain, in: arguments)
  }

  @discardableResult
  func perform(_ operation: Operation, interaction: AuthenticationOptions.Interaction = .allow) throws -> Outcome {
    var request = Request(operation)
    request.passcode = passcode
    request.authentication.interaction = interaction
    return try keychain.send(request, as: group == .commandLine ? .commandLine : .system)
  }

  func narrowing(_ query: Query) -> Query {
    var query = query
    query.group = group ?? query.group
    return query
  }

  /// Finding none is not an error here.
  func find(_ query: Query, includingSecrets: Bool, interaction: AuthenticationOptions.Interaction = .allow) throws
    -> Matches
  {
    do {
      return try perform(
        .copy(narrowing(query), limit: nil, includingSecrets: includingSecrets), interaction: interaction
      ).matches()
    } catch let failure as Failure where failure.status == .itemNotFound {
      return Matches([])
    }
  }

  func inventory(_ query: Query) throws -> [InventoryEntry] { try perform(.inventory(narrowing(query))).inventory() }

  /// The matches, with no secrets and no prompts. Throws if one is locked, and counts the damaged.
  func survey(_ query: Query) throws -> Matches {
    let entries: [InventoryEntry]
    do {
      entries = try inventory(query)
    } catch let failure as Failure where failure.status == .damaged {
      // A search can go around a bad page.
      return try find(query, includingSecrets: false, interaction: .skip)
    }
    guard !entries.contains(where: { $0.condition == .locked }) else {
      throw Failure(
        .interactionNotAllowed, "the keychain is locked, so items are out of reach, not gone; run `keyfob unlock`")
    }
    return Matches(entries.compactMap(\.item), damagedCount: entries.count { $0.condition == .damaged })
  }

  /// The same, but damage is an error if nothing else matches, since it may be what was meant.
  func items(_ query: Query) throws -> [Item] {
    let matches = try survey(query)
    if matches.items.isEmpty, let damage = matches.damage { throw damage }
    return matches.items
  }
}
