import TestSupport

extension Shell {
  static let securityMiss =
    "security: SecKeychainSearchCopyNext: The specified item could not be found in the keychain.\n"

  /// Runs `keyfob security` with the words of `line`, and then `more` as they are.
  @discardableResult
  func security(_ line: String, _ more: String..., input: String = "") throws -> Subprocess.Result {
    let words = line.split(separator: " ").map(String.init) + more
    let isolation = ["KEYFOB_TCTI": "swtpm:path=\(scratch["no-tpm"])", "KEYFOB_PINENTRY": scratch["no-pinentry"]]
    return try Subprocess.run(
      [Self.keyfob, "security"] + words, environment: environment.merging(isolation) { $1 }, input: input.utf8)
  }
}
