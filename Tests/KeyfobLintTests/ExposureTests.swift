import Testing

struct ExposureTests {
  @Test func alwaysIsFoundInEverySpelling() throws {
    try expectMarkedFindings(
      in: """
        item[kSecAttrAccessible] = kSecAttrAccessibleAlways  // ! always-accessible
        let weak = Security.kSecAttrAccessibleAlwaysThisDeviceOnly  // ! always-accessible
        let control = SecAccessControlCreateWithFlags(nil, kSecAttrAccessibleAlways, [], nil)  // ! always-accessible
        let first = Keychain(service: "a").accessibility(.always)  // ! always-accessible
        let second = Keychain(service: "a").accessibility(.alwaysThisDeviceOnly)  // ! always-accessible
        store.set("x", forKey: "k", withAccess: .accessibleAlways)  // ! always-accessible
        wrapper.set("x", forKey: "k", withAccessibility: .always)  // ! always-accessible
        store.accessibility = .always  // ! always-accessible
        let level = KeychainItemAccessibility.always  // ! always-accessible
        struct Login { var accessible: AccessibleOption? { return .always } }  // ! always-accessible
        func raw() -> OSStatus { SecItemAdd(["class": "genp", "pdmn": "dku"] as CFDictionary, nil) }  // ! always-accessible
        """)
  }

