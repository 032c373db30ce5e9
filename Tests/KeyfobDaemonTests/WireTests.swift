import TestSupport
import Testing

@testable import KeyfobModel

struct WireTests {
  private static let grant = Grant(identity: .signingKey([1, 2]), appID: "a", group: AccessGroup("g"), isRevoked: true)

  /// One of each operation.
  static let requests: [Request] = {
    let one = SecretBytes(utf8: "1")
    let two = SecretBytes(utf8: "2")
    var query = Query(.genericPassword, [.service: .text("s")])
    query.protection = .always
    query.isSynchronizable = false
    var values = ItemValues([.account: .text("a")], value: one)
    values.group = AccessGroup("TEAM.tests")
    values.protection = .always
    values.secretExtras = ["n": two]
    var full = Request(.inventory(query))
    full.wantsDiagnosis = true
    full.passcode = one
    full.authentication.context = ContextID(high: 1, low: 300)
    full.authentication.interaction = .skip
    full.authentication.reason = "r"
    full.authentication.reuseDuration = 2
    full.authentication.applicationPassword = two
    let operations: [Operation] = [
      .add(.genericPassword, values), .copy(query, limit: 1, includingSecrets: true), .update(query, values),
      .put(query, values), .delete(query), .status,
      .keychain(.evaluate(.anyOf([.biometry, .passcode]), prompting: true)),
      .keychain(.invalidateContext), .lock, .unlock(one),
      .keychain(.changePasscode(from: one, to: nil, recoveryCode: two)),
      .keychain(.recoverPasscode(code: one, to: two)), .keychain(.moveToEnclave(.tpm)), .keychain(.apps),
      .keychain(.changeGrants(.forgetAndWipe, [grant])),
      .daemon(.setIdleLock(seconds: 60)), .daemon(.stop), .item(.lockName(query)), .keychain(.changeToken),
      .batch([
        .requireAbsent(query), .requirePresent(query), .add(NewItem(.genericPassword, values)), .update(query, values),
        .deleteAny(query),
      ]),
    ]
    return operations.map { Request($0) } + [full]
      + (keyOperations(values) + travelOperations + laterOperations).map { Request($0) }
  }()

  /// Those that 0.1.0 does not have.
  private static var laterOperations: [Operation] {
    let one = SecretBytes(utf8: "1")
    return [
      .item(.enumerate(Query(.key), includingSecrets: true)), .keychain(.examine),
      .keychain(.rescue(Rescue(enclave: .tpm, recoveryCode: one, abandonsLockedItems: true))),
      .keychain(.streamBackup(password: one)), .keychain(.restore(Restore(.sideband, password: one, policy: .merge))),
      .item(.lookUp(.id("a"), in: nil)), .item(.recorded(cause: "c", .delete(Query(.key)))),
      .item(.history(.undo(change: 1), in: nil)), .item(.inventories([Query(.key)])),
      .keychain(.overview(counting: true)), .keychain(.noteBackup(checksum: [1])), .keychain(.lockAll),
      .item(.batchInParts), .keychain(.webCredential(.request(site: "s", account: nil))),
      .keychain(.webCredential(.save(site: "s", account: "a", password: one))),
      .keychain(.webCredential(.remove(site: "s", account: "a"))),
      .daemon(.system(.hello(.user(7)))), .daemon(.system(.attend(AgentSettings(syncSeconds: 1, syncsNewItems: true)))),
    ]
      + [SystemCommand.watch, .hold(1), .adopt, .checkPages, .identify, .moveIn, .create, .moveOut].map {
        .daemon(.system($0))
      } + browserOperations + sshOperations
  }

  private static var sshOperations: [Operation] {
    let record = SSHRecord(.login, by: "p")
    let actions: [SSHCommand.Action] = [
      .list, .unlock(program: "p"), .sign(key: [1], data: [2], flags: 4, SSHContext(program: "p")), .confirm(record),
      .note(record), .log,
    ]
    return actions.map { .keychain(.ssh(SSHCommand($0, process: 7))) }
  }

