import Foundation
import KeyfobIdentity
import KeyfobModel
import KeyfobToolkit

/// An app's Info.plist, whose build variables Xcode would fill in.
struct InfoPlist {
  private var entries: [String: Any] = [:]
  /// The ids that it states outright.
  private(set) var variables = BuildVariables()

  /// With no path, it is empty.
  init(contentsOf path: String?) throws {
    guard let path else { return }
    let bytes = try contents(of: path)
    let file = PropertyListFile(bytes: bytes, name: path)
    variables = try BuildVariables(infoPlist: file)
    entries = try PropertyListSerialization.propertyList(from: file.checked(), format: nil) as? [String: Any] ?? [:]
  }

  /// The file as it is inside the built app.
  func encoded(teamID: String, bundleID: String, in project: XcodeSettings) throws -> Data {
    let name = String(bundleID.split(separator: ".").last ?? "App")
    let settings = [
      "AppIdentifierPrefix": teamID + ".", "TeamIdentifierPrefix": teamID + ".", "DEVELOPMENT_TEAM": teamID,
      "PRODUCT_BUNDLE_IDENTIFIER": bundleID, "CFBundleIdentifier": bundleID, "PRODUCT_NAME": name,
      "EXECUTABLE_NAME": name, "TARGET_NAME": name,
      "MARKETING_VERSION": "1.0", "CURRENT_PROJECT_VERSION": "1", "DEVELOPMENT_LANGUAGE": "en",
    ]
    func filled(_ text: String) -> String {
      // As in Xcode, a variable with no value comes to nothing.
      project.expanding(text).replacing(XcodeSettings.variable) { settings[String($0.1)] ?? "" }
    }
    let defaults = [
      "AppIdentifierPrefix": teamID + ".", "CFBundleExecutable": name, "CFBundleName": name,
      "CFBundleShortVersionString": "1.0", "CFBundleVersion": "1",
    ]
    var result = entries.mapValues { changingStrings(in: $0, by: filled) }.merging(defaults) { own, _ in own }
    result["CFBundleIdentifier"] = bundleID
    return try PropertyListSerialization.data(fromPropertyList: result, format: .xml, options: 0)
  }
}
