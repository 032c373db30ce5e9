import Foundation
import TestSupport

/// A fenced block in README.md or docs/.
///
/// A `swift` block is either a manifest or a whole program. A program is built against the products that it imports and
/// run in a keychain of its own. It must exit with 0, and print what its `// Prints "…"` comments say, if it has any.
struct CodeBlock {
  let page: String
  let line: Int
  let language: String
  let text: String

  var place: String { "\(page):\(line)" }
  var isManifest: Bool { language == "swift" && text.hasPrefix("// swift-tools-version") }
  var isProgram: Bool { language == "swift" && !isManifest }

  var targetName: String { "Example_" + place.replacing(/[^A-Za-z0-9]/, with: "_") }

  /// The products of Keyfob that the program's imports come from.
  var products: [String] {
    let modules = text.matches(of: /(?m)^import (\w+)/).map { String($0.1) }
    let products = modules.map { ["Security", "LocalAuthentication"].contains($0) ? "KeyfobDropIn" : $0 }
    return Set(products.filter { $0.hasPrefix("Keyfob") }).sorted()
  }

  var promisedOutput: String? {
    let lines = text.matches(of: /\/\/ Prints "(.*)"/).map { $0.1 + "\n" }
    return lines.isEmpty ? nil : lines.joined()
  }

  static func all() throws -> [CodeBlock] {
    let docs = try FileManager.default.subpathsOfDirectory(atPath: "\(Project.root)/docs").filter {
      $0.hasSuffix(".md")
    }
    return try (["README.md"] + docs.sorted().map { "docs/\($0)" }).flatMap(all(on:))
  }

  static func all(on page: String) throws -> [CodeBlock] {
    let markdown = try String(contentsOfFile: "\(Project.root)/\(page)", encoding: .utf8)
    return markdown.matches(of: /(?ms)^ *```(\w*)[^\n]*\n(.*?)^ *```/).map { match in
      let line = markdown[..<match.range.lowerBound].count(where: \.isNewline) + 1
      return CodeBlock(page: page, line: line, language: String(match.1), text: String(match.2))
    }
  }
}
