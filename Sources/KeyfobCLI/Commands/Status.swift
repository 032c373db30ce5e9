import KeyfobArguments
import KeyfobModel

extension Command {
  static let status = Command(
    "status", summary: "Say where the keychain is and what protects it.", options: [Parameters.json],
    examples: [.init("keyfob status --json | jq -r .state", "Read the lock state in a script:")]
  ) { arguments in
    let keychain = try Keychain()
    let report = StatusReport(try keychain.perform(.status).keychainStatus(), folder: keychain.folder.path)
    try arguments[Parameters.json] ? Console.print(json: report) : Console.print(report.text)
  }
}

private struct StatusReport: Encodable {
  let folder: String
  let state: String
  let enclave: String
  let deviceSecret: String
  let format: Int
  let items: Int
  let protection: String

  init(_ status: KeychainStatus, folder: String) {
    self.folder = folder
    state = status.lockState.rawValue
    enclave = status.enclave.rawValue
    deviceSecret = status.deviceSecretLocation
    format = status.formatVersion
    items = status.itemCount
    protection =
      status.lockState == .noPasscode
      ? "Encrypted, with no passcode: it is as safe as the device secret's file."
      : "Encrypted under a passcode and the device secret."
  }

  var text: String {
    Table(rows: [
      ["Keychain", folder], ["State", state], ["Protection", protection], ["Device secret", deviceSecret],
      ["Format", String(format)], ["Items", "\(items) of the command line's own"],
    ]).text
  }
}
