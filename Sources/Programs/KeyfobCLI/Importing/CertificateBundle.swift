import KeyfobArguments
import KeyfobCrypto
import KeyfobInterchange
import KeyfobModel
import KeyfobSystem

/// The certificates and private keys of one file.
struct CertificateBundle {
  private var certificates: [Certificate] = []
  private var keys: [FileKey] = []
  private var password: SecretBytes?
  private let path: String
  private let ask: () throws -> SecretBytes

  /// Asks for a password only if the file turns out to need one, and only once.
  init(_ contents: SecretBytes, named path: String, password ask: @escaping () throws -> SecretBytes) throws {
    self.path = path
    self.ask = ask
    let text = String(fileContents: contents).map { Array($0.utf8) } ?? contents.revealed
    do {
      if text.firstRange(of: "-----BEGIN".utf8) != nil, Certificate.all(inDER: contents.revealed) == nil {
        try read(pem: text)
      } else if OtherKeyFile.description(of: Array(text.prefix(64))) == nil {
        try read(der: SecretBytes(base64: SecretBytes(text)) ?? contents)
      }
    } catch let failure as Failure where failure.status == .damaged {
      // Do not pass on `damaged`: its exit code would tell a script that the keychain is damaged.
      throw CommandFailure(.failure, "\(path.quoted) cannot be read as PEM, DER or PKCS #12: \(failure.explanation)")
    }
    guard certificates.isEmpty, keys.isEmpty else { return }
    let kind = OtherKeyFile.description(of: text).map { "is " + $0 }
    throw CommandFailure(
      .failure, "\(path.quoted) \(kind ?? "holds no certificate and no private key; check that it is the right file")")
  }

  private mutating func read(pem text: [UInt8]) throws {
    func has(_ label: String) -> Range<Int>? { text.firstRange(of: "-----BEGIN \(label)-----".utf8) }
    if let start = has("PKCS12"),
      let der = SecretBytes(base64: SecretBytes(Array(text[start.upperBound...].prefix { $0 != UInt8(ascii: "-") })))
    {
      return try read(der: der)
    }
    if Certificate.pemLabels.contains(where: { has($0) != nil }) {
      certificates = try Certificate.all(inPEMOrDER: text)
    }
    for block in PrivateKey.pemBlocks(in: text) {
      let label = String(decoding: block.revealed.prefix(40), as: UTF8.self)
      if label.contains("OPENSSH") {
        let file = OpenSSHKeyFile(pem: block)
        guard let key = file?.key else {
          throw CommandFailure(.failure, "\(path.quoted) is \(OtherKeyFile.description(of: file))")
        }
        keys.append(key)
      } else if !label.contains("PGP") {
        keys.append(try key(in: block))
      }
    }
  }

  private mutating func read(der contents: SecretBytes) throws {
    if let found = Certificate.all(inDER: contents.revealed) {
      certificates = found
      return
    }
    do {
      keys = [try key(in: contents)]
    } catch let failure as Failure where failure.status == Failure.notAKeyFile.status {
      guard PKCS12.recognizes(contents) else { return }
      let archive: PKCS12
      do {
        archive = try PKCS12(contents, password: .empty)
      } catch let failure as Failure where failure.status == .authenticationFailed {
        archive = try PKCS12(contents, password: ask())
      }
      keys = archive.keys
      certificates = archive.identities.map(\.certificate) + archive.otherCertificates
    }
  }

  private mutating func key(in bytes: SecretBytes) throws -> FileKey {
    do {
      return try FileKey(pemOrDER: bytes, password: password)
    } catch let failure as Failure where failure.status == Failure.keyFileNeedsPassword.status {
      password = try ask()
      return try FileKey(pemOrDER: bytes, password: password)
    }
  }

  /// The items to add. Throws if a certificate has the same issuer and serial number as a different one, here or in
  /// `stored`.
  func items(joining stored: [Item]) throws -> [NewItem] {
    let known = stored.compactMap { try? Certificate(der: $0.secret?.value?.revealed ?? []) } + certificates
    let twins = Dictionary(grouping: Set(known)) { [$0.normalizedIssuer, $0.serialNumber] }
    let certificateItems = try certificates.withoutRepeats().map {
      guard twins[[$0.normalizedIssuer, $0.serialNumber]]?.count == 1 else {
        throw CommandFailure(
          .failure,
          "another certificate has the issuer and serial number of \(($0.subjectSummary ?? "").quoted), so nothing was "
            + "imported; delete one of the two")
      }
      return NewItem(.certificate, ItemValues().completed(with: $0))
    }
    return certificateItems
      + keys.map { key in
        let owner = known.last { $0.publicKeyHash == key.applicationLabel }
        let label = owner?.subjectSummary ?? key.applicationLabel.hexadecimal
        return NewItem(.key, ItemValues([.label: .text(label)]).completed(with: key))
      }
  }
}
