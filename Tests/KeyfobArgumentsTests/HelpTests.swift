import KeyfobArguments
import Testing

@Suite struct HelpTests {
  @Test(arguments: ["set --help", "set -h", "help set", "set a b c --wrong --help", "set --length --help"])
  func aCommandsHelp(line: String) {
    #expect(
      Sample.parse(line).text == """
        Store a secret.

        Usage: keyfob set [OPTIONS] SERVICE [ACCOUNT]

        Reads standard input.

          Byte for byte.

        Arguments:
          SERVICE  The service.
          ACCOUNT  The account.

        Options:
          -j, --json              Print JSON.
          -n, --length N          How long.
              --protection CLASS  When the item can be read. One of when-unlocked or
                                  after-first-unlock. Default: when-unlocked.
          -h, --help              Show this help.

        Examples:
          Store a file:
            keyfob set mail me < token
        """)
  }

  @Test(arguments: ["passcode --help", "help passcode", "passcode help"])
  func aGroupsHelp(line: String) {
    #expect(
      Sample.parse(line).text == """
        Manage.

        Usage: keyfob passcode COMMAND

        Commands:
          set     Set.
          remove  Remove.

        Options:
          -h, --help  Show this help.

        Run 'keyfob passcode help COMMAND' for more on a command.
        """)
  }

  @Test func onlyTheProgramHasAVersion() {
    #expect(Sample.parse("--version").text == "keyfob 1.2.3")
    #expect(Sample.parse("lint --version").error != nil)
  }

  @Test func longTextIsWrappedAndKept() {
    let text = String(repeating: "word ", count: 50)
    let option = Option<String?>("a-very-long-option-name-indeed", value: "VALUE", help: text)
    let help = CommandPath(root: Command("c", summary: text, details: text, options: [option]) { _ in }).help
    #expect(help.split(separator: "\n").allSatisfy { $0.count <= 80 })
    #expect(help.split(whereSeparator: \.isWhitespace).count { $0 == "word" } == 150)
  }
}
