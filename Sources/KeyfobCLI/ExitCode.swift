import KeyfobEngine
import KeyfobModel

/// Scripts depend on these numbers.
enum ExitCode: Int32 {
  case done = 0
  case failure = 1
  case usage = 2
  case notFound = 3
  case locked = 4
  case denied = 5
  case damaged = 6

  init(_ status: Status) {
    self =
      switch status {
      case .itemNotFound: .notFound
      case .interactionNotAllowed: .locked
      case .missingEntitlement, .authenticationFailed, .userCanceled: .denied
      case .damaged: .damaged
      default: .failure
      }
  }
}

/// Why a command stopped, and the code that it exits with.
struct CommandFailure: Error {
  let code: ExitCode
  let explanation: String

  init(_ code: ExitCode, _ explanation: String) {
    self.code = code
    self.explanation = explanation
  }

  init(_ error: any Error) {
    let failure = Failure(engineError: error)
    self = error as? CommandFailure ?? CommandFailure(ExitCode(failure.status), failure.explanation)
  }
}
