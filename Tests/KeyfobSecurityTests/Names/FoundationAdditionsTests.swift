import KeyfobSecurity
import Testing

@Suite struct FoundationAdditionsTests {
  // The first three rest on an underscored protocol, which a new toolchain may change.

  @Test func aConstantAndItsStringAreOneHashableValue() {
    #expect(AnyHashable(kSecAttrAccount) == AnyHashable("acct"))
    #expect(AnyHashable(kSecAttrAccount).hashValue == AnyHashable("acct").hashValue)
    #expect(AnyHashable(NSMutableString(string: "acct")) == AnyHashable("acct"))
    #expect(AnyHashable(kSecAttrAccount) != AnyHashable("svce"))
  }

  @Test func aConstantFindsItsEntryInEveryKindOfDictionary() {
    let attributes: [String: Any] = ["acct": "ada"]
    let result: AnyObject = attributes as NSDictionary
    #expect((result as? [AnyHashable: Any])?[kSecAttrAccount] as? String == "ada")
    #expect((result as? [CFString: Any])?[kSecAttrAccount] as? String == "ada")
    #expect((result as? NSDictionary)?[kSecAttrAccount] as? String == "ada")
  }

  @Test func queriesCompareByValue() {
    let query: [String: Any] = [kSecClass as String: kSecClassGenericPassword]
    #expect(NSDictionary(dictionary: query).isEqual(to: query))
    #expect(!NSDictionary(dictionary: query).isEqual(to: [kSecClass as String: kSecClassKey]))
  }

  @Test func anErrorNeedsNoArguments() {
    let error = NSError()
    #expect(error.domain == "")
    #expect(error.code == 0)
  }

  @Test func setValueStoresAndRemoves() {
    let query = NSMutableDictionary()
    query.setValue("ada", forKey: kSecAttrAccount as String)
    #expect(query[kSecAttrAccount] as? String == "ada")
    query.setValue(nil, forKey: kSecAttrAccount as String)
    #expect(query.count == 0)
  }

  @Test func everySpellingOfAKeyReachesOneEntry() {
    let query = NSMutableDictionary()
    query[kSecAttrAccount as String] = "first"
    query.setObject("second", forKey: kSecAttrAccount as NSString)
    query.setObject("third", forKey: kSecAttrAccount as NSCopying)
    #expect(query as? [String: String] == ["acct": "third"])
  }
}