  private static var browserOperations: [Operation] {
    let scope = PasskeyScope(origin: "o", relyingParty: "r")
    let ceremony = PasskeyCeremony(scope, challenge: [1], requiresVerification: true, prfInputs: [[2]])
    let new = PasskeyRegistration(userHandle: [3], userName: "n", displayName: "d", algorithms: [-7], excluded: [[4]])
    return [PasskeyCommand.find(scope), .create(ceremony, new), .sign(ceremony, credential: [5])].map {
      .keychain(.passkey($0))
    } + [
      .keychain(.unlockAtPrompt([PromptDetail(.unlock, "t")])),
      .keychain(.approve([PromptDetail(.pair, "t")], verifying: true)), .daemon(.updateSockets),
    ]
  }

  private static var travelOperations: [Operation] {
    let one = SecretBytes(utf8: "1")
    let setup = SyncCommand.Setup(url: "u", settings: ["s": one], recoveryKey: one, deviceName: "n")
    let commands: [SyncCommand] = [
      .create(setup), .join(setup), .run(["s": one], inBackground: true), .status, .remove(device: "d", [:]),
      .leave, .conflicts(includingSecrets: true), .resolve(["c"], restoring: true),
    ]
    let order = SecretServiceOrder(.takeOver, busAddress: "b", separatesPrograms: true, syncs: false)
    let operations: [KeychainOperation] =
      commands.map(KeychainOperation.sync) + [
        .backUp(password: one), .restore(Restore(.contents(one), password: one, policy: .erase)),
        .restore(Restore(.path("p"), password: one, policy: .replace, isDryRun: true)),
      ]
    return operations.map(Operation.keychain) + [
      .batch([.restore(NewItem(.key, ItemValues()))]), .check, .daemon(.secretService(order)),
    ]
  }

  private static var travelOutcomes: [Outcome] {
    let date = Timestamp(secondsSince2001: 1)
    let note = ItemNote(bareItem, "r")
    var restored = RestoreReport(date: date)
    var synced = SyncReport()
    restored.added = 1
    restored.updated = 2
    restored.unchanged = 3
    restored.grants = 4
    restored.skipped = [note]
    synced.url = "u"
    synced.waiting = 1
    synced.unsent = 2
    synced.conflictCount = 3
    synced.alarms = ["a"]
    synced.received = 4
    synced.sent = 5
    synced.bytesMoved = 6
    synced.devices = [.init(id: "i", name: "n", joined: date, lastWrote: nil, isThis: true, isRemoved: false)]
    synced.conflicts = [.init(id: "c", device: "n", item: bareItem, lostToDeletion: true)]
    let backup = Backup(file: SecretBytes([7]), itemCount: 1, deviceOnly: [note], leftOut: [], damagedCount: 2)
    var check = ItemCheck()
    check.intact = 1
    check.locked = 2
    check.damaged = 3
    var history = HistoryReport()
    history.changes = [RecordedChange(number: 1, date: date, cause: "c", groups: [AccessGroup("g")], itemCount: 2)]
    history.restoredCount = 3
    return [
      .backup(backup), .restored(restored), .synced(synced), .checked(check),
      .examined(
        Examination(
          danger: Failure(.invalidKeychain, "e"),
          lockout: TPMLockout(hasPassword: true, allowedGuesses: 3, secondsPerGuess: 4))),
      .history(history),
      .overview(
        Overview(
          groups: [.init(name: AccessGroup("g"), passwordCount: 2, localCount: 1)],
          backups: [.init(date: date, checksum: [1])])),
    ]
  }

