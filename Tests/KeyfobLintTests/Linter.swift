import Foundation
import TestSupport
import Testing

/// Runs the real `keyfob-lint` in a folder of its own.
struct Linter {
  struct Report: Decodable {
    struct Finding: Decodable {
      let rule, severity, path: String
      let line, column: Int
      let fixable: Bool
    }

    let findings: [Finding]
    let skipped: [[String: String]]
  }

  /// One line with one finding, an ignored status.
  static let careless = "func save(_ item: CFDictionary) { SecItemAdd(item, nil) }\n"

  let folder: TemporaryFolder

  init(_ files: [String: String] = [:]) throws {
    folder = try TemporaryFolder()
    for (name, text) in files { try folder.write(text.utf8, to: name) }
  }

  @discardableResult
  func run(_ words: String...) throws -> Subprocess.Result { try run(words) }

  func report(_ words: String...) throws -> Report {
    try JSONDecoder().decode(Report.self, from: run(words + ["--format", "json"]).bytes)
  }

  func text(of name: String) throws -> String { String(decoding: try folder.read(name), as: UTF8.self) }

  func run(_ words: [String]) throws -> Subprocess.Result {
    try Subprocess.run(["env", "--chdir", folder.path, Project.executable("keyfob-lint")] + words)
  }
}

/// Expects exactly the findings that the source marks, each with `// ! RULE` at the end of its line.
func expectMarkedFindings(in source: String, notes: Bool = false, sourceLocation: SourceLocation = #_sourceLocation)
  throws
{
  let linter = try Linter(["Source.swift": source])
  let report = try notes ? linter.report("--notes") : linter.report()
  let marked: [String] = source.components(separatedBy: "\n").enumerated().flatMap { index, line in
    line.components(separatedBy: "// ! ").dropFirst().joined().split(separator: " ").map { "\(index + 1) \($0)" }
  }
  let found: [String] = report.findings.map { "\($0.line) \($0.rule)" }
  let (missed, unexpected) = (Set(marked).subtracting(found).sorted(), Set(found).subtracting(marked).sorted())
  #expect(report.skipped == [], sourceLocation: sourceLocation)
  #expect(missed == [], sourceLocation: sourceLocation)
  #expect(unexpected == [], sourceLocation: sourceLocation)
  #expect(found.count == Set(found).count, "a finding is repeated", sourceLocation: sourceLocation)
}
