import Foundation
import PackagePlugin

/// `swift package keyfob-lint [OPTIONS] [PATH...]`, which runs the linter at the top of the package.
@main
struct KeyfobLintPlugin: CommandPlugin {
  func performCommand(context: PluginContext, arguments: [String]) throws {
    let linter = Process()
    // In a package that depends on this one, the tool goes by its target's name.
    linter.executableURL = try ((try? context.tool(named: "KeyfobLintCLI")) ?? context.tool(named: "keyfob-lint")).url
    linter.arguments = arguments
    linter.currentDirectoryURL = context.package.directoryURL
    try linter.run()
    linter.waitUntilExit()
    if linter.terminationStatus != 0 { Diagnostics.error("keyfob-lint exited with \(linter.terminationStatus)") }
  }
}
