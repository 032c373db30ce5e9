import Foundation
import Keyfob
import KeyfobTesting
import Security
import Testing

struct Login: Codable, Equatable {
  var user: String
  var refresh: String
}

extension Item<String> {
  static var token: Self { .text("token") }
  static var oldToken: Self { .text("auth", .local(.afterFirstUnlock)) }
  static var background: Self { .text("background", .thisDeviceOnly(.afterFirstUnlock)) }
  static var shared: Self { .text("shared", .synced(.whenUnlocked)) }
  static var seed: Self { .text("seed", .thisDeviceOnly(.whenUnlocked, requiring: .user)) }
  static var site: Self { .password(for: url("https://example.com/login"), account: "ada") }
}

extension Item<Data> {
  static var databaseKey: Self { .data("database key") }
}

extension Item<Login> {
  static var login: Self { .json("login") }
}

extension SigningKey {
  static var device: Self { SigningKey("device") }
}

extension Secret {
  var plain: Value { reveal { $0 } }
}

let keychain = Keychain(service: "org.example.mail")
var phone: VirtualDevice { .current }

func url(_ text: String) -> URL { URL(string: text) ?? URL(filePath: "/") }

/// A query for one of `keychain`'s items in Apple's API, whether or not it is synchronizable.
func query(_ account: String, _ more: [CFString: Any] = [:]) -> CFDictionary {
  let names: [CFString: Any] = [
    kSecClass: kSecClassGenericPassword, kSecAttrService: keychain.service, kSecAttrAccount: account,
    kSecAttrSynchronizable: kSecAttrSynchronizableAny,
  ]
  return names.merging(more) { $1 } as CFDictionary
}

/// What Apple's API finds, with attributes and data.
func rows(_ account: String) -> [[String: Any]] {
  var result: CFTypeRef?
  SecItemCopyMatching(
    query(account, [kSecMatchLimit: kSecMatchLimitAll, kSecReturnAttributes: true, kSecReturnData: true]), &result)
  return result as? [[String: Any]] ?? []
}

/// Suspends until another task has brought something about. The limit only keeps a failure from hanging.
func eventually(_ condition: () -> Bool, at location: SourceLocation = #_sourceLocation) async throws {
  for _ in 0..<10_000 where !condition() { try await Task.sleep(for: .milliseconds(5)) }
  try #require(condition(), sourceLocation: location)
}
