import Testing

struct DataLossTests {
  @Test func ignoredStatusesAreToldFromReturnedOnes() throws {
    try expectMarkedFindings(
      in: """
        func ignores(_ q: CFDictionary) {
          SecItemAdd(q, nil)  // ! ignored-status
          _ = SecItemUpdate(q, q)  // ! ignored-status
          let unread = SecItemAdd(q, nil)  // ! ignored-status
          if isNew { SecItemAdd(q, nil) }  // ! ignored-status
          queue.async { SecItemAdd(q, nil) }  // ! ignored-status
          _ = withUnsafeMutablePointer(to: &result) { SecItemCopyMatching(q, $0) }  // ! ignored-status
          SecItemDelete(q)
        }
        func reads(_ q: CFDictionary) -> Data? {
          var result: CFTypeRef?
          SecItemCopyMatching(q, &result)  // ! ignored-status
          return result as? Data
        }
        func returns(_ q: CFDictionary) -> OSStatus { SecItemAdd(q, nil) }
        func chooses(_ q: CFDictionary) -> OSStatus { if isNew { SecItemAdd(q, nil) } else { SecItemUpdate(q, q) } }
        var status: OSStatus { SecItemCopyMatching(q, nil) }
        func ignoresAHelper() { _ = returns(q) }  // ! ignored-status
        func checks(_ q: CFDictionary) throws {
          let status = queue.sync { SecItemAdd(q, nil) }
          try check(status)
          try check { SecItemUpdate(q, q) }
        }
        """)
  }

