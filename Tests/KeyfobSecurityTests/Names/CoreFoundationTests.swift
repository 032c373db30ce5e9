import Testing

@testable import KeyfobSecurity

@Suite struct CoreFoundationTests {
  private final class Token: SecurityObject, Hashable {
    static let typeID: CFTypeID = 9999
    let name: String

    init(_ name: String) { self.name = name }

    static func == (first: Token, second: Token) -> Bool { first.name == second.name }
    func hash(into hasher: inout Hasher) { hasher.combine(name) }
  }

  @Test func eachKindOfObjectHasItsOwnTypeID() {
    let kinds: [(id: CFTypeID, objects: [AnyObject])] = [
      (CFStringGetTypeID(), [kSecClass, NSMutableString(string: "a"), "a" as AnyObject]),
      (CFDataGetTypeID(), [Data([1]) as CFData, NSMutableData()]),
      (CFDateGetTypeID(), [Date() as CFDate]),
      (CFNumberGetTypeID(), [1 as CFNumber, NSNumber(value: Int8(1)), NSNumber(value: 0.0)]),
      (CFBooleanGetTypeID(), [kCFBooleanTrue, kCFBooleanFalse, true as CFBoolean, false as AnyObject]),
      (CFArrayGetTypeID(), [[1] as CFArray, NSMutableArray()]),
      (CFDictionaryGetTypeID(), [["a": 1] as CFDictionary, NSMutableDictionary()]),
      (CFErrorGetTypeID(), [NSError()]),
      (CFNullGetTypeID(), [kCFNull, NSNull()]),
      (Token.typeID, [Token("a")]),
    ]
    for (id, objects) in kinds {
      for object in objects { #expect(CFGetTypeID(object) == id, "\(type(of: object))") }
    }
    let ids = Set(kinds.map(\.id))
    #expect(ids.count == kinds.count)
    #expect(!ids.contains(CFGetTypeID(NSObject())))
    #expect(!ids.contains(CFGetTypeID(nil)))
  }

  @Test func equalityIsByKindAndValue() {
    #expect(CFEqual(kSecClass, NSMutableString(string: "class")))
    #expect(CFEqual(Data([1]) as CFData, NSMutableData(data: Data([1]))))
    #expect(CFEqual(Token("a"), Token("a")))
    #expect(!CFEqual(Token("a"), Token("b")))
    #expect(!CFEqual(kSecClass, kSecClassKey))
    #expect(!CFEqual(kCFBooleanTrue, 1 as CFNumber))
    #expect(!CFEqual(kSecClass, nil))
  }

  @Test func booleansReadBack() {
    #expect(CFBooleanGetValue(kCFBooleanTrue))
    #expect(!CFBooleanGetValue(kCFBooleanFalse))
    let flags: [String: Any] = ["yes": kCFBooleanTrue!, "no": kCFBooleanFalse as Any]
    #expect(flags["yes"] as? Bool == true)
    #expect(flags["no"] as? Bool == false)
  }

  @Test func anErrorGivesUpItsParts() {
    let error = CFError(domain: NSOSStatusErrorDomain, code: -50, userInfo: [NSLocalizedDescriptionKey: "Why."])
    #expect(CFErrorGetCode(error) == -50)
    #expect(CFErrorGetDomain(error) as String == NSOSStatusErrorDomain)
    #expect(CFErrorCopyUserInfo(error) as? [String: String] == [NSLocalizedDescriptionKey: "Why."])
    #expect(CFErrorCopyDescription(error) as String == "Why.")
  }
}
