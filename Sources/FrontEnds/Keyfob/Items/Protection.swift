import KeyfobModel

/// When an item can be read, where it may go, and who must be there.
///
/// It is one choice and not a set of flags, so a synced item that is device-only or needs a fingerprint has no spelling,
/// and nor has an item that is always readable.
public enum Protection: Hashable, Sendable {
  /// When an item can be read.
  public enum Availability: Hashable, Sendable {
    /// Only while the keychain is unlocked.
    case whenUnlocked
    /// From the first unlock until the daemon stops, for work that goes on behind a locked screen.
    case afterFirstUnlock
  }

  /// What a person must show before an item is read or changed.
  public enum Presence: Hashable, Sendable {
    /// A finger, or the passcode.
    case user
    /// Any enrolled finger.
    case biometry
    /// A finger from the set that is enrolled now. The item dies, and is absent, once that set changes.
    case currentBiometry
    /// The passcode.
    case passcode
  }

  /// Tied to this machine. With `.whenUnlocked`, this is the default.
  case thisDeviceOnly(Availability, requiring: Presence? = nil)
  /// Not synchronizable, and in a class that may move to another machine.
  case local(Availability, requiring: Presence? = nil)
  /// Marked as synchronizable.
  case synced(Availability)
  /// Tied to this machine, and dies for good if the passcode is removed.
  case whenPasscodeSet(requiring: Presence? = nil)

  /// Readable while unlocked, and tied to this machine.
  public static let `default`: Protection = .thisDeviceOnly(.whenUnlocked)
}

extension Protection {
  var protectionClass: KeyfobModel.Protection {
    switch self {
    case .thisDeviceOnly(.whenUnlocked, _): .whenUnlockedThisDeviceOnly
    case .thisDeviceOnly(.afterFirstUnlock, _): .afterFirstUnlockThisDeviceOnly
    case .local(.whenUnlocked, _), .synced(.whenUnlocked): .whenUnlocked
    case .local(.afterFirstUnlock, _), .synced(.afterFirstUnlock): .afterFirstUnlock
    case .whenPasscodeSet: .whenPasscodeSetThisDeviceOnly
    }
  }

  /// Says everything, so that nothing is inherited from the item that was there before.
  var values: ItemValues {
    var values = ItemValues()
    values.protection = protectionClass
    switch self {
    case .synced: values.isSynchronizable = true
    case .thisDeviceOnly(_, let presence), .local(_, let presence), .whenPasscodeSet(let presence):
      values.isSynchronizable = false
      values.accessFlags = presence?.flags
    }
    return values
  }

  /// Nil for what only Apple's API can write.
  init?(of item: KeyfobModel.Item) {
    let flags = item.accessFlags.subtracting(.privateKeyUsage)
    let presence = Presence.all.first { $0.flags == flags }
    guard presence != nil || flags.isEmpty else { return nil }
    switch (item.protection, item.isSynchronizable) {
    case (.whenUnlockedThisDeviceOnly, false): self = .thisDeviceOnly(.whenUnlocked, requiring: presence)
    case (.afterFirstUnlockThisDeviceOnly, false): self = .thisDeviceOnly(.afterFirstUnlock, requiring: presence)
    case (.whenUnlocked, false): self = .local(.whenUnlocked, requiring: presence)
    case (.afterFirstUnlock, false): self = .local(.afterFirstUnlock, requiring: presence)
    case (.whenPasscodeSetThisDeviceOnly, false): self = .whenPasscodeSet(requiring: presence)
    case (.whenUnlocked, true) where flags.isEmpty: self = .synced(.whenUnlocked)
    case (.afterFirstUnlock, true) where flags.isEmpty: self = .synced(.afterFirstUnlock)
    default: return nil
    }
  }
}

extension Protection.Presence {
  fileprivate static let all: [Self] = [.user, .biometry, .currentBiometry, .passcode]

  fileprivate var flags: AccessFlags {
    switch self {
    case .user: .userPresence
    case .biometry: .biometryAny
    case .currentBiometry: .biometryCurrentSet
    case .passcode: .devicePasscode
    }
  }
}
