import Glibc
import KeyfobArguments
import KeyfobEngine
import KeyfobModel

extension Command {
  static let status = Command(
    "status", summary: "Say what protects the keychain, and how to make that stronger.", options: [Parameters.json],
    examples: [.init("keyfob status --json | jq -r .state", "Read the lock state in a script:")]
  ) { arguments in
    let keychain = try Keychain()
    let report = StatusReport(try keychain.status(), folder: keychain.folder.path)
    try arguments[Parameters.json] ? Console.print(json: report) : Console.print(report.text)
  }
}

private struct StatusReport: Encodable {
  let folder: String
  let state: String
  let enclave: String
  let deviceSecret: String
  let format: Int?
  let items: Int?
  let enclaveKeys: String
  let recoveryCode: Bool
  let wrongPasscodes: Int
  let secondsUntilNextTry: Int
  let daemon: Int?
  let lockAfterSeconds: Int?
  let access: String
  let protection: String
  let nextStep: String

  init(_ status: KeychainStatus, folder: String) {
    self.folder = folder
    state = status.lockState.rawValue
    enclave = status.enclave.rawValue
    deviceSecret = status.deviceSecretLocation
    enclaveKeys =
      status.enclave == .tpm ? "made and used inside the TPM" : "made and used inside the engine, in software"
    (format, items, recoveryCode) = (status.formatVersion, status.itemCount, status.hasRecoveryCode)
    (wrongPasscodes, secondsUntilNextTry) = (status.wrongPasscodes, status.secondsUntilNextTry)
    (daemon, lockAfterSeconds) = (status.daemon?.process, status.daemon?.idleLockSeconds)
    (access, protection, nextStep) = (status.access, status.protection, status.nextStep)
  }

  var text: String {
    let idleLock = lockAfterSeconds.map { ", locking after \(Interval(seconds: $0).argument) unused" } ?? ""
    let delay = secondsUntilNextTry > 0 ? ", so the next try is in \(secondsUntilNextTry) s" : ""
    let rows: [(String, String?)] = [
      ("Keychain", folder), ("State", "\(state): \(access)"), ("Protection", protection),
      ("Device secret", deviceSecret), ("Enclave keys", enclaveKeys),
      ("Daemon", daemon.map { "running as process \($0)\(idleLock)" } ?? "not running"),
      ("Wrong passcodes", wrongPasscodes > 0 ? "\(wrongPasscodes)\(delay)" : nil), ("Format", format.map(String.init)),
      ("Items", items.map { "\($0) of the command line's own" }), ("Next step", nextStep),
    ]
    return Table(rows: rows.compactMap { name, value in value.map { [name, $0] } }).text
  }
}

extension KeychainStatus {
  fileprivate var access: String {
    guard enclave != .tpm || daemon != nil else {
      return "nothing can be read until `keyfob unlock` starts the daemon."
    }
    return switch lockState {
    case .noPasscode: "every item can be read, by any program of yours."
    case .unlocked: "every item can be read by the apps that own it."
    case .locked: "when-unlocked items are out of reach until `keyfob unlock`."
    case .beforeFirstUnlock: "only always items can be read until `keyfob unlock`."
    }
  }

  fileprivate var protection: String {
    switch (enclave, lockState != .noPasscode) {
    case (.software, false): "Encrypted, with no passcode: it is as safe as the device secret's file."
    case (.software, true):
      "Encrypted under the passcode. Someone with a copy of both files can guess at it without limit."
    case (.tpm, false): "Encrypted under the TPM, with no passcode: a copy opens on no other machine."
    case (.tpm, true):
      "Encrypted under the passcode and the TPM, which limits guesses. A copy opens on no other machine."
    }
  }

  fileprivate var nextStep: String {
    if lockState == .noPasscode { return "Set a passcode: keyfob passcode set" }
    if daemon?.isMemoryLocked == false {
      return "Keys could be swapped out. Raise `ulimit -l`, and restart the daemon."
    }
    let hasTPM = Environment.value(of: "KEYFOB_TCTI") != nil || Glibc.access("/dev/tpmrm0", F_OK) == 0
    if enclave == .software, hasTPM { return "Move the device secret into this machine's TPM: keyfob enclave tpm" }
    if !hasRecoveryCode { return "Make a recovery code: keyfob passcode change --recovery-code-file FILE" }
    if daemon?.idleLockSeconds == nil { return "Lock when idle: keyfob unlock --lock-after 15m" }
    return enclave == .tpm ? "None." : "None on this machine, which has no TPM."
  }
}
