import Foundation

/// A certificate and its key, made by the `openssl` command.
package struct TestCertificate: Sendable {
  package enum PKCS12Form: CaseIterable, Sendable {
    /// AES-256 and PBKDF2.
    case modern
    case tripleDES
    /// RC2-40 for the certificates and 3DES for the key, as Keychain Access writes.
    case rc2

    fileprivate var options: [String] {
      switch self {
      case .modern: []
      case .tripleDES: ["-certpbe", "PBE-SHA1-3DES", "-keypbe", "PBE-SHA1-3DES", "-macalg", "sha1"]
      case .rc2: ["-legacy"]
      }
    }
  }

  package static let authority = ["basicConstraints=critical,CA:true", "keyUsage=critical,keyCertSign"]

  package let der: Data
  package let pem: Data
  /// PKCS #8, not encrypted.
  package let keyPEM: Data

  /// With no `issuer` it signs itself, and with no `rsaBits` its key is P-256. `years` run from New Year to New Year.
  package init(
    _ subject: String, issuer: TestCertificate? = nil, extensions: [String] = [], years: Range<Int> = 2020..<2120,
    rsaBits: Int? = nil, digest: String = "sha256", serial: String = "8001"
  ) throws {
    let folder = try TemporaryFolder()
    defer { withExtendedLifetime(folder) {} }
    let configuration = """
      [req]
      distinguished_name=any
      string_mask=default
      [any]
      [ca]
      default_ca=issuing
      [issuing]
      database=\(try folder.write([], to: "index"))
      serial=\(try folder.write("\(serial)\n".utf8, to: "serial"))
      new_certs_dir=\(folder.path)
      policy=names
      x509_extensions=extensions
      [names]
      \(["CN", "O", "OU", "C", "emailAddress", "description"].map { "\($0)=optional" }.joined(separator: "\n"))
      [extensions]
      subjectKeyIdentifier=hash
      \(extensions.joined(separator: "\n"))
      """
    let common = ["-config", try folder.write(configuration.utf8, to: "configuration"), "-batch"]
    let kind = rsaBits.map { ["rsa:\($0)"] } ?? ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    let request = try openssl(
      ["req", "-new", "-noenc", "-utf8", "-subj", subject, "-keyout", folder["key"], "-newkey"] + kind + common)
    let signer =
      try issuer.map {
        ["-cert", try folder.write($0.pem, to: "ca"), "-keyfile", try folder.write($0.keyPEM, to: "cak")]
      }
      ?? ["-selfsign", "-keyfile", folder["key"]]
    let dates = ["-startdate", "\(years.lowerBound)0101000000Z", "-enddate", "\(years.upperBound)0101000000Z"]
    let input = ["-in", try folder.write(request, to: "request")]
    pem = try openssl(["ca", "-notext", "-preserveDN", "-md", digest] + input + signer + dates + common)
    der = try openssl(["x509", "-outform", "der"], input: pem)
    keyPEM = try folder.read("key")
  }

  /// A PKCS #12 file of this identity. `options` go to `openssl pkcs12 -export`.
  package func pkcs12(
    _ form: PKCS12Form = .modern, password: String, with others: [TestCertificate] = [], options: [String] = []
  ) throws -> Data {
    let folder = try TemporaryFolder()
    defer { withExtendedLifetime(folder) {} }
    let input = try folder.write(keyPEM + pem + others.flatMap(\.pem), to: "input")
    return try openssl(["pkcs12", "-export", "-in", input, "-passout", "pass:\(password)"] + form.options + options)
  }
}

/// The output of the `openssl` command, which must succeed.
package func openssl(_ arguments: [String], input: Data = Data()) throws -> Data {
  let result = try Subprocess.run(["openssl"] + arguments, input: input)
  guard result.code == 0 else { throw Subprocess.Problem(description: "openssl \(arguments[0]): \(result.errors)") }
  return result.bytes
}
