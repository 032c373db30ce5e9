import KeyfobArguments
import Testing

@Suite struct ParsingTests {
  @Test(arguments: [
    "set mail me --json --length 8 --protection after-first-unlock",
    "set --protection=after-first-unlock mail -jn8 me", "set -j -n=8 --protection after-first-unlock -- mail me",
  ])
  func everySpellingGivesTheSameValues(line: String) throws {
    let arguments = try Sample.arguments(line)
    #expect(arguments[Sample.service] == "mail" && arguments[Sample.account] == "me")
    #expect(arguments[Sample.json] && arguments[Sample.length] == 8)
    #expect(arguments[Sample.protection] == .afterFirstUnlock)
  }

  @Test func whatIsLeftOutHasItsDefault() throws {
    let arguments = try Sample.arguments("set mail")
    #expect(arguments[Sample.account] == nil && arguments[Sample.length] == nil && !arguments[Sample.json])
    #expect(arguments[Sample.protection] == .whenUnlocked)
  }

  @Test func listsKeepTheirWords() throws {
    #expect(
      try Sample.arguments("lint a -j - -5 help -- --help --")[Sample.paths] == [
        "a", "-", "-5", "help", "--help", "--",
      ])
    #expect(try Sample.arguments("security -h -- -w --help")[Sample.foreign] == ["-h", "--", "-w", "--help"])
    for separator in ["--", ""] {
      let arguments = try Sample.arguments("run --env A=b/c --env=D=e -e F \(separator) ls -h -- --env x")
      #expect(arguments[Sample.env] == ["A=b/c", "D=e", "F"])
      #expect(arguments[Sample.program] == ["ls", "-h", "--", "--env", "x"])
    }
  }

  @Test func aCommandMayHaveBothAnActionAndSubcommands() throws {
    #expect(try Sample.arguments("sync join --file k")[Sample.file] == "k")
    let invocation = try #require(Sample.parse("sync").invocation)
    let error = #expect(throws: UsageError.self) { try invocation.run() }
    #expect(error?.description == "keyfob sync: the action ran\nRun 'keyfob sync --help' for usage.")
  }

  @Test(arguments: [
    ("ste", #"unknown command "ste"; did you mean "set"?"#),
    ("help passcode remov", #"unknown command "remov"; did you mean "remove"?"#),
    ("passcode", "a command is missing; choose set or remove"),
    ("--json lint", #"unknown option "--json"; a command goes before its options"#),
    ("lint --jsno", #"unknown option "--jsno"; did you mean --json?"#),
    ("lint -json", #"unknown option "-j…"; did you mean --json?"#),
    ("set", "SERVICE is missing; write keyfob set [OPTIONS] SERVICE [ACCOUNT]"),
    ("run --", "COMMAND is missing; write keyfob run [OPTIONS] -- COMMAND..."),
    ("sync join", "--file is missing; write keyfob sync join --file FILE"),
    ("set a --length --json", "--length needs a value; write --length=N"),
    ("set a -n 1 -n 2", "--length is given twice; keep one"),
    ("set a -n 99999999999999999999", "--length must be a whole number"),
    ("set a --json=no", "--json takes no value; write it alone"),
    (
      "set a --protection WhenUnlocked",
      #"--protection must be when-unlocked or after-first-unlock; did you mean "when-unlocked"?"#
    ),
  ])
  func aMistakeGetsItsCauseAndTheNextStep(line: String, explanation: String) {
    #expect(Sample.parse(line).error?.explanation == explanation)
  }

  @Test(arguments: [
    "set a b hunter2", "set a --password=hunter2", "set a --password hunter2", "set a --password:hunter2",
    "set a -phunter2", "set a b -hunter2", "set a -jhunter2", "set a --json=hunter2", "set a -n hunter2",
    "set a --protection hunter2", "passcode hunter2", "passcode set hunter2", "hunter2", "set a b --hunter2",
  ])
  func anErrorRepeatsNoSecret(line: String) throws {
    #expect(try !#require(Sample.parse(line).error).description.contains("unter"))
  }

  @Test func anErrorCannotSteerATerminal() throws {
    #expect(try #require(Sample.parse("set\u{1B}").error).explanation.contains(#""set\u{1b}""#))
  }

  @Test func ambiguousDeclarationsAreFound() {
    #expect(Sample.root.declarationMistakes == [])
    let bad = Command(
      "b", summary: "", positionals: [Sample.account, Sample.service], options: [Flag("host", short: "h", help: "")])
    #expect(
      Command("a", summary: "", subcommands: [bad]).declarationMistakes == [
        "a b: -h is declared twice", "a b: SERVICE cannot follow ACCOUNT", "a b: it needs an action or subcommands",
      ])
  }
}
