import Foundation

/// A root, an intermediate below it, and two leaves below that. Made once for each test process.
package struct TestPKI: Sendable {
  package static let host = "api.example.com"
  package static let emailAddress = "mail@example.com"

  private static let made = Result { try TestPKI() }
  package static var shared: TestPKI { get throws { try made.get() } }

  package let root: TestCertificate
  package let intermediate: TestCertificate
  /// "Test Leaf": for TLS servers and clients, with `host` and `emailAddress`, from 2020 to 2120.
  package let leaf: TestCertificate
  /// "Expired Leaf": the same, but only for the year 2020.
  package let expired: TestCertificate

  private init() throws {
    let uses = ["subjectAltName=DNS:\(Self.host),email:\(Self.emailAddress)", "extendedKeyUsage=serverAuth,clientAuth"]
    root = try TestCertificate("/O=Keyfob/CN=Test Root", extensions: TestCertificate.authority, serial: "01")
    intermediate = try TestCertificate(
      "/O=Keyfob/CN=Test Intermediate", issuer: root, extensions: TestCertificate.authority, serial: "02")
    leaf = try TestCertificate("/O=Keyfob/CN=Test Leaf", issuer: intermediate, extensions: uses)
    expired = try TestCertificate(
      "/O=Keyfob/CN=Expired Leaf", issuer: intermediate, extensions: uses, years: 2020..<2021, serial: "8002")
  }

  /// The leaf's identity, named "Test Identity", with the root and the intermediate.
  package func pkcs12(_ form: TestCertificate.PKCS12Form = .modern, password: String) throws -> Data {
    try leaf.pkcs12(form, password: password, with: [root, intermediate], options: ["-name", "Test Identity"])
  }
}
