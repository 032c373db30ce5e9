/// One call to a keychain. It runs as one transaction: all of it happens, or none.
package struct Request: Equatable, Sendable {
  package var operation: Operation
  package var authentication: AuthenticationOptions
  /// Whether a search that finds nothing should go on to look for what the caller may have meant.
  package var wantsDiagnosis = false
  /// The keychain's passcode, with which the command line acts for the user beyond its own items.
  package var passcode: SecretBytes?

  package init(_ operation: Operation, authentication: AuthenticationOptions = AuthenticationOptions()) {
    self.operation = operation
    self.authentication = authentication
  }
}

package indirect enum Operation: Equatable, Sendable {
  /// Answers with the new item, without its secret.
  case add(ItemClass, ItemValues)
  /// Answers with the items that were added. It is a duplicate if none was.
  case addAll([NewItem], skippingDuplicates: Bool)
  /// A nil limit returns every match.
  case copy(Query, limit: Int?, includingSecrets: Bool)
  case update(Query, ItemValues)
  /// Updates the matches. If there are none, adds an item made of the query's terms and the values.
  case put(Query, ItemValues)
  case delete(Query)
  /// Describes every match, in whatever condition. It opens no secret, and neither prompts nor fails when locked.
  case inventory(Query)
  /// Answers with the items that it added, if there are any.
  case batch([Step])
  /// A keyed hash of the query, which names a lock without giving the item's name away.
  case fingerprint(Query)
  case status
  case pulse

  case createEnclaveKey(EnclaveKeyRequest)
  /// Makes an enclave key permanent.
  case storeKey(KeyReference, ItemValues)
  case useKey(KeyReference, KeyUse)

  /// Without `prompting`, it only says whether the challenge could be met.
  case evaluate(Challenge, prompting: Bool)
  /// Ends the request's context, and any prompt that is waiting in it.
  case invalidateContext

  case lock
  case unlock(SecretBytes)
  /// Nil stands for no passcode. The recovery code stays as it is unless a new one is given.
  case changePasscode(from: SecretBytes?, to: SecretBytes?, recoveryCode: SecretBytes? = nil)
  case recoverPasscode(code: SecretBytes, to: SecretBytes)
  case moveToEnclave(EnclaveKind)
  case apps
  case changeGrants(GrantChange, [Grant])
  case backUp(password: SecretBytes)
  case restore(Restore)
  case sync(SyncCommand)
  case check

  /// For the daemon: lock after this many seconds without use, or never.
  case setIdleLock(seconds: Int?)
  /// For the daemon.
  case stop
  /// For the daemon.
  case secretService(SecretServiceOrder)

  /// Whether it can change the keychain, so that sending it twice is not the same as sending it once.
  package var isWrite: Bool {
    switch self {
    case .addAll, .createEnclaveKey, .storeKey, .batch, .backUp, .restore, .sync, .check, .secretService: true
    case .useKey, .fingerprint, .pulse: false
    // A wrong passcode is counted.
    case .add, .update, .put, .delete, .unlock, .changePasscode, .recoverPasscode, .moveToEnclave, .changeGrants: true
    case .copy, .inventory, .status, .evaluate, .invalidateContext, .lock, .apps, .setIdleLock, .stop: false
    }
  }

  /// Whether it is about the keychain itself, which only the command line may manage.
  package var isAdministrative: Bool {
    switch self {
    case .lock, .unlock, .changePasscode, .recoverPasscode, .moveToEnclave, .apps, .changeGrants, .setIdleLock, .stop:
      true
    case .backUp, .restore, .sync, .check, .secretService: true
    case .add, .copy, .update, .put, .delete, .inventory, .status, .evaluate, .invalidateContext: false
    case .addAll, .createEnclaveKey, .storeKey, .useKey, .batch, .fingerprint, .pulse: false
    }
  }

  /// One word for logs.
  package var name: String {
    switch self {
    case .add, .addAll, .createEnclaveKey, .storeKey: "add"
    case .useKey(_, let use): use.purpose.rawValue
    case .copy: "read"
    case .update: "update"
    case .put: "set"
    case .delete: "delete"
    case .inventory: "list"
    case .batch: "change"
    case .fingerprint: "hold"
    case .status, .pulse: "status"
    case .evaluate, .invalidateContext: "authenticate"
    case .lock, .setIdleLock: "lock"
    case .unlock: "unlock"
    case .changePasscode, .recoverPasscode: "passcode"
    case .moveToEnclave: "enclave"
    case .apps, .changeGrants: "apps"
    case .backUp: "backup"
    case .restore: "restore"
    case .sync: "sync"
    case .check: "check"
    case .stop: "stop"
    case .secretService: "setup"
    }
  }
}
