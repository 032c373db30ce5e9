import Glibc
import KeyfobEngine
import KeyfobModel
import Synchronization

/// One app's connection to one keychain.
package struct Session: Sendable {
  /// Gives the session for a call that has no scope, or nil to leave that call alone.
  package typealias Adopter = @Sendable () -> Session?

  /// Takes the place of the program's own keychain and identity, for the calls made inside its scope.
  @TaskLocal package static var scoped: Session?
  private static let adopter = Mutex<Adopter?>(nil)

  package let host: any KeychainHost
  package let claim: AppClaim
  /// Receives each explanation. While there is none, no work goes into finding out why a search failed.
  package var listener: (@Sendable (_ call: String, _ failure: Failure) -> Void)?

  package init(host: any KeychainHost, claim: AppClaim) {
    self.host = host
    self.claim = claim
  }

  /// The session of the enclosing scope, or else of the exclusive test that is running.
  package static var bound: Session? { scoped ?? adopter.withLock { $0 }?() }

  /// Offers the calls that have no scope to `new`, and returns the one that had them before.
  package static func adoptUnscopedCalls(by new: Adopter?) -> Adopter? {
    adopter.withLock { adopter in
      defer { adopter = new }
      return adopter
    }
  }

  /// The session that a call made here and now belongs to.
  package static func current() throws -> Session {
    do {
      if let bound { return bound }
      if TestRunner.isThisProcess, Environment.value(of: "KEYFOB_HOME") == nil { return try TestRunner.session() }
      return try Session(host: FolderHost.standard(), claim: KeyfobApp.currentClaim())
    } catch {
      throw Failure(engineError: error)
    }
  }

  package func perform(_ request: Request) throws -> Outcome {
    guard listener != nil || Self.explainsToStandardError else { return try host.send(request, as: claim).get() }
    var request = request
    request.wantsDiagnosis = true
    return try host.send(request, as: claim).get()
  }

  /// Tells whoever is listening why `call` failed.
  package static func explain(_ failure: Failure, of call: String) {
    bound?.listener?(call, failure)
    guard explainsToStandardError else { return }
    let line = Array("keyfob: \(call): \(failure)\n".utf8)
    // One write, so that lines from several threads do not mix.
    _ = write(STDERR_FILENO, line, line.count)
  }

  private static var explainsToStandardError: Bool {
    Environment.value(of: "KEYFOB_EXPLAIN").map { $0 != "0" } ?? false
  }
}
