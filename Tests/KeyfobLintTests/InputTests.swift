import Foundation
import TestSupport
import Testing

struct InputTests {
  @Test func filesThatCannotBeCheckedAreReportedAndTheRestAre() throws {
    func repeated(_ text: String, _ count: Int) -> String { String(repeating: text, count: count) }
    let linter = try Linter([
      "broken.swift": "let a = 1\nfunc (", "huge.swift": repeated("// .....\n", 1 << 20),
      "brackets.swift": "let a = " + repeated("[", 5000) + repeated("]", 5000),
      "chain.swift": "let a = kSecClass" + repeated(".b", 5000),
      "operators.swift": "let a = kSecClass" + repeated(" + b", 2000),
      "recursion.swift": "let a = " + repeated("try ", 200_000) + "b", "sound.swift": Linter.careless,
    ])
    try linter.folder.write(Array("// caf".utf8) + [0xE9], to: "latin.swift")
    try linter.folder.write("let a = 1".utf8.flatMap { [$0, 0] }, to: "wide.swift")
    let report = try linter.report()
    #expect(report.findings.map(\.path) == ["sound.swift"])
    let causes: [String: String] = [
      "broken": "line 2", "huge": "8 MiB", "brackets": "deeply", "chain": "deeply", "operators": "deeply",
      "recursion": "deeply", "latin": "UTF-8", "wide": "UTF-8",
    ]
    for (name, cause) in causes {
      let reason = report.skipped.first { $0["path"] == name + ".swift" }?["reason"]
      #expect(reason?.contains(cause) == true, "\(name): \(reason ?? "not skipped")")
    }
  }

  @Test func linksAndBuildFoldersArePassedOver() throws {
    let names = ["App/Store.swift", ".build/A.swift", "Pods/A.swift", "App/DerivedData/A.swift", "App/A.txt"]
    let linter = try Linter(Dictionary(uniqueKeysWithValues: names.map { ($0, Linter.careless) }))
    for (link, target) in ["App/loop": "..", "App/self.swift": "self.swift", "Twin.swift": "App/Store.swift"] {
      try FileManager.default.createSymbolicLink(atPath: linter.folder[link], withDestinationPath: target)
    }
    #expect(mkfifo(linter.folder["pipe.swift"], 0o600) == 0)
    #expect(try linter.report(".", "App").findings.map(\.path) == ["App/Store.swift"])
    #expect(try linter.report("Pods").findings.map(\.path) == ["Pods/A.swift"])
  }

  @Test func aFileAsPeopleSaveItGivesTheSameFinding() throws {
    let source = "// Größe\n\n" + Linter.careless
    let linter = try Linter([
      "a.swift": source, "b.swift": "\u{FEFF}" + source.replacing("\n", with: "\r\n"),
      "c.swift": source.replacing("\n", with: "\r"), "d\u{1B}[2J\n.swift": source, "empty.swift": "",
    ])
    #expect(try linter.report().findings.map { [$0.line, $0.column] } == Array(repeating: [3, 35], count: 4))
    let text = try linter.run().output
    #expect(text.count(where: \.isNewline) == 4 && !text.contains("\u{1B}"))
  }

  /// Whatever surrounds a dictionary, the class is reported if and only if no later statement takes it out.
  @Test func randomProgramsAgreeWithRunningThem() throws {
    var random = SeededGenerator(seed: 10)
    let noise: [String] = [
      "if a { q[kSecAttrLabel] = b }", "for x in xs { log(x) }", "do { try f() } catch { g() }", "q = same(q)",
      "if a { var q = q; q[kSecAttrAccessible] = nil }", "guard a else { q = [:]; return }",
      "switch a { case 1: break\ndefault: q[kSecAttrAccount] = b }", "// q[kSecAttrAccessible] = nil",
      "q.merge([kSecAttrComment: b]) { $1 }", "run { q in log(q) }",
    ]
    let removals: [String] = [
      "q[kSecAttrAccessible] = nil", "q.removeValue(forKey: kSecAttrAccessible)", "q = [kSecAttrService: a]",
    ]
    var source = "func same(_ q: [CFString: Any]) -> [CFString: Any] { q }\n"
    for index in 0..<150 {
      var statements = Array(noise.shuffled(using: &random).prefix(5))
      let isRemoved = Bool.random(using: &random)
      if isRemoved { statements.insert(removals[index % removals.count], at: .random(in: 0...5, using: &random)) }
      source += "func f\(index)() {\nvar q = [kSecAttrAccessible: level]\(isRemoved ? "" : " // ! class-in-lookup")\n"
      source += statements.joined(separator: "\n") + "\nSecItemDelete(q)\n}\n"
    }
    try expectMarkedFindings(in: source)
  }
}
