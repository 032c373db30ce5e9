import Foundation

/// The checkout and what was built from it.
package enum Project {
  package static let root: String = (0..<3).reduce(URL(filePath: #filePath)) { url, _ in
    url.deletingLastPathComponent()
  }.path

  /// The path of an executable that was built along with the tests, or else is in the folder that `KEYFOB_PROGRAMS` names.
  package static func executable(_ name: String) -> String {
    if let folder = ProcessInfo.processInfo.environment["KEYFOB_PROGRAMS"] { return "\(folder)/\(name)" }
    return URL(filePath: "/proc/self/exe").resolvingSymlinksInPath().deletingLastPathComponent().appending(path: name)
      .path
  }
}