  @Test func failureIsNotAbsence() throws {
    try expectMarkedFindings(
      in: #"""
        func guarded() -> Data? {
          var result: CFTypeRef?
          let status = SecItemCopyMatching(query, &result)  // ! failure-as-absent
          guard status == errSecSuccess else {
            if status != errSecItemNotFound { log("failed: \(status)") }
            return nil
          }
          return result as? Data
        }
        func callsTheGuarded() -> Data? { guarded() }
        var hasToken: Bool { SecItemCopyMatching(query, nil) == noErr }  // ! failure-as-absent
        func misnames() throws {
          guard SecItemCopyMatching(query, nil) == 0 else { throw Problem.notFound }  // ! failure-as-absent
        }
        func makesAnother() throws -> SecKey {
          if SecItemCopyMatching(query, &found) == errSecSuccess { return found as! SecKey }  // ! failure-as-absent
          return SecKeyCreateRandomKey(attributes, nil)!
        }
        func callsBack(_ done: (String?) -> Void) {
          var result: CFTypeRef?
          log(SecItemCopyMatching(query, &result))  // ! failure-as-absent
          done((result as? Data).map(decode))
        }
        func launch() { if SecItemCopyMatching(query, nil) != noErr { session.signOut() } }  // ! failure-as-absent
        func careful() throws -> Data? {
          var result: CFTypeRef?
          switch SecItemCopyMatching(query, &result) {
          case errSecSuccess: return result as? Data
          case errSecItemNotFound: return nil
          case let status: throw Problem(status)
          }
        }
        func careless() -> Data? { try? careful() }  // ! failure-as-absent
        func checksElsewhere() throws -> Data? {
          var result: CFTypeRef?
          try Status.check(SecItemCopyMatching(query, &result))
          return result as? Data
        }
        func keepsTheStatus() -> Data? {
          var result: CFTypeRef?
          lastStatus = SecItemCopyMatching(query, &result)
          return result as? Data
        }
        func exists() -> Bool { SecItemCopyMatching(query, nil) != errSecItemNotFound }
        """#)
  }

  @Test func cancellingIsNotAbsenceEither() throws {
    try expectMarkedFindings(
      in: """
        func read() throws -> Data? {
          var result: CFTypeRef?
          let status = SecItemCopyMatching([kSecUseOperationPrompt: "Open"] as CFDictionary, &result)  // ! failure-as-absent
          if status == errSecInteractionNotAllowed { throw Problem.locked }
          return result as? Data
        }
        """)
  }

  @Test func deleteThenAddIsOfOneItemOnOnePath() throws {
    try expectMarkedFindings(
      in: """
        struct Store {
          func query(_ account: String) -> [CFString: Any] { [kSecClass: kSecClassGenericPassword, kSecAttrAccount: account] }
          func remove(_ account: String) { SecItemDelete(query(account) as CFDictionary) }
          func add(_ account: String) -> OSStatus { SecItemAdd(query(account) as CFDictionary, nil) }
          func replace(_ name: String) -> OSStatus {
            remove(name)  // ! delete-then-add
            return add(name)
          }
          func callsReplace() -> OSStatus { replace("a") }
          func fromAnotherFile() -> OSStatus {
            var item = Queries.base
            SecItemDelete(item as CFDictionary)  // ! delete-then-add
            item[kSecValueData] = blob
            return SecItemAdd(item as CFDictionary, nil)
          }
          func rename(_ old: String, to new: String) -> OSStatus {
            remove(old)
            return add(new)
          }
          func set(_ name: String, isKept: Bool) -> OSStatus {
            if !isKept { remove(name); return noErr }
            return add(name)
          }
        }
        """)
  }

  @Test func combinationsThatCannotWork() throws {
    try expectMarkedFindings(
      in: """
        func save(control: SecAccessControl, syncs: Bool) -> [OSStatus] {
          let plain: [CFString: Any] = [kSecAttrAccessible: kSecAttrAccessibleWhenUnlockedThisDeviceOnly]
          var first = plain, second = plain, third = plain, either = plain
          first[kSecAttrSynchronizable] = kCFBooleanTrue  // ! unsyncable
          second[kSecAttrAccessControl] = control  // ! class-beside-access-control
          third[kSecAttrAccessible] = nil
          third[kSecAttrAccessControl] = control
          third[kSecAttrSynchronizable] = true  // ! unsyncable
          if syncs {
            either[kSecAttrSynchronizable] = true
            either[kSecAttrAccessible] = kSecAttrAccessibleWhenUnlocked
          } else {
            either.removeValue(forKey: kSecAttrAccessible)
            either[kSecAttrAccessControl] = control
          }
          return [SecItemAdd(first, nil), SecItemAdd(second, nil), SecItemAdd(third, nil), SecItemAdd(either, nil)]
        }
        """)
  }

  @Test func keysAreRefusedCallByCall() throws {
    try expectMarkedFindings(
      in: """
        func calls() -> [OSStatus] {
          [
            SecItemAdd([kSecReturnPersistentRef: true, "acct": "a", "gena": blob], nil),
            SecItemAdd([kSecMatchLimit: kSecMatchLimitOne], nil),  // ! refused-key
            SecItemAdd(["expiry": date], nil),  // ! refused-key
            SecItemCopyMatching([kSecReturnData: true, kSecMatchLimit: kSecMatchLimitAll], nil),
            SecItemUpdate([kSecReturnData: true], changes),  // ! refused-key
            SecItemUpdate([kSecReturnData: false], changes),
            SecItemUpdate([kSecMatchLimit: kSecMatchLimitOne], changes),  // ! refused-key
            SecItemUpdate(query, [kSecClass: kSecClassGenericPassword]),  // ! refused-key
            SecItemDelete([kSecAttrService: "a", kSecReturnData: true]),
            SecItemDelete([kSecAttrService: "a", kSecMatchLimit: kSecMatchLimitAll]),  // ! refused-key
            SecItemDelete([kSecClass: kSecClassKey, kSecAttrSynchronizable: kSecAttrSynchronizableAny]),  // ! delete-everything
          ]
        }
        func wipeByName() { SecItemDelete([kSecClass: kSecClassKey]); SecItemDelete([kSecClass: kSecClassIdentity]) }
        func wipe() { for each in [kSecClassKey, kSecClassCertificate] { SecItemDelete([kSecClass: each]) } }
        """)
  }

  @Test func aDictionaryIsFollowedEveryWayItIsBuilt() throws {
    try expectMarkedFindings(
      in: """
        let accessibleKey = kSecAttrAccessible as String
        enum Queries { static let shared = [accessibleKey: level] }  // ! class-in-lookup
        extension CFDictionary { static func login() -> CFDictionary { [accessibleKey: level] } }  // ! class-in-lookup
        final class Store {
          private var computed: [String: Any] { [String(kSecAttrAccessible): level] }  // ! class-in-lookup
          private func protect(_ query: inout [String: Any]) { query[accessibleKey] = level }  // ! class-in-lookup
          private func make(forAdding: Bool = false) -> [String: Any] {
            var query = [String: Any]()
            if forAdding { query[accessibleKey] = level }
            return query
          }
          private func send(_ query: [String: Any]) { SecItemDelete(query as CFDictionary) }
          private func loops() -> [String: Any] { loops() }

          func another() { func attempt() {} }
          func run() {
            send(Queries.shared)
            SecItemDelete(.login())
            let captured = [accessibleKey: level]  // ! class-in-lookup
            func attempt() { send(captured) }
            attempt()
            send(self.computed.merging(other) { $1 })
            send(make())
            send(loops())
            var first = make()
            protect(&first)
            let copy = first
            send(copy)
            let second = NSMutableDictionary()
            second.setObject(level, forKey: kSecAttrAccessible as NSString)  // ! class-in-lookup
            SecItemDelete(second)
            SecItemDelete(NSDictionary(objects: [level], forKeys: [kSecAttrAccessible]))  // ! class-in-lookup
            var third = make(forAdding: true)
            third[accessibleKey] = nil
            send(third)
            var fourth = make(forAdding: true)
            Elsewhere.clean(&fourth)
            send(fourth)
            #if DEBUG
              let fifth = [accessibleKey: level]  // ! class-in-lookup
            #endif
            #if DEBUG
              send(fifth)
            #endif
          }
        }
        """)
  }
}