  @Test func namingAlwaysIsNotChoosingIt() throws {
    try expectMarkedFindings(
      in: #"""
        // kSecAttrAccessibleAlways
        /* SecItemAdd(item, nil) /* nested */ UserDefaults.standard.set(token, forKey: "token") */
        let advice = "never kSecAttrAccessibleAlways, nor SecItemAdd(item, nil)"
        let page = """
          keychain.accessibility(.always)
          """
        field.clearButtonMode = .always
        let isWeak = current == kSecAttrAccessibleAlways as String
        let table: [Level: CFString] = [.always: kSecAttrAccessibleAlways]
        var constant: CFString {
          switch self {
          case .always: return kSecAttrAccessibleAlways
          case .background: return kSecAttrAccessibleAlways  // ! always-accessible
          }
        }
        func migrate() -> OSStatus {
          let old = [kSecClass: kSecClassGenericPassword, kSecAttrAccessible: kSecAttrAccessibleAlways]
          return SecItemUpdate(old as CFDictionary, [kSecAttrAccessible: kSecAttrAccessibleAfterFirstUnlock] as CFDictionary)
        }
        """#)
  }

  @Test func fallingBackIsFoundOnlyAfterAFailure() throws {
    try expectMarkedFindings(
      in: """
        func store(_ blob: Data, as level: CFString) -> OSStatus {
          SecItemAdd([kSecClass: kSecClassGenericPassword, kSecValueData: blob, kSecAttrAccessible: level] as CFDictionary, nil)
        }
        func storeOrThrow(_ blob: Data) throws {
          guard store(blob, as: kSecAttrAccessibleWhenUnlocked) == errSecSuccess else { throw Problem() }
        }
        func toWeakerClass(_ blob: Data) -> OSStatus {
          if store(blob, as: kSecAttrAccessibleWhenPasscodeSetThisDeviceOnly) == noErr { return noErr }
          return store(blob, as: kSecAttrAccessibleAfterFirstUnlockThisDeviceOnly)  // ! weaker-fallback
        }
        func toNoAccessControl(_ blob: Data, control: SecAccessControl) -> OSStatus {
          var item: [CFString: Any] = [kSecValueData: blob, kSecAttrAccessControl: control]
          let status = SecItemAdd(item as CFDictionary, nil)
          guard status != errSecSuccess else { return status }
          item[kSecAttrAccessControl] = nil
          return SecItemAdd(item as CFDictionary, nil)  // ! weaker-fallback
        }
        func toFile(_ text: String) throws {
          let blob = Data(text.utf8)
          do { try storeOrThrow(blob) } catch {
            try text.write(to: url, atomically: true, encoding: .utf8)  // ! weaker-fallback
          }
        }
        func toDefaults(_ token: String) {
          if !keychain.set(token, forKey: "a") { UserDefaults.standard.set(token, forKey: "a") }  // ! weaker-fallback
        }
        func fromThrowingWrapper(_ blob: Data) {
          do { try keychain.set(blob, key: "a") } catch { defaults.set(blob, forKey: "a") }  // ! weaker-fallback
        }
        func retriesAndRemembers(_ blob: Data) -> OSStatus {
          if store(blob, as: kSecAttrAccessibleWhenUnlocked) == noErr { return noErr }
          UserDefaults.standard.set(true, forKey: "retried")
          return store(blob, as: kSecAttrAccessibleWhenUnlockedThisDeviceOnly)
        }
        func keepsTwoCopiesOnPurpose(_ blob: Data) -> [OSStatus] {
          [store(blob, as: kSecAttrAccessibleWhenUnlocked), store(blob, as: kSecAttrAccessibleAfterFirstUnlock)]
        }
        """)
  }

  @Test func secretsInDefaultsAreToldFromSettings() throws {
    try expectMarkedFindings(
      in: """
        struct Settings {
          @AppStorage("accessToken") var bearer = ""  // ! secret-in-defaults
          @AppStorage("askForPassword") var asks = false
          @UserDefault(key: "k", defaultValue: nil) var apiKey: String?  // ! secret-in-defaults
          static let slot = "com.example.refresh_token"
          let shared = UserDefaults(suiteName: "group.example")

          func save(session: Session, on: Bool) {
            UserDefaults.standard.set(session.authToken, forKey: "a")  // ! secret-in-defaults
            UserDefaults.standard.setValue(passwordField.text, forKey: "b")  // ! secret-in-defaults
            shared?.set(blob, forKey: Self.slot)  // ! secret-in-defaults
            Defaults[.passcode] = typed  // ! secret-in-defaults
            UserDefaults.standard.set(token, forKey: "pushToken")
            UserDefaults.standard.set(nil, forKey: "password")
            UserDefaults.standard.set(on, forKey: "passcode")
            UserDefaults.standard.set(date, forKey: "tokenExpiry")
            UserDefaults.standard.set(answer, forKey: "hasPassword")
            let box = try vault.encrypt(password)
            UserDefaults.standard.set(box, forKey: "password")
            keychain.set(password, forKey: "password")
          }
        }
        """)
  }

  @Test func aBooleanAloneGuardsNothing() throws {
    try expectMarkedFindings(
      in: """
        func secret(context: LAContext? = nil) throws -> Data {
          var query: [CFString: Any] = [kSecClass: kSecClassGenericPassword, kSecReturnData: true]
          query[kSecUseAuthenticationContext] = context
          let status = SecItemCopyMatching(query as CFDictionary, &result)
          guard status == errSecSuccess else { throw Problem(status) }
          return result as! Data
        }
        func reveal() {
          context.evaluatePolicy(.deviceOwnerAuthentication, localizedReason: "Show") { ok, _ in  // ! boolean-guard
            if ok { DispatchQueue.main.async { show(try? secret()) } }
          }
        }
        func revealLater() async throws -> String? {
          guard try await context.evaluatePolicy(policy, localizedReason: "Show") else { return nil }  // ! boolean-guard
          return keychain.get("card")
        }
        func fill() {
          context.evaluatePolicy(policy, localizedReason: "Fill") { ok, _ in  // ! boolean-guard
            if ok { field.text = self.account.password }
          }
        }
        func send() {
          context.evaluatePolicy(policy, localizedReason: "Send") { if $0 { post(vault.readToken()) } }  // ! boolean-guard
        }
        func handsOnItsContext() async throws -> Data? {
          let context = LAContext()
          return try await context.evaluatePolicy(policy, localizedReason: "Show") ? secret(context: context) : nil
        }
        func locksTheScreenOnly() {
          context.evaluatePolicy(policy, localizedReason: "Open") { ok, _ in
            if ok { dismiss(); mode = .password } else { compare(typed, self.passcode) }
          }
        }
        """)
  }

  @Test func notesAreOffUntilAskedFor() throws {
    let source = """
      func add() -> OSStatus { SecItemAdd([kSecValueData: blob] as CFDictionary, nil) }  // ! implicit-class
      func addUnknown(_ item: CFDictionary) -> OSStatus { SecItemAdd(item, nil) }
      func addMigrating() -> OSStatus {
        SecItemAdd([kSecAttrAccessible: kSecAttrAccessibleWhenUnlocked] as CFDictionary, nil)  // ! migrating-class
      }
      let flags: SecAccessControlCreateFlags = [.biometryAny]  // ! biometry-any
      @MainActor final class Screen {
        let query = [kSecUseAuthenticationContext: context] as CFDictionary
        func read() -> OSStatus { SecItemCopyMatching(query, nil) }  // ! main-actor-prompt
        func readAside() { queue.async { show(SecItemCopyMatching(self.query, nil)) } }
      }
      func forget() {
        SecItemDelete([kSecClass: kSecClassGenericPassword, kSecAttrAccount: "a"] as CFDictionary)  // ! no-service
        SecItemDelete([kSecAttrAccessGroup: "com.example.shared"] as CFDictionary)  // ! unprefixed-group
        SecItemDelete([kSecAttrAccessGroup: "A1B2C3D4E5.shared"] as CFDictionary)
        SecItemDelete([kSecAttrAccessGroup: "group.com.example"] as CFDictionary)
      }
      """
    try expectMarkedFindings(in: source, notes: true)
    #expect(try Linter(["Source.swift": source]).run().code == 0)
  }
}
