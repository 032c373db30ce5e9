// swift-tools-version: 6.2

import PackageDescription

let package = Package(
  name: "Keyfob",
  products: [
    .library(name: "KeyfobSecurity", targets: ["KeyfobSecurity"]),
    .library(name: "KeyfobDropIn", targets: ["KeyfobDropIn"]),
  ],
  targets: [
    .target(name: "KeyfobModel"),
    .target(name: "KeyfobArguments", dependencies: ["KeyfobModel"]),
    .testTarget(name: "KeyfobArgumentsTests", dependencies: ["KeyfobArguments"]),
    .target(name: "KeyfobClient", dependencies: ["KeyfobModel"]),
    .testTarget(name: "KeyfobClientTests", dependencies: ["KeyfobClient"]),
    .target(name: "KeyfobSecurity", dependencies: ["KeyfobModel"]),
    .target(name: "Security", dependencies: ["KeyfobSecurity"]),
    .target(name: "LocalAuthentication", dependencies: ["KeyfobSecurity"]),
    .target(
      name: "KeyfobDropIn",
      dependencies: [
        .target(name: "Security", condition: .when(platforms: [.linux])),
        .target(name: "LocalAuthentication", condition: .when(platforms: [.linux])),
      ]),
    .testTarget(name: "KeyfobSecurityTests", dependencies: ["KeyfobSecurity"]),
  ]
)
