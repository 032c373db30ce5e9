// swift-tools-version: 6.2

import Foundation
import PackageDescription

/// A target in one of the folders of Sources. scripts/check-layers says which may import which.
func module(_ path: String, _ dependencies: [Target.Dependency] = [], linking libraries: [String] = []) -> Target {
  .target(
    name: String(path.split(separator: "/")[1]), dependencies: dependencies, path: "Sources/" + path,
    linkerSettings: libraries.map { .linkedLibrary($0) })
}

let fuzzed: [Target.Dependency] = [
  "KeyfobBrowser", "KeyfobCLI", "KeyfobClient", "KeyfobCryptoKit", "KeyfobIdentity", "KeyfobInterchange", "KeyfobLinux",
  "KeyfobS3", "KeyfobSSH", "KeyfobSecretService", "KeyfobStreams",
]

let package = Package(
  name: "Keyfob",
  products: [
    .library(name: "KeyfobSecurity", targets: ["KeyfobSecurity"]),
    .library(name: "KeyfobDropIn", targets: ["KeyfobDropIn"]),
    .library(name: "KeyfobCryptoKit", targets: ["KeyfobCryptoKit"]),
    .library(name: "KeyfobCryptoKitDropIn", targets: ["KeyfobCryptoKitDropIn"]),
    .library(name: "Keyfob", targets: ["Keyfob"]),
    .library(name: "KeyfobTesting", targets: ["KeyfobTesting"]),
    .executable(name: "keyfob", targets: ["KeyfobCLI"]),
    .executable(name: "keyfobd", targets: ["KeyfobDaemon"]),
    .executable(name: "keyfob-launcher", targets: ["KeyfobLauncher"]),
  ],
  targets: [
    // docs/internals/architecture.md says what each target is for.
    module("C/CKeyfobCallers"),
    module("C/CKeyfobClipboard"),
    module("C/CKeyfobCrypto", linking: ["crypto", "sodium"]),
    module("C/CKeyfobCurl"),
    module("C/CKeyfobFormats"),
    module("C/CKeyfobHops"),
    module("C/CKeyfobSQLite", linking: ["sqlite3"]),
    module("C/CKeyfobSystem"),
    module("C/CKeyfobSystemd", linking: ["systemd"]),
    module("C/CKeyfobTPM"),
    module("C/CommonCrypto", linking: ["crypto"]),

    module("Base/KeyfobArguments", ["KeyfobModel"]),
    module("Base/KeyfobCrypto", ["CKeyfobCrypto", "KeyfobModel"]),
    module("Base/KeyfobIdentity", ["KeyfobCrypto", "KeyfobModel", "KeyfobSystem"]),
    module("Base/KeyfobModel"),
    module("Base/KeyfobStreams", ["KeyfobCrypto", "KeyfobModel", "KeyfobSystem"]),
    module("Base/KeyfobSystem", ["CKeyfobSystem", "KeyfobModel"]),

    module("Core/KeyfobEngine", ["CKeyfobSQLite", "KeyfobCrypto", "KeyfobModel", "KeyfobStreams", "KeyfobSystem"]),
    module("Core/KeyfobS3", ["CKeyfobCurl", "KeyfobCrypto", "KeyfobModel", "KeyfobSync", "KeyfobSystem"]),
    module("Core/KeyfobSync", ["KeyfobCrypto", "KeyfobEngine", "KeyfobModel", "KeyfobSystem"]),

    module("Client/KeyfobClient", ["KeyfobCrypto", "KeyfobEngine", "KeyfobIdentity", "KeyfobModel", "KeyfobSystem"]),
    module(
      "Client/KeyfobInterchange",
      ["CKeyfobFormats", "KeyfobCrypto", "KeyfobIdentity", "KeyfobModel", "KeyfobPasswords", "KeyfobSystem"]),
    module("Client/KeyfobPasswords", ["KeyfobClient", "KeyfobCrypto", "KeyfobModel", "KeyfobSystem"]),

    module(
      "Platform/KeyfobLinux",
      [
        "CKeyfobCallers", "CKeyfobSystem", "CKeyfobSystemd", "CKeyfobTPM", "KeyfobCrypto", "KeyfobEngine",
        "KeyfobIdentity", "KeyfobModel", "KeyfobSystem",
      ]),

    module("FrontEnds/CryptoKit", ["KeyfobCryptoKit", "KeyfobSecurity"]),
    module("FrontEnds/Keyfob", ["KeyfobClient", "KeyfobCrypto", "KeyfobModel", "KeyfobPasswords", "KeyfobSystem"]),
    module(
      "FrontEnds/KeyfobBrowser", ["KeyfobClient", "KeyfobCrypto", "KeyfobModel", "KeyfobPasswords", "KeyfobSystem"]),
    module("FrontEnds/KeyfobCryptoKit", ["KeyfobCrypto", "KeyfobModel", "KeyfobSecurity"]),
    module(
      "FrontEnds/KeyfobCryptoKitDropIn",
      ["CryptoKit", "CommonCrypto"].map { .target(name: $0, condition: .when(platforms: [.linux])) }),
    module(
      "FrontEnds/KeyfobDropIn",
      ["Security", "LocalAuthentication"].map { .target(name: $0, condition: .when(platforms: [.linux])) }),
    module(
      "FrontEnds/KeyfobSecretService",
      ["KeyfobClient", "KeyfobCrypto", "KeyfobIdentity", "KeyfobLinux", "KeyfobModel", "KeyfobSystem"]),
    module("FrontEnds/KeyfobSSH", ["CKeyfobSystem", "KeyfobClient", "KeyfobCrypto", "KeyfobModel", "KeyfobSystem"]),
    module("FrontEnds/KeyfobSecurity", ["KeyfobClient", "KeyfobCrypto", "KeyfobModel"]),
    module(
      "FrontEnds/KeyfobTesting",
      [
        "CKeyfobHops", "KeyfobClient", "KeyfobCrypto", "KeyfobEngine", "KeyfobIdentity", "KeyfobModel",
        "KeyfobSecurity", "KeyfobSync", "KeyfobSystem",
      ]),
    module("FrontEnds/LocalAuthentication", ["KeyfobSecurity"]),
    module("FrontEnds/Security", ["KeyfobSecurity"]),

    module(
      "SwiftCommand/KeyfobToolkit", ["KeyfobArguments", "KeyfobCrypto", "KeyfobModel", "KeyfobSystem"]),
    module("Phone/KeyfobFoundation", ["KeyfobClient", "KeyfobModel", "Security", "os"]),
    module("Phone/OSLog", ["os"]),
    module("Phone/os", ["KeyfobCrypto", "KeyfobModel"]),
    module("Phone/_Testing_UIKit"),
    module("Phone/UIKit", ["CKeyfobHops", "KeyfobClient", "KeyfobCrypto", "KeyfobModel", "KeyfobSystem"]),

    .executableTarget(
      name: "KeyfobCLI",
      dependencies: [
        "CKeyfobClipboard", "CKeyfobSystem", "KeyfobArguments", "KeyfobBrowser", "KeyfobClient", "KeyfobCrypto",
        "KeyfobIdentity", "KeyfobInterchange", "KeyfobModel", "KeyfobPasswords", "KeyfobS3", "KeyfobStreams",
        "KeyfobSync", "KeyfobSystem", "KeyfobToolkit",
      ], path: "Sources/Programs/KeyfobCLI"),
    .executableTarget(
      name: "KeyfobDaemon",
      dependencies: [
        "CKeyfobSystem", "KeyfobArguments", "KeyfobClient", "KeyfobCrypto", "KeyfobEngine", "KeyfobIdentity",
        "KeyfobLinux", "KeyfobModel", "KeyfobS3", "KeyfobSSH", "KeyfobSecretService", "KeyfobSync", "KeyfobSystem",
      ], path: "Sources/Programs/KeyfobDaemon"),
    .executableTarget(name: "KeyfobLauncher", path: "Sources/Programs/KeyfobLauncher"),

    // Examples and benchmarks. No product has them, so a package that depends on this one builds none.
    .executableTarget(name: "TokenDemo", dependencies: ["KeyfobDropIn"], path: "Examples/TokenDemo"),
    .executableTarget(name: "OAuthClient", dependencies: ["Keyfob"], path: "Examples/OAuthClient/Sources"),
    .target(
      name: "CPhysicalLimit", path: "Benchmarks/CPhysicalLimit",
      linkerSettings: [.linkedLibrary("crypto"), .linkedLibrary("sqlite3")]),
    .executableTarget(
      name: "KeyfobBench", dependencies: ["CPhysicalLimit", "Keyfob", "KeyfobSecurity", "KeyfobTesting"],
      path: "Benchmarks/KeyfobBench"),
    .executableTarget(
      name: "SecretServiceBench", path: "Benchmarks/Peers/Client", linkerSettings: [.linkedLibrary("systemd")]),

    // The tests.
    .target(
      name: "TestSupport", dependencies: ["CKeyfobSystem", "KeyfobEngine", "KeyfobModel"], path: "Tests/TestSupport"),
    .testTarget(
      name: "PackagingTests", dependencies: ["KeyfobModel", "TestSupport"], exclude: ["Idioms", "Wrapper"]),
    .executableTarget(name: "KeyfobProbe", dependencies: ["Security"], path: "Tests/KeyfobProbe"),
    .testTarget(
      name: "KeyfobStreamsTests", dependencies: ["KeyfobCrypto", "KeyfobModel", "KeyfobStreams", "TestSupport"]),
    .testTarget(name: "PhoneTests", dependencies: ["KeyfobFoundation", "os"]),
    .testTarget(name: "KeyfobArgumentsTests", dependencies: ["KeyfobArguments"]),
    .testTarget(
      name: "KeyfobCLITests",
      dependencies: [
        "KeyfobArguments", "KeyfobCLI", "KeyfobClient", "KeyfobDaemon", "KeyfobEngine", "KeyfobInterchange",
        "KeyfobModel", "KeyfobPasswords", "KeyfobProbe", "KeyfobSystem", "TestSupport",
      ], exclude: ["Importing/managers.py"]),
    .testTarget(
      name: "KeyfobDaemonTests",
      dependencies: [
        "KeyfobCLI", "KeyfobClient", "KeyfobCrypto", "KeyfobDaemon", "KeyfobEngine", "KeyfobModel", "KeyfobProbe",
        "KeyfobSystem", "TestSupport",
      ]),
    .testTarget(
      name: "SSHAgentTests", dependencies: ["KeyfobCLI", "KeyfobDaemon", "KeyfobModel", "KeyfobSystem", "TestSupport"]),
    .testTarget(
      name: "SystemModeTests",
      dependencies: [
        "KeyfobCLI", "KeyfobDaemon", "KeyfobEngine", "KeyfobLinux", "KeyfobModel", "KeyfobProbe", "KeyfobSystem",
        "TestSupport",
      ]),
    .testTarget(
      name: "KeyfobCryptoTests", dependencies: ["CKeyfobCrypto", "KeyfobCrypto", "KeyfobModel", "TestSupport"]),
    .executableTarget(name: "CryptoKitProbe", dependencies: ["KeyfobCryptoKitDropIn"], path: "Tests/CryptoKitProbe"),
    .testTarget(
      name: "KeyfobCryptoKitTests",
      dependencies: [
        "CryptoKitProbe", "KeyfobCLI", "KeyfobCryptoKitDropIn", "KeyfobDaemon", "KeyfobTesting", "TestSupport",
      ], exclude: ["crypto_peer.py"]),
    .testTarget(
      name: "KeyfobEngineTests",
      dependencies: [
        "CKeyfobSQLite", "KeyfobCrypto", "KeyfobEngine", "KeyfobModel", "KeyfobProbe", "KeyfobSystem", "TestSupport",
      ], exclude: ["Samples"]),
    .testTarget(
      name: "KeyfobSyncTests",
      dependencies: [
        "CryptoKitProbe", "KeyfobCLI", "KeyfobClient", "KeyfobCrypto", "KeyfobDaemon", "KeyfobEngine", "KeyfobModel",
        "KeyfobPasswords", "KeyfobS3", "KeyfobSecurity", "KeyfobSync", "KeyfobSystem", "KeyfobTesting", "TestSupport",
      ],
      exclude: ["Samples", "S3/stand_in.py"]),
    .testTarget(
      name: "StressTests",
      dependencies: [
        "KeyfobCLI", "KeyfobClient", "KeyfobDaemon", "KeyfobEngine", "KeyfobModel", "KeyfobProbe", "KeyfobSystem",
        "TestSupport",
      ], exclude: ["weak_sync.c"]),
    // scripts/fuzz builds the same parsers as a program for libFuzzer.
    Context.environment["KEYFOB_FUZZ"] == nil
      ? .testTarget(name: "FuzzTests", dependencies: fuzzed + ["TestSupport"], exclude: ["Fuzzer.swift"])
      : .executableTarget(
        name: "FuzzTests", dependencies: fuzzed, path: "Tests/FuzzTests", exclude: ["MutationTests.swift"]),
    .testTarget(
      name: "KeyfobClientTests",
      dependencies: [
        "KeyfobClient", "KeyfobCrypto", "KeyfobEngine", "KeyfobIdentity", "KeyfobModel", "KeyfobSystem", "TestSupport",
      ]),
    .testTarget(
      name: "KeyfobInterchangeTests",
      dependencies: ["KeyfobClient", "KeyfobInterchange", "KeyfobModel", "KeyfobPasswords", "TestSupport"]),
    .testTarget(
      name: "KeyfobTestingTests",
      dependencies: ["KeyfobClient", "KeyfobModel", "KeyfobProbe", "KeyfobSecurity", "KeyfobTesting", "TestSupport"]),
    .executableTarget(name: "UIKitProbe", dependencies: ["UIKit"], path: "Tests/UIKitProbe"),
    .testTarget(
      name: "UIKitTests",
      dependencies: [
        "KeyfobCLI", "KeyfobDaemon", "KeyfobSecurity", "KeyfobTesting", "TestSupport", "UIKit",
        "UIKitProbe", "_Testing_UIKit",
      ]),
    .executableTarget(name: "TypedProbe", dependencies: ["Keyfob"], path: "Tests/TypedProbe"),
    .testTarget(
      name: "KeyfobTests",
      dependencies: [
        "Keyfob", "KeyfobCLI", "KeyfobDaemon", "KeyfobSystem", "KeyfobTesting", "Security", "TestSupport", "TypedProbe",
      ]),
    .testTarget(
      name: "OAuthClientTests", dependencies: ["OAuthClient", "KeyfobTesting", "TestSupport"],
      path: "Examples/OAuthClient/Tests"),
    .testTarget(
      name: "KeyfobSecretServiceTests",
      dependencies: [
        "KeyfobCLI", "KeyfobDaemon", "KeyfobEngine", "KeyfobLinux", "KeyfobModel", "KeyfobSystem", "TestSupport",
      ]),
    .testTarget(
      name: "KeyfobLinuxTests",
      dependencies: [
        "KeyfobClient", "KeyfobCrypto", "KeyfobEngine", "KeyfobIdentity", "KeyfobLinux", "KeyfobModel", "KeyfobSystem",
        "TestSupport",
      ]),
    .testTarget(
      name: "KeyfobSecurityTests",
      dependencies: [
        "CKeyfobCrypto", "KeyfobClient", "KeyfobCrypto", "KeyfobEngine", "KeyfobModel", "KeyfobSecurity",
        "KeyfobSystem", "TestSupport",
      ],
      exclude: ["Keys/peer.py"]),
  ]
)

