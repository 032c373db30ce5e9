import Foundation
import TestSupport
import Testing

@Suite(.needs(programs: "openssl")) struct KeyCommandTests {
  private let shell: Shell

  init() throws { shell = try Shell() }

  @Test(arguments: ["p256", "p384", "p521", "rsa2048"]) func opensslVerifiesWhatAKeySigns(type: String) throws {
    let pem = try shell.run("key", "generate", "release", "--type", type).bytes
    #expect(try shell.run("key", "public", "release").bytes == pem)
    #expect(
      try shell.run("key", "public", "release", "--der").bytes
        == openssl(["pkey", "-pubin", "-outform", "der"], input: pem))
    #expect(try shell.rows(of: "key", "name", "type", "keptIn") == ["release \(type) keychain"])
    let text = Data(repeating: 7, count: 3 << 19)
    let file = try shell.scratch.write(text, to: "text")
    try shell.verify(shell.run("key", "sign", "release", file).bytes, of: text, with: pem)
    let pss = try shell.run("key", "sign", "release", file, "--pss")
    guard type == "rsa2048" else { return #expect(pss.code == 2) }
    try shell.verify(pss.bytes, of: text, with: pem, options: ["-sigopt", "rsa_padding_mode:pss"])
  }

  @Test func anEnclaveKeySignsStandardInputUntilItIsDeleted() throws {
    let pem = try shell.run("key", "generate", "release", "--enclave").bytes
    #expect(try shell.rows(of: "key", "keptIn", "protection") == ["software enclave when-unlocked-this-device-only"])
    try shell.verify(shell.run("key", "sign", "release").bytes, of: Data(), with: pem)
    #expect(try shell.run("key", "delete", "release").code == 0)
    #expect(try ["public", "sign", "delete"].map { try shell.run("key", $0, "release").code } == [3, 3, 3])
  }

  @Test func mistakesChangeNothing() throws {
    let pem = try shell.run("key", "generate", "release").bytes
    #expect(try shell.run("key", "generate", "release").code == 1)
    #expect(try shell.run("key", "generate", "other", "--enclave", "--type", "rsa2048").code == 2)
    for path in [shell.scratch["absent"], shell.scratch.path] {
      let result = try shell.run("key", "sign", "release", path)
      #expect(result.code == 1 && result.bytes.isEmpty && result.errors.contains("cannot be read"))
    }
    #expect(try shell.rows(of: "key", "name") == ["release"])
    #expect(try shell.run("key", "public", "release").bytes == pem)
  }
}

extension Shell {
  /// Some fields of each row that `command list` prints.
  func rows(of command: String, _ fields: String...) throws -> [String] {
    let rows = try JSONSerialization.jsonObject(with: run(command, "list", "--json").bytes) as? [[String: Any]]
    return try #require(rows).map { row in
      fields.map { row[$0] as? String ?? (row[$0] as? Bool)?.description ?? "" }.joined(separator: " ")
    }
  }

  /// Throws unless `openssl` accepts the signature.
  func verify(_ signature: Data, of text: Data, with pem: Data, options: [String] = []) throws {
    let files = try [
      "-verify", scratch.write(pem, to: "public"), "-signature", scratch.write(signature, to: "signature"),
    ]
    _ = try openssl(["dgst", "-sha256"] + files + options, input: text)
  }
}
