import KeyfobArguments
import KeyfobClient
import KeyfobModel

private enum GitAction: String, CaseIterable { case get, store, erase }

private let action = Positional<HelperAction<GitAction>>("OPERATION", help: "Git adds this itself.")

extension Command {
  static let gitCredential = Command(
    "git-credential", summary: "Keep git's passwords and tokens.",
    details: """
      Git runs this as its credential helper. A symbolic link to keyfob named git-credential-keyfob does the same.

      It uses only the items that it stored, which can be read from the first unlock on. If the keychain is locked, \
      git stops and does not ask for the password.
      """,
    positionals: [action], options: [CredentialHelper.syncFlag],
    examples: [.init("git config --global credential.helper '!keyfob git-credential'", "Use it for every repository:")]
  ) { arguments in
    switch arguments[action].known {
    case .get:
      do {
        try GitRequest()?.answer()
      } catch {
        // Git ignores a helper's exit code, and would go on as if nothing were stored.
        try? Console.print("quit=1")
        throw error
      }
    case .store: try GitRequest()?.store(sync: CredentialHelper.wantsSync(arguments))
    case .erase: try GitRequest()?.erase()
    // The protocol keeps other operations for later versions of git.
    case nil: break
    }
  }
}

private struct GitRequest {
  /// Kept beside the password, as secret extras of the same names.
  private static let companions = ["password_expiry_utc", "oauth_refresh_token"]

  private let message: GitMessage
  private let items: HelperItems

  /// Reads standard input. Nil if that names no place, so that it can never match every item.
  init?() throws {
    message = try GitMessage.read(keeping: ["protocol", "host", "path", "username", "password"] + Self.companions)
    let (authority, path) = try (message.text("host") ?? "", message.text("path") ?? "")
    guard let scheme = try message.text("protocol"), !scheme.isEmpty, !(authority + path).isEmpty else { return nil }
    var query = CredentialHelper.git.query(Site(scheme: scheme, authority: authority, gitPath: path).attributes)
    query.attributes[.account] = try message.text("username").map { .text($0) }
    query.discriminator = CredentialHelper.git.discriminator
    items = try HelperItems(matching: query)
  }

  func answer() throws {
    guard let item = try items.read().first, let secret = item.secret else { return }
    var reply = GitMessage()
    try reply.add("username", SecretBytes(utf8: item[.account]?.text ?? ""))
    try reply.add("password", secret.value)
    for key in Self.companions { try reply.add(key, secret.extras[key]) }
    try reply.write()
  }

  func store(sync: Bool) throws {
    guard message["username"] != nil, let password = message["password"] else { return }
    var values = ItemValues(value: password)
    for key in Self.companions { values.secretExtras[key] = message[key] ?? SecretBytes(utf8: "") }
    try items.store(values, sync: sync)
  }

  func erase() throws { try items.erase(ifPasswordIs: message["password"]) }
}

extension Site {
  /// Git joins the port to the host, and drops a path's first slash. A certificate's file is a path with no host.
  fileprivate init(scheme: String, authority: String, gitPath: String) {
    var (host, port): (Substring, Int?) = (authority[...], nil)
    if let colon = host.lastIndex(of: ":"), let number = UInt16(host[colon...].dropFirst()), number > 0 {
      (host, port) = (host[..<colon], Int(number))
    }
    if host.first == "[", host.last == "]" { host = host.dropFirst().dropLast() }
    self.init(scheme: scheme, host: String(host), port: port, path: host.isEmpty ? gitPath : "/" + gitPath)
  }
}
