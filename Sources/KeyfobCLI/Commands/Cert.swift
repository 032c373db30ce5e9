import Glibc
import KeyfobArguments
import KeyfobClient
import KeyfobCrypto
import KeyfobModel

private let certificateName = Positional<String>("NAME", help: "The certificate's name, or its id.")
private let source = Positional<String>("FILE", help: "PEM, DER or PKCS #12. - is standard input.")
private let passwordFile = Option<String?>(
  "password-file", value: "FILE", help: "Read the file's password from this one.")

extension Command {
  static let cert = Command(
    "cert", summary: "Keep certificates and identities.",
    examples: [.init("keyfob cert import client.p12", "Import an identity:")],
    subcommands: [importCertificates, listCertificates, exportCertificate, deleteCertificate])

  private static let importCertificates = Command(
    "import", summary: "Import the certificates and private keys in a file.",
    details: "A key takes its certificate's name. What is there already is left as it is.", positionals: [source],
    options: [passwordFile], examples: [.init("keyfob cert import client.p12 --password-file pw.txt", "In a script:")]
  ) { arguments in
    let file = InputFile(path: arguments[source])
    let bundle = try CertificateBundle(file.contents(limit: Limits.secretSize), named: file.path) {
      try PasscodeInput.read(passwordFile, in: arguments, prompt: "Password of \(file.path.printable): ")
    }
    var added: [Item] = []
    do {
      added = try Keychain().perform(.addAll(bundle.items, skippingDuplicates: true)).matches().items
    } catch let failure as Failure where failure.status == .duplicateItem {}
    for item in added { Console.tell("Added the \(item.itemClass.name) \(item.label.quoted).") }
    if added.count < bundle.items.count {
      Console.tell("\(bundle.items.count - added.count) in the file were there already.")
    }
  }

  private static let listCertificates = Command(
    "list", summary: "List the certificates.", options: [Parameters.json],
    examples: [.init("keyfob cert list", "See when they expire:")]
  ) { arguments in
    let keychain = try Keychain()
    let matches = try keychain.list(Query(.certificate), includingSecrets: true)
    let identities = Set(try keychain.list(Query(.identity)).items.map(\.id))
    let entries = matches.items.map { CertificateEntry($0, hasKey: identities.contains($0.id)) }
    try Console.print(
      entries, in: arguments, ifEmpty: "There are no certificates. Add one with `keyfob cert import FILE`.")
    if let damage = matches.damage { throw damage }
  }

  private static let exportCertificate = Command(
    "export", summary: "Print a certificate, without its key.", positionals: [certificateName],
    options: [Parameters.der],
    examples: [.init("keyfob cert export example.com > example.pem", "Save it:")]
  ) { arguments in
    let item = try Keychain().item(of: .certificate, named: arguments[certificateName], includingSecret: true)
    let certificate = try Certificate(der: item.secret?.value?.revealed ?? [])
    try arguments[Parameters.der] ? Console.write(binary: certificate.der) : Console.write(Array(certificate.pem.utf8))
  }

  private static let deleteCertificate = Command(
    "delete", summary: "Delete a certificate.", details: "Its private key stays; `keyfob key delete` removes that.",
    positionals: [certificateName], examples: [.init("keyfob cert delete example.com", "Delete it:")]
  ) { arguments in
    let keychain = try Keychain()
    try keychain.perform(.delete(keychain.item(of: .certificate, named: arguments[certificateName]).query))
  }
}

/// The certificates and keys of one file, as items.
private struct CertificateBundle {
  private var certificates: [Certificate] = []
  private var keys: [PrivateKey] = []

  /// Asks for a password only if the file turns out to need one.
  init(_ contents: SecretBytes, named path: String, password: () throws -> SecretBytes) throws {
    func mentions(_ text: String) -> Bool {
      contents.withUnsafeBytes { $0.lazy.filter { $0 != 0 }.map { $0 }.firstRange(of: Array(text.utf8)) != nil }
    }
    if mentions("-----BEGIN") {
      if mentions("CERTIFICATE-----") { certificates = try Certificate.all(inPEMOrDER: contents.revealed) }
      if mentions("PRIVATE KEY-----") {
        keys = [try PrivateKey(pemOrDER: contents, password: mentions("ENCRYPTED") ? password() : nil)]
      }
    } else if let found = try? Certificate.all(inPEMOrDER: contents.revealed) {
      certificates = found
    } else if let key = try? PrivateKey(pemOrDER: contents, password: nil) {
      keys = [key]
    } else {
      let archive: PKCS12
      do {
        archive = try PKCS12(contents, password: SecretBytes(utf8: ""))
      } catch let failure as Failure where failure.status == .authenticationFailed {
        archive = try PKCS12(contents, password: password())
      }
      keys = archive.identities.map(\.privateKey)
      certificates = archive.identities.map(\.certificate) + archive.otherCertificates
    }
    guard !certificates.isEmpty || !keys.isEmpty else {
      throw CommandFailure(
        .failure, "\(path.quoted) holds no certificate and no private key; check that it is the right file")
    }
  }

  var items: [NewItem] {
    var seen: Set<Certificate> = []
    let certificateItems = certificates.filter { seen.insert($0).inserted }.map {
      NewItem(.certificate, ItemValues().completed(with: $0))
    }
    return certificateItems
      + keys.map { key in
        let owner = certificates.first { $0.publicKeyHash == key.publicKey.applicationLabel }
        let label = owner?.subjectSummary ?? key.publicKey.applicationLabel.hexadecimal
        return NewItem(.key, ItemValues([.label: .text(label)]).completed(with: key))
      }
  }
}

private struct CertificateEntry: TableRow {
  static let headings = ["NAME", "EXPIRES", "KEY", "ID"]

  let name: String
  let expires: String?
  let hasKey: Bool
  let id: String

  init(_ item: Item, hasKey: Bool) {
    (name, self.hasKey, id) = (item.label, hasKey, item.shortID)
    expires = (try? Certificate(der: item.secret?.value?.revealed ?? [])).map {
      AttributeValue.date($0.notAfter).displayText
    }
  }

  var cells: [String] { [name, expires ?? "unreadable", hasKey ? "yes" : "no", id] }
}