  private static func keyOperations(_ values: ItemValues) -> [Operation] {
    var key = bareItem
    key.metadata.extras[Extras.sealedKey] = SecretBytes([3])
    var use = KeyUse(.exchange, algorithm: "a", input: SecretBytes([4]))
    use.requestedSize = 32
    use.sharedInfo = [5]
    var filter = CertificateFilter()
    var query = Query(.identity)
    filter.issuers = [[6]]
    filter.policy = .ssl(server: true, hostname: "h")
    filter.emailAddress = "e"
    filter.validOn = Timestamp(secondsSince2001: 1)
    filter.isTrusted = true
    query.certificateFilter = filter
    return [
      .addAll([NewItem(.certificate, values)], skippingDuplicates: true),
      .createEnclaveKey(EnclaveKeyRequest(values: values, isPermanent: false, publicKeyValues: ItemValues())),
      .storeKey(KeyReference(key), values), .useKey(KeyReference(bareItem), use),
      .copy(query, limit: nil, includingSecrets: false),
    ]
  }

  private static let bareItem = Item(
    id: ItemID { Array(repeating: 1, count: $0) }, revision: Revision { Array(repeating: 2, count: $0) },
    itemClass: .genericPassword, group: AccessGroup("g"), protection: .always, accessFlags: [], isSynchronizable: true,
    metadata: Metadata(), secret: SecretContent())

