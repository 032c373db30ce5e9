import KeyfobCrypto
import KeyfobModel

@testable import KeyfobSSH

extension Parser {
  /// The agent's messages, what is inside them, and the texts in which it looks for a host's name.
  static func ssh() throws -> [Entry] {
    func message(_ start: [UInt8], _ strings: [[UInt8]], _ end: [UInt8] = []) -> [UInt8] {
      var writer = ByteWriter()
      writer.write(raw: start)
      for string in strings { writer.write(sshString: string) }
      writer.write(raw: end)
      return writer.finish().revealed
    }
    func text(_ text: String) -> [UInt8] { Array(text.utf8) }

    let keys: [FileKey] = try [
      .ed25519(.generate()), .rsaOrCurve(.generate(.ellipticCurve, bits: 256)),
      .rsaOrCurve(.generate(.rsa, bits: 1024)),
    ]
    let blob = try keys[0].sshPublicKey.blob()
    let login = message(
      message([], [[1]], [50]), ["ada", "ssh-connection", "publickey"].map(text),
      message([1], [text("ssh-ed25519"), blob]))
    let certificate = message(
      message(
        [], [text("ssh-ed25519-cert-v01@openssh.com"), [1], Array(blob.suffix(32))],
        Array(repeating: 0, count: 11) + [2]),
      [text("id"), message([], [text("one")])], message(Array(repeating: 1, count: 16), [[], [], [], blob, [1]]))
    let step = message([], [message([], [[], [], []]), message([], [text("a*"), text("one"), [], blob], [1]), []])
    let constraints = message(
      [1, 0, 0, 0, 9, 2, 255], [text("restrict-destination-v00@openssh.com"), message([], [step])])

    var seeds = [
      [11], [19], message([13], [blob, login], [0, 0, 0, 4]), message([18], [certificate]), message([22], [[1]]),
    ]
    for key in keys {
      var writer = ByteWriter()
      try key.write(ssh: &writer)
      seeds.append(message([25] + writer.finish().revealed, [text("comment")], constraints))
      let signature = try key.sshSignature(of: [1], flags: 4).revealed
      seeds.append(try message([27], [text(AgentRequest.bindExtension), key.sshPublicKey.blob(), [1], signature], [0]))
    }
    guard case .bind(let host) = try AgentRequest(SecretBytes(seeds[6])) else { throw MalformedBytes() }

    let parse = { (bytes: SecretBytes) throws -> Void in
      switch try AgentRequest(bytes) {
      case .bind(let binding): try binding.verify()
      case .sign(let key, let data, _):
        _ = try SSHRecord(signing: data, with: SSHPublicKey(blob: key).fingerprint(), in: SSHContext(program: ""))
      case .add(let added):
        _ = added.destinations?.allowSigning(login, by: added.key.sshPublicKey, along: [host])
        _ = try added.key.sshSignature(of: login, flags: 0)
      case .remove(let key):
        _ = try SSHCertificate(blob: key).certifies(host: "one", by: host.hostKey, at: Timestamp(secondsSince1970: 1))
      default: break
      }
    }
    return [
      (seeds.map { SecretBytes($0) }, parse),
      (
        [SecretBytes(utf8: "|1|a|b ssh-ed25519 AQ==\none,10.0.0.1 ssh-ed25519 AQ== note\n")],
        { _ = try Client.name(ofKey: text("AQ=="), in: $0.string).orMalformed() }
      ),
      (
        [SecretBytes(utf8: "ssh\0-vp\022\0-lada\0ssh://ada@one\0")],
        { _ = try Client.destination(in: $0.string).orMalformed() }
      ),
    ]
  }
}
