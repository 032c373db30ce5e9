import KeyfobSecurity

/// Apple's rules over a plain array. Every attribute is text, which the keychain accepts for all that are used here.
struct ModelKeychain {
  typealias Record = [String: String]

  private static let primaryKey = ["class", "acct", "svce", "srvr", "agrp", "sync"]

  private(set) var items: [Record] = []

  mutating func add(_ given: Record, groups: [String]) -> OSStatus {
    guard allows(groups, given) else { return errSecMissingEntitlement }
    let place = given["class"] == "genp" ? "svce" : "srvr"
    let defaults = ["acct": "", place: "", "agrp": groups[0], "sync": "0", "pdmn": "ak"]
    return commit(items + [applying(given, to: defaults)])
  }

  func copy(_ query: Record, groups: [String]) -> (status: OSStatus, items: [Record]) {
    guard allows(groups, query) else { return (errSecMissingEntitlement, []) }
    let found = items.filter { matches($0, query, groups) }
    return (found.isEmpty ? errSecItemNotFound : errSecSuccess, found)
  }

  mutating func update(_ query: Record, _ changes: Record, groups: [String]) -> OSStatus {
    guard allows(groups, changes) else { return errSecMissingEntitlement }
    let status = copy(query, groups: groups).status
    guard status == errSecSuccess else { return status }
    return commit(items.map { matches($0, query, groups) ? applying(changes, to: $0) : $0 })
  }

  mutating func delete(_ query: Record, groups: [String]) -> OSStatus {
    let status = copy(query, groups: groups).status
    return status == errSecSuccess ? commit(items.filter { !matches($0, query, groups) }) : status
  }

  private mutating func commit(_ proposed: [Record]) -> OSStatus {
    let keys = Set(proposed.map { item in Self.primaryKey.map { item[$0] } })
    guard keys.count == proposed.count else { return errSecDuplicateItem }
    items = proposed
    return errSecSuccess
  }

  private func allows(_ groups: [String], _ record: Record) -> Bool {
    record["agrp"].map { isMember(of: $0, groups) } ?? !groups.isEmpty
  }

  private func isMember(of group: String, _ groups: [String]) -> Bool { groups.contains(group) || groups.contains("*") }

  private func applying(_ changes: Record, to item: Record) -> Record {
    item.merging(changes) { $1 == "syna" ? $0 : $1 }
  }

  private func matches(_ item: Record, _ query: Record, _ groups: [String]) -> Bool {
    let terms = query.merging(["sync": "0"]) { given, _ in given }.filter { $0.key != "v_Data" && $0.value != "syna" }
    return allows(groups, item) && terms.allSatisfy { item[$0.key] == $0.value }
  }
}
