import Foundation
import TestSupport
import Testing

@Suite(.needs(programs: "openssl")) struct CertCommandTests {
  private let shell: Shell
  private let pki: TestPKI

  init() throws { (shell, pki) = try (Shell(), .shared) }

  private func importing(_ file: Data, password: String = "pw") throws -> Subprocess.Result {
    let passwordFile = try shell.scratch.write("\(password)\n".utf8, to: "password")
    return try shell.run("cert", "import", shell.scratch.write(file, to: "file"), "--password-file", passwordFile)
  }

  private func listing() throws -> [String] { try shell.rows(of: "cert", "name", "hasKey").sorted() }

  private func expectTheLeafSigns() throws {
    let pem = try openssl(["x509", "-pubkey", "-noout"], input: pki.leaf.pem)
    try shell.verify(shell.run("key", "sign", "Test Leaf").bytes, of: Data(), with: pem)
  }

  @Test func aCertificateComesBackAsItWent() throws {
    #expect(try shell.run("cert", "import", "-", input: pki.leaf.der).code == 0)
    let again = try importing(pki.leaf.pem + pki.root.pem)
    #expect(again.code == 0 && again.errors.contains("already"))
    #expect(try listing() == ["Test Leaf false", "Test Root false"])
    #expect(try shell.run("cert", "export", "Test Leaf").bytes == pki.leaf.pem)
    #expect(try shell.run("cert", "export", "Test Root", "--der").bytes == pki.root.der)
    #expect(try ["delete", "delete", "export"].map { try shell.run("cert", $0, "Test Leaf").code } == [0, 3, 3])
  }

  @Test(arguments: TestCertificate.PKCS12Form.allCases) func pkcs12NeedsItsPassword(form: TestCertificate.PKCS12Form)
    throws
  {
    let file = try pki.pkcs12(form, password: "pw")
    #expect(try importing(file, password: "wrong").code == 5 && listing().isEmpty)
    #expect(try [importing(file).code, importing(file).code] == [0, 0])
    #expect(try listing() == ["Test Intermediate false", "Test Leaf true", "Test Root false"])
    try expectTheLeafSigns()
    #expect(try shell.run("cert", "delete", "Test Leaf").code == 0 && shell.rows(of: "key", "name") == ["Test Leaf"])
  }

  @Test(arguments: [["pkey", "-aes256"], ["ec", "-aes256"]]) func anEncryptedKeyNeedsItsPassword(form: [String]) throws
  {
    let file = try pki.leaf.pem + openssl(form + ["-passout", "pass:pw"], input: pki.leaf.keyPEM)
    #expect(try importing(file, password: "wrong").code == 5 && listing().isEmpty)
    #expect(try shell.run("cert", "import", "-", input: file).code == 2)
    #expect(try importing(file).code == 0 && listing() == ["Test Leaf true"])
    try expectTheLeafSigns()
  }

  @Test(arguments: [["-nocrypt"], ["-passout", "pass:pw"]]) func aKeyInDERJoinsItsCertificate(form: [String]) throws {
    let key = try openssl(["pkcs8", "-topk8", "-outform", "der"] + form, input: pki.leaf.keyPEM)
    #expect(try [importing(pki.leaf.der).code, importing(key).code] == [0, 0])
    #expect(try listing() == ["Test Leaf true"])
    try expectTheLeafSigns()
  }

  @Test(arguments: [String.Encoding.utf8, .utf16]) func everyKeyOfAnUntidyFileIsImported(encoding: String.Encoding)
    throws
  {
    let text = String(decoding: pki.leaf.keyPEM + pki.leaf.pem + pki.root.pem + pki.root.keyPEM, as: UTF8.self)
    let file = ("\u{FEFF}" + text.replacing("\n", with: " \r\n\r\n  ")).data(using: encoding)
    #expect(try importing(#require(file)).code == 0)
    #expect(try listing() == ["Test Leaf true", "Test Root true"])
  }

  @Test func aBadFileChangesNothing() throws {
    let files = [
      Data(), Data("garbage".utf8), pki.leaf.der.dropLast(), pki.root.pem + pki.leaf.pem.dropLast(90),
      pki.leaf.pem + pki.leaf.keyPEM.dropLast(60), try pki.pkcs12(password: "pw").dropLast(9),
    ]
    for file in files {
      let result = try importing(file)
      #expect(result.code == 1, "\(result.errors)")
    }
    #expect(try listing().isEmpty && shell.rows(of: "key", "name").isEmpty)
  }

  @Test func anotherCertificateWithTheSameIssuerAndSerialNumberIsRefused() throws {
    let twin = try TestCertificate("/O=Keyfob/CN=Test Root", serial: "01")
    #expect(try importing(pki.root.pem + twin.pem).code == 1 && listing().isEmpty)
    #expect(try importing(pki.root.pem).code == 0)
    let result = try importing(twin.pem + twin.keyPEM)
    #expect(result.code == 1 && result.errors.contains("serial number"))
    #expect(try shell.rows(of: "key", "name").isEmpty)
  }
}
