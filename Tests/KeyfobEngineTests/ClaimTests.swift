import KeyfobModel
import Synchronization
import Testing

@testable import KeyfobEngine

/// What makes a program the owner of a group.
struct ClaimTests {
  private final class Person: Authenticator {
    let questions = Mutex<[PromptRequest.Question]>([])
    let enrolment = Mutex<UInt8>(1)

    func sensors() -> Sensors {
      Sensors(biometry: .fingerprint, enrolment: .set(id: Array(repeating: enrolment.withLock { $0 }, count: 32)))
    }

    func ask(_ prompt: PromptRequest, isAbandoned: () -> Bool) -> Answer {
      questions.withLock { $0.append(prompt.question) }
      return .match
    }
  }

  private let person = Person()
  private let engine: Engine
  private let mail = AppIdentity.executable(path: "/mail")
  private let snoop = AppIdentity.executable(path: "/snoop")
  private let read = Operation.copy(.everything, limit: nil, includingSecrets: true)
  private let write = Operation.put(.named("ada"), ItemValues())

  init() {
    var configuration = EngineConfiguration()
    configuration.authenticator = person
    engine = Engine(configuration)
  }

  private func setPasscode() throws {
    _ = try engine.handle(Request(.keychain(.changePasscode(from: nil, to: SecretBytes(utf8: "1")))), from: .host).get()
  }

  /// Nil for success.
  private func status(of operation: Operation, by identity: AppIdentity, in groups: String...) throws -> Status? {
    let caller = try Caller(AppClaim(appID: "app", groups: groups.map(AccessGroup.init)), authority: .app(identity))
    guard case .failure(let failure) = engine.handle(Request(operation), from: caller) else { return nil }
    return failure.status
  }

  @Test func onlyTheGroupThatIsWrittenToIsClaimed() throws {
    try setPasscode()
    for operation in [read, read, .delete(.everything)] {
      #expect(try status(of: operation, by: snoop, in: "T.mail") == .itemNotFound)
    }
    #expect(try status(of: write, by: snoop, in: "T.snoop", "T.mail") == nil)
    #expect(try status(of: write, by: mail, in: "T.mail") == nil)
    #expect(try status(of: read, by: snoop, in: "T.mail") == .missingEntitlement)
    #expect(person.questions.withLock { $0 } == [.permission([AccessGroup("T.mail")], owners: [mail])])
  }

  @Test func aListingMustOwnTheGroupOfEachQuery() throws {
    try setPasscode()
    #expect(try status(of: write, by: mail, in: "T.mail") == nil)
    let queries = ["T.snoop", "T.mail"].map { name in
      var query = Query.everything
      query.group = AccessGroup(name)
      return query
    }
    #expect(try status(of: .item(.inventories([queries[0]])), by: snoop, in: "T.snoop", "T.mail") == nil)
    #expect(try status(of: .item(.inventories(queries)), by: snoop, in: "T.snoop", "T.mail") == .missingEntitlement)
  }

  @Test func aReaderDoesNotGetWhatArrivesLater() throws {
    try setPasscode()
    for _ in 0..<2 { #expect(try status(of: read, by: snoop, in: "T.mail") == .itemNotFound) }
    _ = try engine.handle(Request(write), from: AppClaim(appID: "T.mail")).get()
    #expect(try status(of: read, by: snoop, in: "T.mail") == .missingEntitlement)
  }

  @Test(arguments: ["keyfob.cli", "secret-service"])
  func aReservedGroupIsNotKeptFromBeforeThePasscode(group: String) throws {
    #expect(try status(of: write, by: snoop, in: group) == nil)
    try setPasscode()
    #expect(try status(of: read, by: snoop, in: group) == .missingEntitlement)
  }

  @Test(arguments: [("org.a.Mail", true), ("T.org.a.Mail.shared", true), ("org.a.Mailer", false), ("T.bank", false)])
  func aFlatpakAppGetsOnlyGroupsWithItsIDUnasked(group: String, isItsOwn: Bool) throws {
    try setPasscode()
    #expect(try status(of: write, by: .flatpak(id: "org.a.Mail"), in: group) == (isItsOwn ? nil : .missingEntitlement))
  }

  @Test func anEnrolmentThatComesBackRevivesNothing() throws {
    try setPasscode()
    var values = ItemValues(Query.named("ada").attributes)
    values.accessFlags = .biometryCurrentSet
    values.protection = .whenUnlocked
    #expect(try status(of: .add(.genericPassword, values), by: mail, in: "T.mail") == nil)
    for (id, expected) in [(1, nil), (2, Status.itemNotFound), (1, .itemNotFound)] as [(UInt8, Status?)] {
      person.enrolment.withLock { $0 = id }
      #expect(try status(of: read, by: mail, in: "T.mail") == expected)
    }
  }
}
