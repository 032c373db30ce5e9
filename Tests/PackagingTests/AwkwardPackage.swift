/// A package with each habit that keeps real ones from building on Linux, and its two dependencies.
enum AwkwardPackage {
  static let tests = """
    import Portable
    import XCTest
    @testable import Vault

    final class VaultTests: XCTestCase {
      func testTheWrapperIsBuiltForIOSAndTheOtherForLinux() {
        XCTAssertEqual(Vault().save(in: nil), errSecSuccess)
        XCTAssertEqual(Portable.system, "Linux without Security")
      }

      func testTheHostsEntitlementsHold() {
        XCTAssertEqual(Vault().save(in: "A1B2C3.shared"), errSecSuccess)
        XCTAssertEqual(Vault().save(in: "A1B2C3.other"), errSecMissingEntitlement)
        XCTAssertEqual(Bundle.main.object(forInfoDictionaryKey: "Group") as? String, "A1B2C3.shared")
      }

      func testSwiftValuesAreObjects() {
        struct Problem: Error {}
        do { throw Problem() } catch let error as NSError where error.code == 1 {} catch { XCTFail("not caught") }
        do { throw Problem() } catch let error as NSError { let error = error.code; XCTAssertEqual(error, 1) }
        let code = switch Problem() as Any { case let error as NSError: error.code; default: 0 }
        XCTAssertEqual(code, 1)
        XCTAssertNotNil(Problem() as Error? as? NSError)
        XCTAssertTrue(("text" as Any) is NSSecureCoding)
      }

      @MainActor func testOnTheMainActor() { XCTAssertTrue(Thread.isMainThread) }

      func testAChildCannotReachTheRealKeychain() throws {
        let command = ["-c", "keyfob list 2>&1 | grep -q ThrowawayHome"]
        let child = try Process.run(URL(fileURLWithPath: "/bin/sh"), arguments: command)
        child.waitUntilExit()
        XCTAssertEqual(child.terminationStatus, 0)
      }

      func testEachRunIsAFirstLaunch() {
        XCTAssertFalse(UserDefaults.standard.bool(forKey: "launched"))
        UserDefaults.standard.set(true, forKey: "launched")
        XCTAssertTrue(UserDefaults.standard.synchronize())
        XCTAssertNil(FileManager.default.containerURL(forSecurityApplicationGroupIdentifier: "group.other"))
        let shared = FileManager.default.containerURL(forSecurityApplicationGroupIdentifier: "group.com.example")
        XCTAssertEqual(shared?.path.contains("/.build/"), true)
      }

      func testTheSystemIsIOS() {
        if #available(iOS 26, *) { XCTFail("too new") }
        XCTAssertEqual(ProcessInfo().operatingSystemVersion.majorVersion, 18)
        XCTAssertEqual(URLRequest(url: URL(fileURLWithPath: "/")).httpMethod, "GET")
      }

      func testAResourceIsInTheBundle() {
        XCTAssertNotNil(Bundle(for: Self.self).url(forResource: "key", withExtension: "pem"))
      }
    }

    @MainActor final class ModelTests: XCTestCase {
      func testAClassOfTheMainActor() { XCTAssertTrue(Thread.isMainThread) }
    }
    """

