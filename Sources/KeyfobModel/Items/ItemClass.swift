/// The kinds of item. Raw values are Apple's.
package enum ItemClass: String, CaseIterable, Sendable, ByteCodable {
  case genericPassword = "genp"
  case internetPassword = "inet"

  package var schema: Schema {
    switch self {
    case .genericPassword: .genericPassword
    case .internetPassword: .internetPassword
    }
  }

  package var name: String {
    switch self {
    case .genericPassword: "generic password"
    case .internetPassword: "internet password"
    }
  }
}
