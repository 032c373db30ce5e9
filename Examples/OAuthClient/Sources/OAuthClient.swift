import Glibc

@main
enum OAuthClient {
  static func main() async {
    let words = Array(CommandLine.arguments.dropFirst())
    let client = Client(server: Server(path: words.first ?? ""))
    do {
      switch (words.dropFirst().first, words.count) {
      case ("sign-in", 3): try await client.signIn(as: words[2])
      case ("whoami", 2): print(try await client.whoAmI())
      case ("sign-out", 2): try await client.signOut()
      case ("expire", 2): try client.server.expireAccessToken()
      case ("refreshes", 2): print(try client.server.refreshCount())
      default: fail("Usage: OAuthClient SERVER-FILE sign-in USER | whoami | sign-out | expire | refreshes", code: 2)
      }
    } catch {
      fail("OAuthClient: \(error)", code: 1)
    }
  }

  private static func fail(_ message: String, code: Int32) -> Never {
    _ = write(STDERR_FILENO, message + "\n", message.utf8.count + 1)
    exit(code)
  }
}
