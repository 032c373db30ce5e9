import Foundation
import TestSupport
import Testing

@Suite(.needs(programs: "systemd-analyze"))
struct UserUnitTests {
  @Test(arguments: [("", true), ("NoSuchKey=yes\n", false)])
  func systemdAcceptsTheUnitAndTheManualsCredential(addition: String, isValid: Bool) throws {
    let folder = try TemporaryFolder()
    let unit = try String(contentsOfFile: Project.root + "/Packaging/systemd/keyfobd.service", encoding: .utf8)
      .replacing("/usr/bin/keyfobd", with: Project.executable("keyfobd"))
    let path = try folder.write(unit.utf8, to: "keyfobd.service")
    try folder.write(
      (LoginStack.block(containing: "LoadCredential") + addition).utf8, to: "keyfobd.service.d/override.conf")
    let result = try Subprocess.run(
      ["systemd-analyze", "--user", "--recursive-errors=no", "verify", path],
      environment: ["XDG_RUNTIME_DIR": folder.path])
    withExtendedLifetime(folder) {}
    #expect((result.code == 0 && result.errors.isEmpty) == isValid, "\(result.errors)")
  }
}
