import Foundation
import KeyfobClient
import TestSupport
import Testing

@testable import KeyfobCLI

@Suite struct FindTests {
  @Test(arguments: [
    ("example.com", "accounts.example.com", true), ("a.example.co.uk", "b.example.co.uk", true),
    ("http://example.com", "example.com", true), ("example.com", "EXAMPLE.com./x", true),
    ("bücher.example", "xn--bcher-kva.example", true), ("10.0.0.1", "10.0.0.1:8443", true),
    ("example.com", "http://example.com", false), ("example.com", "ftp://example.com", false),
    ("example.com", "notexample.com", false), ("example.com", "example.com.evil.net", false),
    ("example.com", "example.com@evil.net", false), ("example.com", "ex\u{430}mple.com", false),
    ("example.com", "evil.net%00.example.com", false), ("a.github.io", "b.github.io", false),
    ("github.io", "a.github.io", false), ("a.co.uk", "b.co.uk", false), ("10.0.0.1", "11.0.0.1", false),
  ])
  func aLoginIsOfferedOnlyWhereItBelongs(saved: String, page: String, isOffered: Bool) throws {
    let match = try SiteMatch(saved: Site(parsing: saved), page: Site(parsing: page), suffixes: PublicSuffixes())
    #expect((match != nil) == isOffered)
  }

  @Test func theBestComesFirstAndPasswordsOnlyIfAskedFor() throws {
    struct Login: Decodable {
      let url: String
      let password: String?
    }
    let shell = try Shell()
    let best = [
      "https://a.example.com/app", "https://a.example.com", "https://a.example.com/apple", "http://a.example.com",
      "https://a.example.com:8443", "https://example.com",
    ]
    for url in best.reversed() + ["https://example.org"] {
      try shell.run("set", "--url", url, "ada", input: "pw \(url)".utf8)
    }
    let plain = try JSONDecoder().decode([Login].self, from: shell.run("find", "a.example.com/app/x", "--json").bytes)
    #expect(plain.map(\.url) == best && plain.allSatisfy { $0.password == nil })
    #expect(try shell.run("find", "example.org", "--reveal").output.contains("pw https://example.org"))
    #expect(try shell.run("find", "example.net").code == 3)
    #expect(try shell.run("find", "https://evil.net\\@example.com").code == 2)
  }
}
