import CKeyfobSystem
import Glibc
import KeyfobModel
import KeyfobSystem
import Synchronization

/// Answers one client. A server makes one for each connection, on that connection's thread.
protocol Responder: AnyObject {
  func reply(to request: Request, claiming claim: AppClaim, isAbandoned: @escaping () -> Bool) -> Reply
  /// What becomes of the connection once the reply has gone. Nil if more requests may follow.
  var sequel: (() -> Void)? { get }
}

/// One client: a request, its reply, and again.
final class Connection: Sendable {
  /// For how many seconds a client may stall in the middle of a message.
  private static let stallLimit = 10
  /// What the user must be able to do however many clients there are.
  private static let urgent: [Operation] = [.keychain(.lock), .keychain(.status), .keychain(.examine), .daemon(.stop)]

  private let channel: Channel
  private let ticker: Ticker
  /// If so, it gets one request, and only an urgent one.
  private let isOverLimit: Bool
  /// Held while a heartbeat is sent, so that one never lands inside a reply.
  private let isWorking = Mutex(false)
  /// A client of the system service does that first, and it does not count as its one request.
  private let saidHello = Atomic(false)
  private let isFinishing = Atomic(false)

  init(_ socket: FileDescriptor, ticker: Ticker, isOverLimit: Bool) {
    self.isOverLimit = isOverLimit
    UnixSocket.setTimeout(of: socket, seconds: Self.stallLimit)
    channel = Channel(socket)
    self.ticker = ticker
  }

  /// Returns when the client has gone, or has broken the protocol.
  func serve(with responder: any Responder) {
    let sideband = Sideband(
      send: { [self] part in try converse { try channel.send(Wire.message(forPart: part)) } },
      receive: { [self] in
        try converse {
          try channel.send(Wire.inputRequest)
          return try channel.receive(limit: Wire.requestLimit, mayIdle: true)
        }
      }, isClosed: { [self] in keyfob_has_hung_up(channel.socket.rawValue) })
    var requestCount = 0
    repeat {
      requestCount += 1
      defer { keyfob_wipe_stack() }
      do throws(Channel.Breakdown) {
        try serveOneRequest(by: responder, with: sideband)
      } catch {
        if error == .tooLong { turnAway(Failure(.dataTooLarge, "a request may take 64 MiB at most; send less")) }
        return
      }
    } while (!isOverLimit || requestCount == 1 && saidHello.load(ordering: .relaxed)) && responder.sequel == nil
    responder.sequel?()
  }

  var isAnswering: Bool { isWorking.withLock { $0 } }

  func sendHeartbeat() { isWorking.withLock { if $0 { channel.sendHeartbeat() } } }

  /// What the client has sent can still be read, and its next send fails: so no request is taken and left unanswered.
  func finish() {
    isFinishing.store(true, ordering: .relaxed)
    shutdown(channel.socket.rawValue, Int32(SHUT_RD))
  }

  func turnAway(_ failure: Failure) { try? channel.send(Wire.message(for: .failure(failure))) }

  // Not inlined, so that its part of the stack lies below the caller's and is wiped.
  @inline(never)
  private func serveOneRequest(by responder: any Responder, with sideband: Sideband) throws(Channel.Breakdown) {
    let answer = try answer(
      to: channel.receive(limit: Wire.requestLimit, mayIdle: !isOverLimit), by: responder, with: sideband)
    try channel.send(answer)
  }

  /// Uses the channel in the middle of a request, with the heartbeats out of the way.
  private func converse<Value>(_ exchange: () throws -> Value) throws -> Value {
    isWorking.withLock { $0 = false }
    defer {
      isWorking.withLock { $0 = true }
      ticker.noteActivity()
    }
    do {
      return try exchange()
    } catch {
      // Half a message may have gone out, and the client would take the reply for the rest of it.
      shutdown(channel.socket.rawValue, Int32(SHUT_RDWR))
      throw Failure.callerHasGone
    }
  }

  private func answer(to message: consuming SecretBytes, by responder: any Responder, with sideband: Sideband)
    -> SecretBytes
  {
    isWorking.withLock { $0 = true }
    ticker.noteActivity()
    defer { isWorking.withLock { $0 = false } }
    let answer = Wire.message(for: reply(to: message, by: responder, with: sideband))
    guard answer.count > Wire.replyLimit else { return answer }
    return Wire.message(
      for: .failure(Failure(.dataTooLarge, "the matches come to over 1 GiB; ask for fewer at a time")))
  }

  private func reply(to message: SecretBytes, by responder: any Responder, with sideband: Sideband) -> Reply {
    var request: Request
    let claim: AppClaim
    do { (request, claim) = try Wire.request(in: message) } catch { return .failure(Failure(error)) }
    let isHello = if case .daemon(.system(.hello)) = request.operation { true } else { false }
    if isHello { saidHello.store(true, ordering: .relaxed) }
    // No request could follow, here or in another worker. A client whose hello goes unanswered connects again.
    if isHello, isFinishing.load(ordering: .relaxed) { shutdown(channel.socket.rawValue, Int32(SHUT_RDWR)) }
    guard !isOverLimit || isHello || Self.urgent.contains(request.operation) else { return .failure(.tooManyClients) }
    request.sideband = sideband
    return responder.reply(to: request, claiming: claim) { [self] in
      isFinishing.load(ordering: .relaxed) || keyfob_has_hung_up(channel.socket.rawValue)
    }
  }
}

extension Failure {
  static let tooManyClients = Failure(.notAvailable, "the daemon has too many clients; end some, and try again")
}
