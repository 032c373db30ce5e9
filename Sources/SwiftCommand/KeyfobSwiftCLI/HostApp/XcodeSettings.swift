import Foundation
import KeyfobIdentity
import KeyfobModel
import KeyfobSystem
import KeyfobToolkit

/// The build settings that an Xcode project gives to an app.
struct XcodeSettings {
  private typealias List = [String: String]

  /// Captures the name. After a colon come modifiers, which may hold a variable of their own.
  static var variable: Regex<(Substring, Substring)> { /\$[({](\w+)(?::(?:[^)}$]|\$[({][^)}$]*[)}])*)?[)}]/ }

  private var values: List = [:]

  /// Its team and bundle ids.
  var variables: BuildVariables {
    // An older project names its team outside the build settings.
    let team = values["DEVELOPMENT_TEAM"].flatMap { $0.isEmpty ? nil : $0 } ?? values["DevelopmentTeam"]
    return BuildVariables(teamID: team.map(expanding), bundleID: values["PRODUCT_BUNDLE_IDENTIFIER"].map(expanding))
  }

  init() {}

  /// The app's settings are known by the entitlements file that they name.
  init(ofAppWith entitlements: String, among files: [String]) throws {
    let lists = try files.filter { $0.hasSuffix(".xcconfig") || $0.hasSuffix("/project.pbxproj") }.flatMap { file in
      // An .xcconfig file is one list of settings, and a project has one for each configuration of each target.
      try (String(fileContents: contents(of: file)) ?? "").components(separatedBy: "buildSettings = {").map(
        Self.list)
    }
    let own = lists.filter { list in
      list["CODE_SIGN_ENTITLEMENTS"].map { entitlements.hasSuffix("/" + $0.replacing(/^\$[({]\w+[)}]\//, with: "")) }
        ?? false
    }
    for list in own + lists {
      // Another target's bundle id is never the app's.
      let isOwn = own.contains(list)
      values.merge(list.filter { isOwn || $0.key != "PRODUCT_BUNDLE_IDENTIFIER" }) { first, _ in first }
    }
  }

  /// Fills in the project's own variables. The ids stay, since an option may overrule them.
  func expanding(_ text: String) -> String {
    var text = text
    // A value may name other variables, or even itself, so only this many bytes are put in.
    var room = 1 << 16
    for _ in 0..<8 where room > 0 {
      text.replace(Self.variable) { match in
        let isID = ["DEVELOPMENT_TEAM", "PRODUCT_BUNDLE_IDENTIFIER"].contains(match.1)
        guard !isID, room > 0, let value = values[String(match.1)] else { return String(match.0) }
        room -= value.utf8.count
        return value
      }
    }
    return text
  }

  private static func list(in text: String) -> List {
    var list: List = [:]
    for line in text.split(whereSeparator: \.isNewline) {
      let sides = line.components(separatedBy: "//")[0].split(separator: "=", maxSplits: 1)
        .map { $0.trimmingCharacters(in: .whitespaces.union(["\"", ";"])) }
      if sides.count == 2, list[sides[0]] == nil { list[sides[0]] = sides[1] }
    }
    return list
  }
}

/// A property list with `change` made to each of its strings.
func changingStrings(in value: Any, by change: (String) -> String) -> Any {
  switch value {
  case let list as [Any]: list.map { changingStrings(in: $0, by: change) }
  case let dictionary as [String: Any]: dictionary.mapValues { changingStrings(in: $0, by: change) }
  case let text as String: change(text)
  default: value
  }
}
