import KeyfobClient
import KeyfobModel
import Synchronization
import Testing

/// A listing of several classes.
struct ListingTests {
  private let keychain = DirectHost.inMemory()
  private let claim: AppClaim
  private let queries = [Query(.internetPassword), Query(.genericPassword), Query(.key)]

  init() throws {
    claim = try AppClaim(appID: "TEAM.app")
    let session = Session(host: keychain, claim: claim)
    for (itemClass, account) in [(ItemClass.genericPassword, "first"), (.internetPassword, "second")] {
      try session.add(itemClass, ItemValues([.account: .text(account)]))
    }
  }

  @Test(arguments: [(false, 1), (true, 4)])
  func takesOneRequestUnlessTheDaemonIsOlder(isOlder: Bool, expectedRequests: Int) throws {
    let requests = Atomic(0)
    let daemon = DirectHost { [keychain] request, claim in
      requests.add(1, ordering: .relaxed)
      if isOlder, case .item(.inventories) = request.operation { return .failure(.notUnderstood) }
      return keychain.send(request, as: claim)
    }
    let entries = try Session(host: daemon, claim: claim).inventory(ofAll: queries)
    #expect(entries.map { $0.item?[.account]?.text } == ["second", "first"])
    let count = requests.load(ordering: .relaxed)
    #expect(count == expectedRequests)
  }

  @Test func checksEveryQueryAndTheirNumber() throws {
    var foreign = Query(.key)
    foreign.group = AccessGroup("TEAM.other")
    let refusals: [([Query], Status)] = [
      (queries + [foreign], .missingEntitlement),
      (queries + [Query(.key, [.server: .text("")])], .noSuchAttribute),
      (queries + queries, .badParameter),
    ]
    for (queries, status) in refusals {
      let failure = #expect(throws: Failure.self) {
        try Session(host: keychain, claim: claim).inventory(ofAll: queries)
      }
      #expect(failure?.status == status)
    }
  }
}