  /// One of each outcome.
  private static func replies() throws -> [Reply] {
    var status = KeychainStatus(lockState: .locked, enclave: .tpm, deviceSecretLocation: "l")
    status.itemCount = 3
    status.daemon = DaemonStatus(process: 7, idleLockSeconds: nil, isMemoryLocked: true)
    let record = AccessRecord(
      date: Timestamp(secondsSince2001: 1), identity: .executable(path: "/p"), claim: .tests, call: "read",
      status: .itemNotFound, count: 2)
    let entry = InventoryEntry(
      itemClass: .genericPassword, group: AccessGroup("g"), protection: .always, condition: .locked)
    var item = bareItem
    item.metadata.attributes = [.service: .text("s")]
    item.metadata.tags = [KeyfobModel.Tag(name: "n", value: "v")]
    item.secret?.value = SecretBytes(utf8: "1")
    let outcomes: [Outcome] = [
      .done, .items(Matches([item], damagedCount: 1)), .inventory([entry]), .status(status),
      .verdict(Verdict(refusal: .userCancel, biometry: .fingerprint, enrolmentState: [9])),
      .apps(AppReport(grants: [grant], recent: [record])), .bytes(SecretBytes([7])),
      .changeToken(ChangeToken(lastChange: 3, lockState: .locked, epoch: 258)),
    ]
    let credential = WebCredential(site: try #require(WebDomain("s:1")), account: "a", password: SecretBytes([7]))
    return (outcomes + travelOutcomes + [.webCredential(credential)]).map(Reply.success) + [
      .failure(Failure(.interactionNotAllowed, "e"))
    ]
  }

  @Test func version1IsFrozen() throws {
    let messages = try Self.requests.map { Wire.message(for: $0, as: .tests) } + Self.replies().map(Wire.message(for:))
    #expect(messages.map(\.revealed.hexadecimal) == Self.frozen.split(separator: "\n").map(String.init))
  }

  @Test func everyTagIsUsedOnceAndFrozen() throws {
    let tags =
      ItemOperation.Tag.allCases.map(\.rawValue) + KeychainOperation.Tag.allCases.map(\.rawValue)
      + DaemonOperation.Tag.allCases.map(\.rawValue)
    #expect(tags.sorted() == Set(Self.requests.map { $0.operation.encoded()[0] }).sorted())
    #expect(try Outcome.Tag.allCases.map(\.rawValue) == Self.replies().compactMap { try? $0.get().encoded()[0] })
  }

  @Test func everyMessageComesBackAndNoPartOfOneParses() throws {
    for request in Self.requests {
      let message = Wire.message(for: request, as: .tests)
      #expect(try Wire.request(in: message) == (request, .tests))
      for end in 0..<message.count { #expect(throws: Failure.self) { try Wire.request(in: message[0..<end]) } }
      #expect(throws: Failure.self) { try Wire.request(in: SecretBytes(message.revealed + [0])) }
    }
    for reply in try Self.replies() {
      let message = Wire.message(for: reply)
      #expect(try Wire.reply(in: SecretBytes(message.revealed + [1, 2, 3])) == reply)
      for end in 0..<message.count { #expect(throws: (any Error).self) { try Wire.reply(in: message[0..<end]) } }
    }
  }

  @Test func whatSyncHasGainedComesBack() throws {
    let key = SecretBytes(utf8: "1")
    let commands: [SyncCommand] = [
      .removeFinally(device: "d", [:], recoveryKey: key), .renew([:], recoveryKey: key), .rekey([:], recoveryKey: key),
      .depart([:]), .move(url: "u", [:]), .exposed,
    ]
    #expect(
      commands.map { $0.encoded().revealed.hexadecimal } == [
        "09016400013100", "0a000131", "0b000131", "0c00", "0d017500", "0e",
      ])
    for command in commands { #expect(try SyncCommand(decoding: command.encoded()) == command) }

    var report = SyncReport()
    report.format = 2
    report.notices = ["n"]
    report.exposed = [Self.bareItem]
    report.outage = SyncReport.Outage(since: Timestamp(secondsSince2001: 1), reason: "r")
    #expect(try SyncReport(decoding: report.encoded()) == report)
  }

  @Test func aMangledMessageIsRefusedOrSurvivesAnotherTrip() throws {
    var random = SeededGenerator(seed: 1)
    var parsed = 0
    for _ in 0..<200 {
      for request in Self.requests {
        let mangled = random.mangle(Wire.message(for: request, as: .tests))
        guard let (first, claim) = try? Wire.request(in: mangled) else { continue }
        let message = Wire.message(for: first, as: claim)
        let second = try Wire.request(in: message)
        #expect(Wire.message(for: second.request, as: second.claim) == message)
        parsed += 1
      }
      for reply in try Self.replies() {
        guard let first = try? Wire.reply(in: random.mangle(Wire.message(for: reply))) else { continue }
        #expect(try Wire.message(for: Wire.reply(in: Wire.message(for: first))) == Wire.message(for: first))
      }
    }
    #expect(parsed > 100)
  }

  /// The requests and then the replies. Programs that are already built send and expect exactly these.
  private static let frozen = """
    010a5445414d2e7465737473010a5445414d2e7465737473010467656e700161636374010161010131010a5445414d2e74657374730102646b000000000001016e01320005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473020467656e700173766365010173000102646b01000000000000010000000000000001010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473030467656e700173766365010173000102646b010000000000000161636374010161010131010a5445414d2e74657374730102646b000000000001016e01320005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473040467656e700173766365010173000102646b010000000000000161636374010161010131010a5445414d2e74657374730102646b000000000001016e01320005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473050467656e700173766365010173000102646b010000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473070005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374730801020862696f6d657472790870617373636f6465010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473090005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473200005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732101310005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747322010131000101320005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747323013101320005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473240374706d0005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473250005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473260477697065010202010201610167010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732701000000000000003c0005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473280005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374730f0467656e700173766365010173000102646b010000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473100005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374730e05010467656e700173766365010173000102646b01000000000000020467656e700173766365010173000102646b01000000000000030467656e700161636374010161010131010a5445414d2e74657374730102646b000000000001016e0132040467656e700173766365010173000102646b010000000000000161636374010161010131010a5445414d2e74657374730102646b000000000001016e0132050467656e700173766365010173000102646b010000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473060467656e700173766365010173000102646b010000000000000101ac0204736b6970010172400000000000000001013201010131
    010a5445414d2e7465737473010a5445414d2e74657374730a0104636572740161636374010161010131010a5445414d2e74657374730102646b000000000001016e0132010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374730b0161636374010161010131010a5445414d2e74657374730102646b000000000001016e0132000100000000000000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374730c100101010101014101810101010101010101670101030161636374010161010131010a5445414d2e74657374730102646b000000000001016e01320005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374730d10010101010101410181010101010101010167000865786368616e67650161010401000000000000002001050005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473020469646e740000000000000000000101010106010201010168013ff0000000000000000101016500000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732b01017501017301310131016e0005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732b02017501017301310131016e0005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732b030101730131010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732b040005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732b05016400000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732b060005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732b07010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732b08010163010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732901310005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732a0001310131056572617365000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732a0101700131077265706c616365010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374730e0106046b657973000000000000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732c0005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473400874616b654f766572016201000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747311046b657973000000000000000000010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732d0005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732e010374706d010131010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732f01310005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374732a020131056d65726765000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747312010161000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747313016305046b6579730000000000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747314030000000000000001000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374731601046b6579730000000000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747330010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374733101010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473320005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473150005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374733301010173000005616c6c6f7700000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747333020173016101310005616c6c6f7700000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374733303017301610005616c6c6f7700000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473410101370005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747341020000000000000001010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747341030005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473410400000000000000010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747341050005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747341060005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747341070005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747341080005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747341090005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473410a0005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374733401016f0101720005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374733402016f0101720101010101020103016e016401fffffffffffffff90101040005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374733403016f01017201010101010201050005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473350106756e6c6f636b01740005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473360104706169720174010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473420005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747337010000000000000007010005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e7465737473370100000000000000070201700005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747337010000000000000007030101010200000000000000040170000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374733701000000000000000704056c6f67696e0170000000000000000000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e74657374733701000000000000000705056c6f67696e0170000000000000000000000000000005616c6c6f77000000000000000000000000
    010a5445414d2e7465737473010a5445414d2e746573747337010000000000000007060005616c6c6f77000000000000000000000000
    0000
    00010110010101010101410181010101010101011402020202020202020202020202020202020202020467656e70016702646b000000000101737663650101730001016e01760001010131000000000000000001
    0002010467656e7001670102646b01
    0003066c6f636b65640374706d016c0001000000000000000300000000000000000000000000000000000100000000000000070001
    000401fffffffffffffffe01010109
    000501020201020161016701013ff00000000000000103022f700a5445414d2e7465737473010a5445414d2e7465737473047265616401ffff9d2c0000000000000002
    00060107
    00070000000000000003066c6f636b65640000000000000102
    000801070000000000000001012267656e657269632070617373776f726420303130313031303130313031206f6620670172000000000000000002
    00093ff0000000000000000000000000000100000000000000020000000000000003000000000000000400012267656e657269632070617373776f726420303130313031303130313031206f6620670172
    000a010175010169016e3ff000000000000000010000000000000000000100000000000000020000000000000003010163016e10010101010101410181010101010101011402020202020202020202020202020202020202020467656e70016702646b0000000001000000000100000100000000000000040000000000000005000000000000000601016100
    000b000000000000000100000000000000020000000000000003
    000c01ffff9d31016501010000000300000004
    000d000100000000000000013ff000000000000001630101670000000000000002000000000000000300000000000000000000000000000000000000000000000000
    000e01016700000000000000020000000000000001013ff0000000000000010100
    000f03733a3101610107
    01ffff9d240165
    """
}

extension SeededGenerator {
  mutating func byte() -> UInt8 { UInt8(truncatingIfNeeded: next()) }

  /// Changes one or two bytes, often to an extreme.
  mutating func mangle(_ message: SecretBytes) -> SecretBytes {
    var bytes = message.revealed
    for _ in 0...next() % 2 { bytes[Int(next() % UInt64(bytes.count))] = [0, 1, 0xFF, byte()][Int(next() % 4)] }
    return SecretBytes(bytes)
  }
}
