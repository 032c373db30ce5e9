import Glibc
import KeyfobEngine
import KeyfobModel

/// Where the person behind a process can be asked.
struct PromptPlace {
  private static let displayNames = ["DISPLAY", "WAYLAND_DISPLAY"]
  /// What pinentry inherits from the daemon. A caller has no say in these, since some can name code to run.
  private static let inheritedNames = [
    "PATH", "HOME", "LANG", "LANGUAGE", "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "XDG_DATA_DIRS",
    "DBUS_SESSION_BUS_ADDRESS",
  ]

  let terminal: CallerTerminal?
  let hasDisplay: Bool
  /// False for a terminal that is not known to take UTF-8, where some of its bytes could be controls.
  let showsUnicode: Bool
  let terminalType: String
  let environment: [String: String]

  /// Nil if there is nobody to ask.
  init?(of process: Int32?, own: (String) -> String?) {
    let caller = process.map(Self.environment(of:)) ?? [:]
    terminal = process.flatMap(CallerTerminal.init(of:))
    var environment: [String: String] = [:]
    // Someone at a terminal with no display, as over SSH, would not see the daemon's.
    let isCallerPresent = terminal != nil || Self.displayNames.contains { caller[$0] != nil }
    for name in Self.displayNames + ["XAUTHORITY"] { environment[name] = isCallerPresent ? caller[name] : own(name) }
    let isDisplayKnown = Self.displayNames.contains { environment[$0] != nil }
    hasDisplay = isDisplayKnown
    guard terminal != nil || isDisplayKnown else { return nil }

    for name in Self.inheritedNames { environment[name] = own(name) }
    // Without a bus, pinentry-gnome3 uses the terminal rather than a desktop that the caller is not at.
    if !hasDisplay { environment["DBUS_SESSION_BUS_ADDRESS"] = nil }
    let locale = (caller["LC_ALL"] ?? caller["LC_CTYPE"] ?? caller["LANG"] ?? "").lowercased()
    showsUnicode = terminal == nil || locale.hasSuffix("utf-8") || locale.hasSuffix("utf8")
    terminalType = caller["TERM"].flatMap { Self.isPlainName($0) ? $0 : nil } ?? "vt100"
    // The caller's own locale may be a path, or not installed here.
    environment["LC_CTYPE"] = "C.UTF-8"
    self.environment = environment
  }

  private static func isPlainName(_ name: String) -> Bool {
    name.utf8.count <= 64 && name.utf8.allSatisfy { $0 < 0x80 && isalnum(Int32($0)) != 0 || "-+._".utf8.contains($0) }
  }

  private static func environment(of process: Int32) -> [String: String] {
    let wanted = displayNames + ["XAUTHORITY", "TERM", "LC_ALL", "LC_CTYPE", "LANG"]
    let file = try? FileDescriptor(opening: "/proc/\(process)/environ", flags: O_RDONLY)
    guard let contents = try? file?.readAll(limit: 4 << 20) else { return [:] }
    // The other variables may hold secrets, so they are not copied out.
    return contents.withUnsafeBytes { bytes in
      var variables: [String: String] = [:]
      for entry in bytes.split(separator: 0) where entry.count <= PATH_MAX {
        let parts = entry.split(separator: UInt8(ascii: "="), maxSplits: 1)
        guard parts.count == 2, let name = wanted.first(where: { $0.utf8.elementsEqual(parts[0]) }) else { continue }
        variables[name] = variables[name] ?? String(decoding: parts[1], as: UTF8.self)
      }
      return variables
    }
  }
}
