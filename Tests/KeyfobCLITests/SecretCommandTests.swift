import Foundation
import TestSupport
import Testing

struct SecretCommandTests {
  private let shell: Shell

  init() throws { shell = try Shell() }

  @Test(arguments: [Data(0...255), Data(), Data("line\n".utf8), Data("\u{FEFF} text \r\n".utf8)])
  func secretComesBackByteForByte(secret: Data) throws {
    let set = try shell.run("set", "mail", "ada", input: secret)
    #expect(set.code == 0 && set.output.isEmpty)
    let get = try shell.run("get", "mail", "ada")
    #expect(get.code == 0 && get.errors.isEmpty)
    #expect(get.bytes == secret)
  }

  @Test func sixteenMebibytesFitAndOneByteMoreChangesNothing() throws {
    let result = try shell.script(
      """
      big="$KEYFOB_HOME.bin"; head -c 16777216 /dev/urandom > "$big"
      cat "$big" | "$0" set mail ada; echo $?
      head -c 16777217 /dev/zero | "$0" set mail ada; echo $?
      "$0" set mail ada < /dev/zero; echo $?
      "$0" get mail ada | cmp - "$big"; echo $?
      """)
    #expect(result.output == "0\n1\n1\n0\n")
    #expect(result.errors.contains("over 16 MiB"))
  }

  @Test func settingAgainKeepsOneItemAndItsProtection() throws {
    try shell.run("set", "mail", "ada", input: "one".utf8)
    #expect(try shell.list() == [Shell.Entry()])
    try shell.run("set", "mail", "ada", "--sync", "--protection", "after-first-unlock", input: "two".utf8)
    try shell.run("set", "mail", "ada", input: "three".utf8)
    #expect(try shell.list() == [Shell.Entry(protection: "after-first-unlock", sync: true)])
    #expect(try shell.run("get", "mail", "ada").output == "three")
    #expect(try shell.run("delete", "mail", "ada").code == 0)
    #expect(try shell.list() == [])
  }

  @Test func missingItemExitsWithThree() throws {
    for command in ["get", "delete"] {
      let result = try shell.run(command, "mail", "nobody")
      #expect(result.code == 3 && result.output.isEmpty)
      #expect(result.errors.contains("\"nobody\""))
    }
  }

  @Test func damagedKeychainExitsWithSix() throws {
    try shell.run("set", "mail", "ada", input: "one".utf8)
    try shell.scratch.write([], to: "home/keychain.db")
    for result in try [shell.run("get", "mail", "ada"), shell.run("list"), shell.run("status")] {
      #expect(result.code == 6 && result.output.isEmpty)
      #expect(result.errors.contains("damaged"))
    }
  }

  @Test func missingDeviceSecretIsNotAMissingItem() throws {
    try shell.run("set", "mail", "ada", input: "one".utf8)
    let result = try shell.script(#"rm "$KEYFOB_HOME"/*.key; "$0" get mail ada"#)
    #expect(result.code == 1)
    #expect(result.errors.contains("device secret"))
  }

  @Test func classThatNeedsAPasscodeIsRefused() throws {
    let result = try shell.run("set", "a", "b", "--protection", "when-passcode-set-this-device-only", input: [1])
    #expect(result.code == 1 && result.errors.contains("passcode"))
    #expect(try shell.list() == [])
  }

  @Test(arguments: ["get mail ada", "list", "status --json", "--help"])
  func outputThatCannotBeWrittenFails(command: String) throws {
    try shell.run("set", "mail", "ada", input: "one".utf8)
    let result = try shell.script("\"$0\" \(command) > /dev/full")
    #expect(result.code == 1)
    #expect(result.errors.contains("standard output"))
  }
}