// The linter and the rewriter are built on the toolchain's own SwiftSyntax, and left out where there is none.
if let host = swiftSyntaxFolder() {
  let searchHost: [SwiftSetting] = [.unsafeFlags(["-I", host])]
  let linkHost: [LinkerSetting] = [.unsafeFlags(["-L", host, "-Xlinker", "-rpath", "-Xlinker", host])]
  package.products += [
    .executable(name: "keyfob-lint", targets: ["KeyfobLintCLI"]),
    .executable(name: "keyfob-swift", targets: ["KeyfobSwiftCLI"]),
    .plugin(name: "KeyfobLintPlugin", targets: ["KeyfobLintPlugin"]),
  ]
  package.targets += [
    .target(
      name: "KeyfobLint", dependencies: ["KeyfobModel"], path: "Sources/Lint/KeyfobLint", swiftSettings: searchHost,
      linkerSettings: linkHost),
    .executableTarget(
      name: "KeyfobLintCLI", dependencies: ["KeyfobArguments", "KeyfobLint", "KeyfobModel"],
      path: "Sources/Lint/KeyfobLintCLI", swiftSettings: searchHost),
    .plugin(
      name: "KeyfobLintPlugin",
      capability: .command(intent: .custom(verb: "keyfob-lint", description: "Find weak and lossy keychain code")),
      dependencies: ["KeyfobLintCLI"]),
    .testTarget(name: "KeyfobLintTests", dependencies: ["KeyfobLintCLI", "TestSupport"]),

    .target(
      name: "KeyfobRewriter", path: "Sources/SwiftCommand/KeyfobRewriter", swiftSettings: searchHost,
      linkerSettings: linkHost),
    .executableTarget(
      name: "KeyfobSwiftCLI",
      dependencies: [
        "KeyfobArguments", "KeyfobIdentity", "KeyfobModel", "KeyfobRewriter", "KeyfobSystem", "KeyfobToolkit",
      ],
      path: "Sources/SwiftCommand/KeyfobSwiftCLI", swiftSettings: searchHost),
    .testTarget(
      name: "KeyfobRewriterTests", dependencies: ["KeyfobRewriter", "TestSupport"], swiftSettings: searchHost),
  ]
}

