import Glibc
import KeyfobEngine
import Synchronization

/// Reports that this user's screen has locked, or that the machine is about to sleep, for as long as it is kept.
package final class SessionWatcher: Sendable {
  private let watch: BusWatch

  /// `onLock` runs on the watcher's thread. Sleep waits for it to return, as long as logind allows.
  package init(busAddress: String? = nil, onLock: @escaping @Sendable (_ why: String) -> Void) {
    watch = BusWatch(address: busAddress ?? BusConnection.systemAddress, listener: LoginListener(onLock: onLock))
  }
}

private final class LoginListener: BusListener {
  private static let service = "org.freedesktop.login1"
  private static let session = "org.freedesktop.login1.Session"
  private static let manager = BusObject(
    service: service, path: "/org/freedesktop/login1", interface: "org.freedesktop.login1.Manager")

  private let onLock: @Sendable (String) -> Void
  /// logind puts off sleep while this is open.
  private let inhibitor = Mutex<FileDescriptor?>(nil)

  private var soon: Deadline { Deadline(after: .seconds(3)) }

  init(onLock: @escaping @Sendable (String) -> Void) { self.onLock = onLock }

  func subscribe(on bus: BusConnection) throws(BusError) {
    let rules = [
      "interface='\(Self.manager.interface)',member='PrepareForSleep'",
      "interface='\(Self.session)',member='Lock'",
      "interface='org.freedesktop.DBus.Properties',member='PropertiesChanged',arg0='\(Self.session)'",
    ]
    for rule in rules { try bus.subscribe(to: rule, from: Self.service, by: soon) }
    try bus.subscribe(toOwnerOf: Self.service, by: soon)
    delaySleep(on: bus)
  }

  func handle(_ signal: BusMessage, on bus: BusConnection) {
    switch signal.member {
    case "PrepareForSleep" where signal[0]?.bool == true:
      onLock("the machine is going to sleep")
      inhibitor.withLock { $0 = nil }
    case "PrepareForSleep": delaySleep(on: bus)
    case "NameOwnerChanged" where signal[2]?.text != "": delaySleep(on: bus)
    case "Lock", "PropertiesChanged":
      guard signal.member == "Lock" || signal[1]?["LockedHint"]?.bool == true else { return }
      if isOwnSession(signal.path, on: bus) { onLock("the screen was locked") }
    default: break
    }
  }

  private func isOwnSession(_ path: String?, on bus: BusConnection) -> Bool {
    guard let path else { return false }
    let session = BusObject(service: Self.service, path: path, interface: Self.session)
    return (try? bus.property("User", of: session, by: soon))?.elements?.first?.integer == Int64(geteuid())
  }

  private func delaySleep(on bus: BusConnection) {
    let arguments = ["sleep", "Keyfob", "Locking the keychain", "delay"].map(BusValue.string)
    let file = (try? bus.call("Inhibit", arguments, on: Self.manager, by: soon))?[0]?.file
    inhibitor.withLock { $0 = file }
  }
}
