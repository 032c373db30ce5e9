import Foundation
import KeyfobClient
import KeyfobCrypto
import KeyfobIdentity
import KeyfobInterchange
import KeyfobModel
import KeyfobS3
import KeyfobStreams
import KeyfobSystem

@testable import KeyfobEngine
@testable import KeyfobSync

/// One of Keyfob's own parsers, with inputs that it accepts.
///
/// No mutation gets past a signature or a cipher, so each of these also hands its input to what lies behind one.
struct Parser {
  enum Kind: String, CaseIterable {
    case requests, rows, backup, sync, imports, vaults, entitlements, ssh, texts, records
  }

  let seeds: [[UInt8]]
  /// Throws if the input is refused.
  let parse: ([UInt8]) throws -> Void

  typealias Entry = (seeds: [SecretBytes], parse: (SecretBytes) throws -> Void)

  /// The first byte of an input chooses among the entries.
  init(_ kind: Kind) throws {
    let entries: [Entry] =
      switch kind {
      case .requests: try Self.requests()
      case .rows: try Self.rows()
      case .backup: try Self.backup()
      case .sync: try Self.sync()
      case .imports: try Self.imports()
      case .vaults: try Self.vaults()
      case .ssh: try Self.ssh()
      case .texts: try Self.texts()
      case .records: try Self.records()
      case .entitlements: try Self.entitlements()
      }
    seeds = entries.enumerated().flatMap { index, entry in entry.seeds.map { [UInt8(index)] + $0.revealed } }
    parse = { try entries[Int($0.first ?? 0) % entries.count].parse(SecretBytes(Array($0.dropFirst()))) }
  }

  private static func requests() throws -> [Entry] {
    var keychain = try SampleKeychain()
    var count = 0
    let aboutItems: [ItemOperation] = [
      .put(SampleKeychain.query, SampleKeychain.values),
      .copy(SampleKeychain.query, limit: nil, includingSecrets: true),
      .inventory(Query(.internetPassword)), .lockName(SampleKeychain.query),
      .batch([.deleteAny(SampleKeychain.query), .add(NewItem(.genericPassword, SampleKeychain.values))]),
      .update(SampleKeychain.query, SampleKeychain.values),
      .createEnclaveKey(EnclaveKeyRequest(values: ItemValues(), isPermanent: false, publicKeyValues: nil)),
      .inventories([SampleKeychain.query, Query(.key)]),
      .lookUp(.name("mail"), in: nil), .lookUp(.id("0a"), in: .commandLine),
      .recorded(cause: "set", .put(SampleKeychain.query, SampleKeychain.values)), .history(.changes, in: nil),
      .history(.versions(of: keychain.item, includingSecrets: true), in: nil), .history(.undo(change: 1), in: nil),
    ]
    let scope = PasskeyScope(origin: "https://a.example", relyingParty: "a.example")
    let ceremony = PasskeyCeremony(scope, challenge: [1], requiresVerification: false, prfInputs: [[2]])
    let user = PasskeyRegistration(userHandle: [1], userName: "ada", displayName: "", algorithms: [-7], excluded: [[3]])
    let aboutKeychain: [KeychainOperation] = [
      .status, .check, .evaluate(.anyOf([.passcode]), prompting: false), .examine, .overview(counting: true),
      .passkey(.find(scope)), .passkey(.create(ceremony, user)), .passkey(.sign(ceremony, credential: [1])),
      .ssh(SSHCommand(.sign(key: [1], data: [2], flags: 0, SSHContext(program: "ssh")))),
      .ssh(SSHCommand(.note(SSHRecord(.login, by: "ssh")))), .ssh(SSHCommand(.log)),
    ]
    let operations = aboutItems.map(KeyfobModel.Operation.item) + aboutKeychain.map(KeyfobModel.Operation.keychain)
    let answer = { (message: SecretBytes) throws -> Void in
      let (request, claim) = try Wire.request(in: message)
      // That would open whatever file the input names.
      if case .keychain(.restore(let restore)) = request.operation, case .path = restore.source { return }
      count += 1
      if count.isMultiple(of: 500) { keychain = try SampleKeychain() }
      _ = try Wire.daemonMessage(
        in: Wire.message(for: keychain.engine.handle(request, from: Caller(claim, authority: .host))))
    }
    return [
      (operations.map { Wire.message(for: Request($0), as: .commandLine) }, answer),
      (
        operations.map { Wire.message(for: keychain.engine.handle(Request($0), from: .host)) },
        { _ = try Wire.daemonMessage(in: $0) }
      ),
    ]
  }