  static let files: [String: String] = [
    "awkward/Package.swift": """
    // swift-tools-version:5.5
    import PackageDescription
    _ = Package(
      name: "Vault",
      products: [.library(name: "Vault", targets: ["Vault", "Legacy"]), .library(name: "Old", targets: ["Legacy"])],
      dependencies: [
        .package(url: "file://" + #filePath.dropLast("awkward/Package.swift".count) + "wrapper", from: "1.0.0"),
        .package(path: "../portable"),
        .package(name: "keyfob", path: "/nowhere"),
      ],
      targets: [
        .target(
          name: "Vault",
          dependencies: [
            "Legacy", .product(name: "Wrapper", package: "wrapper", condition: .when(platforms: [.iOS])),
            .product(name: "Portable", package: "portable"), .product(name: "KeyfobDropIn", package: "keyfob"),
          ],
          swiftSettings: [.define("PHONE", .when(platforms: [.iOS])), .define("SERVER", .when(platforms: [.linux]))],
          linkerSettings: [.linkedFramework("Security"), .linkedLibrary("m"), .unsafeFlags(["-Xlinker", "-ObjC"])]),
        .target(name: "Legacy"),
      ])
    """,
    "awkward/Sources/Legacy/Legacy.m": "#import <Foundation/Foundation.h>\n",
    "awkward/Sources/Legacy/include/Legacy.h": "@interface Legacy\n@end\n",
    "awkward/Sources/Vault/Vault.swift": """
    import CoreFoundation
    import Foundation
    import Wrapper
    import os.log
    #if canImport(Combine)
      import Combine
    #endif
    #if canImport(UIKit)
      import UIKit
      extension UIColor {}
    #endif
    #if PHONE && !SERVER
      @objcMembers final class Vault: NSObject {
        func save(in group: String?) -> OSStatus { add(account: UUID().uuidString, group: group) }
      }
    #endif
    """,
    "awkward/Sources/Vault/Screen.swift": "import UIKit\nfinal class Screen: UIViewController {}\n",
    "awkward/Sources/Vault/Badge.swift": "import SwiftUI\n",
    "awkward/Tests/VaultTests/ScreenTests.swift": "@testable import Vault\nlet screen = Screen()\n",
    "awkward/Tests/VaultTests/VaultTests.swift": tests,
    "awkward/Tests/VaultTests/key.pem": "",
    "awkward/Tests/LinuxMain.swift": "XCTMain(VaultTests.staleList)\n",
    "awkward/Host macOS/Host.entitlements": "",
    "awkward/Host/Host.entitlements": """
    <plist><dict><key>keychain-access-groups</key><array><string>$(AppIdentifierPrefix)shared</string></array>
    <key>com.apple.security.application-groups</key><array><string>$(APP_GROUP)</string></array></dict></plist>
    """,
    "awkward/Host/Info.plist":
      "<plist><dict><key>Group</key><string>$(AppIdentifierPrefix)shared$(LOOP:default=$(X))</string></dict></plist>",
    "awkward/Base.xcconfig": """
    PREFIX = com.example // ours
    APP_GROUP = group.$(PREFIX:default=$(ABSENT))
    LOOP = \(String(repeating: "$(LOOP)", count: 9000))
    """,
    "awkward/Vault.xcodeproj/project.pbxproj": """
    buildSettings = {
      PRODUCT_BUNDLE_IDENTIFIER = com.example.framework;
    };
    buildSettings = {
      CODE_SIGN_ENTITLEMENTS = "$(SRCROOT)/Host/Host.entitlements";
      DEVELOPMENT_TEAM = A1B2C3;
      PRODUCT_BUNDLE_IDENTIFIER = "$(PREFIX).host";
    };
    """,

    "wrapper/Package.swift": manifest(of: "Wrapper"),
    "wrapper/Sources/Wrapper/Keys.swift":
      "@preconcurrency import Security\nenum Keys { static let data = kSecValueData }",
    "wrapper/Sources/Wrapper/Wrapper.swift": """
    import Foundation
    #if os(iOS)
      public func add(account: String, group: String?) -> OSStatus {
        var item: [CFString: Any] = [kSecClass: kSecClassGenericPassword, kSecAttrAccount: account]
        item[kSecAttrAccessGroup] = group
        return SecItemAdd(item as CFDictionary, nil)
      }
    #endif
    """,

    "portable/Package.swift": manifest(of: "Portable"),
    "portable/Sources/Portable/Portable.swift": """
    #if canImport(Security)
    #elseif os(Linux)
      public let system = "Linux without Security"
    #endif
    """,
  ]

  private static func manifest(of name: String) -> String {
    """
    // swift-tools-version:6.0
    import PackageDescription
    let package = Package(
      name: "\(name)", products: [.library(name: "\(name)", targets: ["\(name)"])], targets: [.target(name: "\(name)")])
    """
  }
}
