import Foundation
import Security

/// An ordinary keychain program, for tests that need a process of their own. Each call prints its status on a line.
@main
enum Probe {
  static let usage = """
    usage: KeyfobProbe add|update SERVICE ACCOUNT    the value is standard input
           KeyfobProbe read|group SERVICE ACCOUNT    prints the value, or the access group, after the status
           KeyfobProbe fork SERVICE ACCOUNT          reads, then in a forked child, then again
           KeyfobProbe delete SERVICE ACCOUNT
           KeyfobProbe add-many SERVICE COUNT        the accounts are 0, 1, ... and the values SERVICE/ACCOUNT

    """

  static func main() {
    let words = Array(CommandLine.arguments.dropFirst())
    guard words.count == 3 else { refuse() }
    let (service, account) = (words[1], words[2])
    switch words[0] {
    case "add": add(service, account, value: input())
    case "update":
      report(SecItemUpdate(query(service, account) as CFDictionary, [kSecValueData as String: input()] as CFDictionary))
    case "delete": report(SecItemDelete(query(service, account) as CFDictionary))
    case "read":
      let (status, result) = copy(service, account, returning: kSecReturnData)
      report(status, (result as? Data).map { String(decoding: $0, as: UTF8.self) })
    case "group":
      let (status, result) = copy(service, account, returning: kSecReturnAttributes)
      report(status, (result as? [String: Any])?[kSecAttrAccessGroup as String] as? String)
    case "fork":
      func read() { report(copy(service, account, returning: kSecReturnData).0) }
      read()
      // Swift marks `fork` as unavailable.
      let child = unsafeBitCast(dlsym(dlopen(nil, RTLD_NOW), "fork"), to: (@convention(c) () -> pid_t).self)()
      if child != 0 { waitpid(child, nil, 0) }
      read()
    case "add-many":
      guard let count = UInt(words[2]) else { refuse() }
      for index in 0..<count { add(service, "\(index)", value: Data("\(service)/\(index)".utf8)) }
    default: refuse()
    }
  }

  private static func query(_ service: String, _ account: String) -> [String: Any] {
    [
      kSecClass as String: kSecClassGenericPassword, kSecAttrService as String: service,
      kSecAttrAccount as String: account,
    ]
  }

  private static func add(_ service: String, _ account: String, value: Data) {
    var item = query(service, account)
    item[kSecValueData as String] = value
    report(SecItemAdd(item as CFDictionary, nil))
  }

  private static func copy(_ service: String, _ account: String, returning key: CFString) -> (OSStatus, CFTypeRef?) {
    var search = query(service, account)
    search[key as String] = true
    var result: CFTypeRef?
    let status = SecItemCopyMatching(search as CFDictionary, &result)
    return (status, result)
  }

  private static func input() -> Data { FileHandle.standardInput.readDataToEndOfFile() }

  /// Unbuffered, so that what a killed probe printed is what it had been told.
  private static func report(_ status: OSStatus, _ detail: String? = nil) {
    FileHandle.standardOutput.write(Data("\(status)\(detail.map { " " + $0 } ?? "")\n".utf8))
  }

  private static func refuse() -> Never {
    FileHandle.standardError.write(Data(usage.utf8))
    exit(2)
  }
}