  private static func rows() throws -> [Entry] {
    let keychain = try SampleKeychain()
    let (keybag, pages) = try keychain.engine.keychain.transaction(.read) {
      try ($0.store.keybagCopies()[0], SampleKeychain.pages(ofFile: "KeyfobEngineTests/Samples/format-1/keychain.db"))
    }
    let write = { (bytes: SecretBytes) throws -> Void in
      var item = keychain.item
      item.metadata = try Metadata(decoding: bytes)
      _ = try keychain.engine.administration().transaction(writing: true) { items in
        let row = try items.sealer.seal(item, rule: AccessRule())
        return try items.slot(row).row?.item.title
      }
    }
    let carve = { (bytes: SecretBytes) throws -> Void in
      // Only a log's last transaction is checked, so any pages can be given before it. Page 1 is the header's.
      var log = [UInt8](repeating: 0, count: 32)
      let padded = bytes.revealed + [UInt8](repeating: 0, count: 3 * PageFile.pageSize)
      for index in 0..<3 {
        log += [0, 0, 0, UInt8(index + 2), 0, 0, 0, 1]
        log += repeatElement(0, count: 16)
        log += padded.dropFirst(index * PageFile.pageSize).prefix(PageFile.pageSize)
      }
      var file = PageFile(SecretBytes([UInt8](repeating: 0, count: PageFile.pageSize)))
      file.replay(SecretBytes(log))
      file.replay(bytes)
      _ = file.tree(from: 2)
      _ = try Rebuilding(from: file, into: Store(new: Database(path: nil)) { Rebuilding.keybag(in: file) ?? keybag })
    }
    return [
      ([keychain.item.metadata.encoded()], write),
      ([SecretContent(value: SecretBytes(utf8: "value")).encoded()], { _ = try SecretContent(decoding: $0) }),
      ([SecretBytes(keybag)], { _ = try Keybag.parse($0.revealed).orMalformed().keybag.retiredSecret }),
      ([AccessFlags.biometryCurrentSet.encoded()], { _ = try AccessRule(stored: $0.revealed) }), (pages, carve),
    ]
  }

  private static func backup() throws -> [Entry] {
    let keychain = try SampleKeychain()
    let password = SecretBytes(utf8: "pw")
    let file = try keychain.engine.administration().backUp(under: password).file
    let envelope = try BackupEnvelope(password: password, hash: PasswordHash(cost: .negligible))
    let open = { (file: SecretBytes) throws -> SecretBytes in
      var rest: SecretBytes? = file
      let contents = try Spool(in: nil)
      try BackupEnvelope.open({ rest.take() ?? .empty }, with: password, into: contents)
      return try contents.reader().read { try $0.raw(contents.count) }
    }
    let restore = { (contents: SecretBytes) throws -> Void in
      var file: [UInt8] = []
      try envelope.seal(length: contents.count, to: { file += $0.revealed }, { try $0.write(contents) })
      _ = try keychain.engine.administration().restore(
        Restore(.contents(SecretBytes(file)), password: password, policy: .replace, isDryRun: true), through: nil)
    }
    return [([file], { _ = try open($0) }), ([try open(file)], restore)]
  }

