import KeyfobSecurity
import Testing

/// An item, a query or an update's changes.
typealias Fields = [CFString: Any]

/// Both sets of fields. The right one wins.
func + (lhs: Fields, rhs: Fields) -> Fields { lhs.merging(rhs) { $1 } }

func bytes(_ text: String) -> Data { Data(text.utf8) }

func dictionary(_ result: CFTypeRef?) throws -> [String: Any] {
  let dictionary = result as? [String: Any]
  return try #require(dictionary)
}

/// The two classes of password, and the attributes that Apple gives each.
enum Password: String, CaseIterable {
  case generic = "genp"
  case internet = "inet"

  var other: Password { self == .generic ? .internet : .generic }
  /// The service or the server.
  var place: CFString { self == .generic ? kSecAttrService : kSecAttrServer }

  /// Every item of the class that is not synchronizable.
  var all: Fields { [kSecClass: rawValue] }
  var alice: Fields { named("alice") }

  func named(_ account: Any) -> Fields { all + [place: "example.com", kSecAttrAccount: account] }

  var keyBlobs: [String] { self == .generic ? ["acct", "svce"] : ["acct", "sdmn", "srvr", "atyp", "path"] }
  var keyNumbers: [String] { self == .generic ? [] : ["ptcl", "port"] }
  var otherBlobs: [String] { ["labl", "alis", "desc", "icmt", "prot"] + (self == .generic ? ["gena"] : []) }
  var otherNumbers: [String] { ["crtr", "type", "scrp", "invi", "nega", "cusi"] }
  var blobs: [String] { keyBlobs + otherBlobs }
  var numbers: [String] { keyNumbers + otherNumbers }

  /// The class and one attribute, by its code.
  func with(_ code: String, _ value: Any) -> Fields { all + [code as CFString: value] }
}
