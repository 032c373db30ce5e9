import KeyfobClient
import KeyfobEngine
import KeyfobModel

/// The keychain as the command line sees it: as an app of its own, whatever entitlements the environment names.
struct Keychain {
  private let host: FolderHost

  init() throws { host = try FolderHost.standard() }

  init(synchronizer: any Synchronizer) throws { host = FolderHost(try KeychainFolder(), synchronizer: synchronizer) }

  var folder: KeychainFolder { host.folder }

  @discardableResult
  func perform(_ operation: Operation) throws -> Outcome {
    try send(Request(operation), as: .commandLine)
  }

  /// Acts for the user, in every app's groups. That takes the passcode, if there is one.
  @discardableResult
  func administer(_ operation: Operation, passcode: SecretBytes?) throws -> Outcome {
    var request = Request(operation)
    request.passcode = passcode
    return try send(request, as: .system)
  }

  func send(_ request: Request, as claim: AppClaim) throws -> Outcome {
    try Session(host: host, claim: claim).perform(request)
  }

  func close() { host.close() }

  func status() throws -> KeychainStatus { try perform(.status).keychainStatus() }

  /// Every match. Finding none is not an error here.
  func list(_ query: Query, includingSecrets: Bool = false) throws -> Matches {
    do {
      return try perform(.copy(query, limit: nil, includingSecrets: includingSecrets)).matches()
    } catch let failure as Failure where failure.status == .itemNotFound {
      return Matches([])
    }
  }
}
