extension Subprocess {
  /// A real keyfobd for the keychain in `home`, once it is serving. It is killed when the last reference goes.
  package static func daemon(in home: String, arguments: [String] = [], environment: [String: String] = [:]) throws
    -> Subprocess
  {
    let daemon = try Subprocess(
      [Project.executable("keyfobd")] + arguments, environment: environment.merging(["KEYFOB_HOME": home]) { $1 })
    try waitUntil("the daemon serves") {
      guard daemon.isRunning else { throw Problem(description: "keyfobd ended: \(daemon.errorsSoFar)") }
      return daemon.errorsSoFar.contains("keyfobd: serving")
    }
    return daemon
  }
}
