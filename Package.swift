// swift-tools-version: 6.2

import PackageDescription

let package = Package(
  name: "Keyfob",
  products: [],
  targets: [
    .target(name: "KeyfobModel")
  ]
)