  private static func sync() throws -> [Entry] {
    struct Undo: Error {}
    let keychain = try SampleKeychain().engine.administration()
    let storage = MemoryStorage()
    let syncer = Syncer { _, _ in storage }
    _ = try syncer.perform(
      .create(.init(url: "", recoveryKey: SecretBytes(Random.bytes(32)), deviceName: "n")), on: keychain)
    _ = try syncer.perform(.run([:]), on: keychain)
    let objects = storage.list().filter { ObjectName($0.name)?.format == .two && ObjectName($0.name)?.writer == nil }
      .compactMap { storage.get($0.name, limit: .max) }
    let (state, batch, epoch) = try keychain.withReplica { replica in
      let registers = try replica.store.keys(of: .locations(SyncRecord.Location.own)).compactMap {
        try replica.record(at: $0)?.register
      }
      let batch = Batch(sequence: 9, date: replica.now, others: [], abandoned: [], registers: registers)
      var entry = try RosterEntry(cutoffs: [replica.cutoff(for: replica.id)])
      try entry.addEpoch(by: replica.id, to: replica.state.roster)
      return (replica.state.encoded(), batch.encoded(), entry.encoded())
    }

    /// Takes an object in, does what a sync does next, and rolls all of that back.
    func receive(from writer: WriterID?, _ make: (Replica) throws -> SecretBytes) throws {
      do {
        try keychain.withReplica { replica in
          let (name, contents) = try SignedObject.sign(
            make(replica), by: writer, in: replica.state.roster.circle,
            with: writer == nil ? replica.keys.unlockedSigningKey().orMalformed() : replica.keys.signingKey)
          if case .refused(let flaw) = try replica.receive(contents, named: name, tag: "") {
            throw flaw
          }
          _ = try (
            replica.devices(), replica.conflicts(includingSecrets: true), replica.shareKeys(), replica.prepareUpload()
          )
          throw Undo()
        }
      } catch is Undo {}
    }
    let writer = WriterID.random()
    let receiveBatch = { (bytes: SecretBytes) throws -> Void in
      try receive(from: writer) { replica in
        let epoch = try replica.currentEpoch().orMalformed()
        let key = try replica.key(of: epoch, for: .afterFirstUnlock).orMalformed()
        return try SealedBatch(Batch(decoding: bytes), by: writer, epoch: epoch, key: key).encoded()
      }
    }
    let listing =
      "<ListBucketResult><Contents><Key>a&amp;&#x41;&#66;/roster-0123456789abcdef</Key></Contents></ListBucketResult>"
    return [
      (objects, { _ = try SignedObject($0, named: ObjectName(of: $0, by: nil, in: .two)) }),
      ([epoch], { bytes in try receive(from: nil) { _ in bytes } }), ([batch], receiveBatch),
      ([state], { _ = try SyncState(decoding: $0) }),
      ([SecretBytes(utf8: listing)], { _ = XMLText($0).all("Contents").map { ObjectName($0["Key"] ?? "") } }),
    ]
  }

  private static func imports() throws -> [Entry] {
    let files: [(name: String, text: String)] = [
      (
        "a.csv",
        "Title,URL,Username,Password,Notes,OTPAuth\nA,https://a.example:8/p,ada,\"p\"\"w\",\"n\n2\",otpauth://totp/a?secret=AA\n"
      ),
      (
        "a.csv",
        "url;username;password;httpRealm;formActionOrigin;guid;timeCreated\r\nhttp://[::1];ada;pw;r;;g;1700000000000\r\n"
      ),
      ("a.csv", "url,username,password,totp,extra,name,grouping,fav\nhttp://sn,,a&amp;b,,note,N,g,0\n"),
      (
        "a.json",
        #"{"encrypted":false,"folders":[{"id":"1","name":"f"}],"items":[{"type":1,"name":"\ud83d\ude00","folderId":"1","#
          + #""revisionDate":"2024-01-02T03:04:05.678Z","fields":[{"name":"n","value":"v"}],"#
          + #""login":{"username":"u","password":"p","uris":[{"uri":"a.example"}]}}]}"#
      ),
      (".env", "# comment\nexport A=\"b\\n\" # c\nB='c'\n"),
      (".netrc", "machine a.example login ada password \"p w\"\ndefault login a\n"),
      (
        "dump",
        "keychain: \"k\"\nclass: \"genp\"\nattributes:\n    0x00000007 <blob>=\"l\"\n    \"acct\"<blob>=0x6162  \"ab\"\n"
          + "    \"cdat\"<timedate>=0x32303234303130323033303430355A00  \"20240102030405Z\\000\"\n    \"svce\"<blob>=\"s\"\ndata:\n\"pw\"\n"
      ),
    ]
    var exported: [UInt8] = []
    let export = try Export(.json) { exported += $0.revealed }
    try export.add(SampleKeychain().item)
    try export.finish()
    return (files.map { ($0.name, SecretBytes(utf8: $0.text)) } + [("a.json", SecretBytes(exported))]).map {
      name, seed in
      ([seed], { _ = try Import(reading: $0, fileName: name) })
    }
  }

  private static func entitlements() throws -> [Entry] {
    let plist: [String: Any] = [
      "keychain-access-groups": ["$(AppIdentifierPrefix)a&b", "é"], "other": [1, 2.5, true, Data([1]), Date()],
    ]
    let seeds = try [PropertyListSerialization.PropertyListFormat.xml, .binary].map {
      SecretBytes(Array(try PropertyListSerialization.data(fromPropertyList: plist, format: $0, options: 0)))
    }
    return [
      (
        seeds,
        {
          _ = try Entitlements(bytes: $0.revealed, name: "").claim(
            resolving: BuildVariables(teamID: "T", bundleID: "b"))
        }
      )
    ]
  }
}
