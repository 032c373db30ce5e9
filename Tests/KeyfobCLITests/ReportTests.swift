import Foundation
import TestSupport
import Testing

struct ReportTests {
  private let shell: Shell

  init() throws { shell = try Shell() }

  @Test func listIsSortedAndShowsNoSecret() throws {
    for service in ["web", "mail"] { try shell.run("set", service, "ada", input: "hunter2".utf8) }
    let table = try shell.run("list").output
    #expect(table.split(separator: "\n").map { $0.prefix { $0 != " " } } == ["SERVICE", "mail", "web"])
    #expect(try shell.list() == [Shell.Entry(), Shell.Entry(service: "web")])
    #expect(try !(table + shell.run("list", "--json").output).contains("hunter2"))
  }

  @Test func namesCannotSteerTheTerminal() throws {
    let name = "a\u{1B}[2J\nfake\u{9B}\u{202E}'; DROP TABLE item; --"
    try shell.run("set", name, "ada", input: [1])
    #expect(try shell.list() == [Shell.Entry(service: name)])
    let table = try shell.run("list").output
    #expect(table.split(separator: "\n").count == 2)
    for text in try [table, shell.run("list", "--json").output, shell.run("get", name, "nobody").errors] {
      #expect(text.contains("DROP TABLE"))
      #expect(text.utf8.allSatisfy { $0 == 0x0A || (0x20..<0x7F).contains($0) }, "\(text.debugDescription)")
    }
  }

  @Test func statusSaysWhereAndHowSafe() throws {
    struct Report: Decodable {
      let folder, state, enclave, deviceSecret: String
      let items: Int
    }
    try shell.run("set", "mail", "ada", input: [1])
    let report = try JSONDecoder().decode(Report.self, from: shell.run("status", "--json").bytes)
    #expect(report.folder == shell.scratch["home"])
    #expect(report.state == "no-passcode" && report.enclave == "software" && report.items == 1)
    #expect(FileManager.default.fileExists(atPath: report.deviceSecret))
    let text = try shell.run("status").output
    #expect(text.contains(report.deviceSecret) && text.contains("no passcode"))
  }
}
