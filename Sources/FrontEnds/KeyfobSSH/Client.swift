import Glibc
import KeyfobCrypto
import KeyfobModel
import KeyfobSystem

/// The program at the other end of a connection, in words for a person. It can choose these, so nothing is granted by them.
struct Client {
  /// One run of a program. A process id alone is used again.
  struct Instance: Hashable {
    let process: Int32
    let startTime: UInt64?

    init(of process: Int32) {
      self.process = process
      startTime = ProcessStatus(of: process)?.startTime
    }

    var isRunning: Bool { self == Instance(of: process) }
  }

  /// Those of ssh's options that take a value.
  private static let optionsWithValues = "BbcDEeFIiJLlmOoPpQRSWw"

  let process: Int32?
  /// With its parent, since the signer is always ssh or ssh-keygen.
  let program: String
  let isSSH: Bool
  let instance: Instance?

  init(of socket: FileDescriptor) {
    process = UnixSocket.peer(of: socket).flatMap { $0.process > 0 ? $0.process : nil }
    let path = process.flatMap(Self.path) ?? "an unknown program"
    let parent = process.flatMap(ProcessStatus.init)?.parent
    instance = process.map(Instance.init)
    program = path + (parent.flatMap(Self.path).map { ", run by " + $0 } ?? "")
    isSSH = Files.name(of: path) == "ssh"
  }

  /// What the user calls a host. Debian hashes the names in known_hosts, so for the `first` host ssh's arguments help.
  func name(of host: Binding, isFirst: Bool) -> String? { (isFirst ? destination : nil) ?? Self.knownName(of: host) }

  /// The host in ssh's arguments.
  var destination: String? {
    guard isSSH, let process else { return nil }
    return Self.text(at: "/proc/\(process)/cmdline").flatMap(Self.destination(in:))
  }

  static func destination(in commandLine: String) -> String? {
    var words = commandLine.split(separator: "\0").dropFirst()
    while let word = words.popFirst() {
      guard word.hasPrefix("-") else {
        return word.trimmingPrefix("ssh://").split(separator: "@").last.map(String.init)
      }
      // In `-vp 22` the value is the next word, and in `-vp22` it is not.
      let optionAndValue = word.dropFirst().drop { !optionsWithValues.contains($0) }
      if optionAndValue.count == 1 { _ = words.popFirst() }
    }
    return nil
  }

  /// The first name that a known_hosts file gives to a key in base 64, unless it is hashed.
  static func name(ofKey key: [UInt8], in knownHosts: String) -> String? {
    let lines = knownHosts.utf8.split(separator: UInt8(ascii: "\n"))
    let fields = lines.lazy.map { $0.split(separator: UInt8(ascii: " ")) }.first {
      $0.count > 2 && $0[0].first != UInt8(ascii: "|") && $0[2].elementsEqual(key)
    }
    return fields.flatMap { String($0[0].prefix { $0 != UInt8(ascii: ",") }) }
  }

  private static func knownName(of host: Binding) -> String? {
    guard let key = try? SecretBytes(host.hostKey.blob()).base64.revealed else { return nil }
    let home = Environment.value(of: "HOME") ?? Environment.homeOfUser ?? ""
    let files = [home + "/.ssh/known_hosts", "/etc/ssh/ssh_known_hosts"].compactMap(text)
    return name(ofKey: key, in: files.joined(separator: "\n"))
  }

  private static func path(of process: Int32) -> String? {
    Files.target(ofLink: "/proc/\(process)/exe") ?? text(at: "/proc/\(process)/comm").map { String($0.dropLast()) }
  }

  private static func text(at path: String) -> String? {
    let contents = try? Files.contents(of: path, limit: 4 << 20)
    return contents?.string
  }
}
