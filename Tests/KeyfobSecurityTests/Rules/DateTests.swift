import KeyfobSecurity
import Testing

struct DateTests {
  let clock = StoppedClock(at: 1000)
  let app: App

  init() throws { app = try TestKeychain(clock: clock).app() }

  /// The creation and modification dates, in milliseconds.
  private func dates(_ kind: Password) throws -> [Double?] {
    let found = try app.attributes(kind.all)
    return ["cdat", "mdat"].map { (found[$0] as? Date).map { ($0.timeIntervalSinceReferenceDate * 1000).rounded() } }
  }

  @Test(arguments: Password.allCases)
  func anAddOverridesBothDates(kind: Password) throws {
    try app.store(kind.alice + [kSecAttrCreationDate: Date.distantPast, kSecAttrModificationDate: Date.distantFuture])
    #expect(try dates(kind) == [1_000_000, 1_000_000])
  }

  @Test(arguments: Password.allCases)
  func anUpdateSetsTheModificationDateAndOnlyASuppliedCreationDate(kind: Password) throws {
    try app.store(kind.alice)
    clock.set(to: 2000)
    #expect(app.update(kind.alice, [:]) == errSecSuccess)
    #expect(try dates(kind) == [1_000_000, 2_000_000])
    clock.set(to: 3000)
    let date = Date(timeIntervalSinceReferenceDate: 5)
    #expect(app.update(kind.alice, [kSecAttrCreationDate: date, kSecAttrModificationDate: date]) == errSecSuccess)
    #expect(try dates(kind) == [5000, 3_000_000])
  }

  @Test(arguments: Password.allCases)
  func theModificationDateAdvancesWithoutTheClockUnlessTheKeyChanges(kind: Password) throws {
    try app.store(kind.alice)
    #expect(app.update(kind.alice, [:]) == errSecSuccess)
    #expect(try dates(kind) == [1_000_000, 1_000_001])
    clock.set(to: 500)
    #expect(app.update(kind.alice, [kSecAttrLabel: "new"]) == errSecSuccess)
    #expect(try dates(kind) == [1_000_000, 1_000_002])
    #expect(app.update(kind.alice, [kSecAttrAccount: "bob"]) == errSecSuccess)
    #expect(try dates(kind) == [1_000_000, 500_000])
  }
}
