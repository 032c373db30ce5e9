import KeyfobClient
import KeyfobEngine
import KeyfobModel

/// The keychain as the command line sees it: as an app of its own, whatever entitlements the environment names.
struct Keychain {
  private let host: FolderHost

  init() throws { host = try FolderHost.standard() }

  var folder: KeychainFolder { host.folder }

  @discardableResult
  func perform(_ operation: Operation) throws -> Outcome {
    try Session(host: host, claim: .commandLine).perform(Request(operation))
  }

  /// Every match, without secrets. Finding none is not an error here.
  func list(_ query: Query) throws -> Matches {
    do {
      return try perform(.copy(query, limit: nil, includingSecrets: false)).matches()
    } catch let failure as Failure where failure.status == .itemNotFound {
      return Matches([])
    }
  }
}
