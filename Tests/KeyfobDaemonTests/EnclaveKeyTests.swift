import Foundation
import KeyfobCrypto
import KeyfobModel
import TestSupport
import Testing

@Suite(.needsSoftwareTPM)
struct EnclaveKeyTests {
  private let tpm: SoftwareTPM
  private let machine: Machine
  private let tool: App

  init() throws {
    tpm = try SoftwareTPM()
    machine = try Machine.unlocked(environment: ["KEYFOB_TCTI": tpm.tcti, "KEYFOB_PINENTRY": "pinentry-tty"])
    tool = try App("tool", on: machine)
  }

  private func move(to enclave: String) throws { try machine.must("enclave", enclave, passcode: Machine.passcode) }

  @Test func keysOutliveRestartsPasscodesAndMovesAndSayWhereTheyLive() throws {
    func signatures() throws -> [String] { try [tool("sign", "early"), tool("sign", "late")] }
    let working = ["0 software", "0 tpm"]
    #expect(try tool("make-key", "early") == "0")
    #expect(try machine.must("status").output.contains("inside the engine"))
    try move(to: "tpm")
    #expect(try tool("make-key", "late") == "0")
    #expect(try machine.must("status").output.contains("inside the TPM"))
    try machine.must("key", "generate", "release", "--enclave")
    #expect(try machine.must("key", "list").output.contains("tpm enclave"))

    try machine.must("stop")
    #expect(try [tool("sign", "late"), tool("make-key", "other")] == ["-25291", "-25291"])
    try machine.startDaemon()
    #expect(try signatures() == ["-25308", "-25308"])
    #expect(try machine.unlock() == 0 && signatures() == working)
    try machine.must("passcode", "remove", "--yes", passcode: Machine.passcode)
    try machine.setPasscode()
    #expect(try signatures() == working)
    try move(to: "software")
    #expect(try signatures() == working)

    try machine.must("passcode", "remove", "--yes", passcode: Machine.passcode)
    try machine.must("stop")
    #expect(try signatures() == ["0 software", "-25291"])
  }

  @Test(.needs(programs: "pinentry-tty")) func aGuardedKeyPromptsAtEachUse() throws {
    try move(to: "tpm")
    #expect(try tool("make-presence-key", "key") == "0")
    let answer = try tool.onTerminal("sign", "key", "text") { try $0.answer("Passcode:", with: Machine.passcode) }
    #expect(answer == "0 tpm")
    #expect(try tool("sign", "key") == "-25308")
  }

  @Test func aHundredKeysShareThreeSlotsUntilItLocks() throws {
    try move(to: "tpm")
    let keys = try (0..<100).flatMap { _ in
      try machine.send(.createEnclaveKey(EnclaveKeyRequest(values: ItemValues()))).get().matches().items
    }
    #expect(Set(keys.compactMap(\.publicKey)).count == 100)
    let use = KeyUse(.sign, algorithm: "algid:sign:ECDSA:message-X962:SHA256", input: SecretBytes(utf8: "text"))
    for key in keys {
      let signature = try machine.send(.useKey(KeyReference(key), use)).get().bytes()
      try #require(key.publicKey).verify(signature.revealed, of: use.input, algorithm: use.algorithm)
    }
    let ecies = "algid:encrypt:ECIES:ECDHC:KDFX963:SHA256:AESGCM-KDFIV"
    let sealed = try #require(keys[0].publicKey).encrypt(use.input, algorithm: ecies)
    let opening = KeyUse(.decrypt, algorithm: ecies, input: SecretBytes(sealed))
    #expect(try machine.send(.useKey(KeyReference(keys[0]), opening)).get().bytes() == use.input)
    #expect(try tpm.loadedHandles().isEmpty)
    try machine.must("lock")
    #expect(machine.send(.useKey(KeyReference(keys[0]), use)).status == .interactionNotAllowed)
  }
}
