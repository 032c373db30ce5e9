import KeyfobArguments
import KeyfobEngine
import KeyfobModel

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
