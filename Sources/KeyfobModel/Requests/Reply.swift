package typealias Reply = Result<Outcome, Failure>

/// What a successful request yields.
package enum Outcome: Equatable, Sendable {
  case done
  case items(Matches)
  case inventory([InventoryEntry])
  case status(KeychainStatus)
  case verdict(Verdict)
  case apps(AppReport)
  case bytes(SecretBytes)
  case pulse(Pulse)
  indirect case backup(Backup)
  indirect case restored(RestoreReport)
  indirect case synced(SyncReport)
  case checked(ItemCheck)

  // Each of these throws if the reply is of another kind.

  package func matches() throws -> Matches {
    guard case .items(let matches) = self else { throw Failure.unexpectedReply }
    return matches
  }

  package func inventory() throws -> [InventoryEntry] {
    guard case .inventory(let entries) = self else { throw Failure.unexpectedReply }
    return entries
  }

  package func keychainStatus() throws -> KeychainStatus {
    guard case .status(let status) = self else { throw Failure.unexpectedReply }
    return status
  }

  package func appReport() throws -> AppReport {
    guard case .apps(let report) = self else { throw Failure.unexpectedReply }
    return report
  }

  package func bytes() throws -> SecretBytes {
    guard case .bytes(let bytes) = self else { throw Failure.unexpectedReply }
    return bytes
  }

  package func pulse() throws -> Pulse {
    guard case .pulse(let pulse) = self else { throw Failure.unexpectedReply }
    return pulse
  }

  package func backup() throws -> Backup {
    guard case .backup(let backup) = self else { throw Failure.unexpectedReply }
    return backup
  }

  package func restoreReport() throws -> RestoreReport {
    guard case .restored(let report) = self else { throw Failure.unexpectedReply }
    return report
  }

  package func syncReport() throws -> SyncReport {
    guard case .synced(let report) = self else { throw Failure.unexpectedReply }
    return report
  }

  package func verdict() throws -> Verdict {
    guard case .verdict(let verdict) = self else { throw Failure.unexpectedReply }
    return verdict
  }
}

/// At least one item, and how many more matched but could not be opened.
package struct Matches: Equatable, Sendable {
  package var items: [Item]
  package var damagedCount: Int

  package init(_ items: [Item], damagedCount: Int = 0) {
    self.items = items
    self.damagedCount = damagedCount
  }

  /// What to tell the caller about the damaged items, if there are any.
  package var damage: Failure? { damagedCount > 0 ? .damagedItems(count: damagedCount) : nil }
}

extension Failure {
  package static let unexpectedReply = Failure(
    .internalError, "the keychain answered another question; please report it")

  package static func damagedItems(count: Int) -> Failure {
    let subject = count == 1 ? "a matching item is damaged and does" : "\(count) matching items are damaged and do"
    return Failure(
      .damaged, "\(subject) not open; restore a backup, or add the item anew, which sets the old row aside")
  }
}