// `keyfob swift` builds its modules as one library, from an installation that has nothing but Sources.
if Context.environment["KEYFOB_TOOLKIT"] != nil {
  let modules = [
    "CommonCrypto", "CryptoKit", "Keyfob", "KeyfobFoundation", "KeyfobTesting", "LocalAuthentication", "OSLog", "UIKit",
    "_Testing_UIKit",
  ]
  package.targets.removeAll { $0.path?.hasPrefix("Sources/") != true }
  package.products.removeAll { $0.name == "KeyfobLintPlugin" }
  package.products.append(.library(name: "KeyfobPhone", type: .dynamic, targets: modules))
}

// The fuzzer is a program, and a program can link the command line's parsers only as a library.
if Context.environment["KEYFOB_FUZZ"] != nil {
  package.products.removeAll { $0.name == "keyfob" }
  package.targets = package.targets.map {
    $0.name == "KeyfobCLI" ? .target(name: $0.name, dependencies: $0.dependencies, path: $0.path) : $0
  }
}

// Each module's README.md is its overview. A file sees only the members of the modules that it imports itself, so its
// imports tell the truth.
for target in package.targets where target.type != .plugin && target.path?.hasPrefix("Sources/") == true {
  if !target.name.hasPrefix("CKeyfob") { target.exclude = ["README.md"] }
  target.swiftSettings = (target.swiftSettings ?? []) + [.enableUpcomingFeature("MemberImportVisibility")]
}

/// The toolchain in use is the one whose PackageDescription this manifest has loaded, whatever PATH says.
func swiftSyntaxFolder() -> String? {
  // The kernel gives this file a page at a time, and reports no size for it.
  guard let file = FileHandle(forReadingAtPath: "/proc/self/maps") else { return nil }
  var maps = ""
  while let page = try? file.read(upToCount: 4096), !page.isEmpty { maps += String(decoding: page, as: UTF8.self) }
  let library = "/pm/ManifestAPI/libPackageDescription.so"
  guard let line = maps.split(separator: "\n").first(where: { $0.hasSuffix(library) }) else { return nil }
  let host = String(line.drop { $0 != "/" }.dropLast(library.count)) + "/host"
  let parts = ["SwiftSyntax", "SwiftParser", "SwiftOperators"].flatMap { ["\($0).swiftmodule", "lib\($0).so"] }
  return parts.allSatisfy { FileManager.default.fileExists(atPath: "\(host)/\($0)") } ? host : nil
}
