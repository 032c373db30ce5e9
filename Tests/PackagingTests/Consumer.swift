import Foundation
import KeyfobModel
import TestSupport
import Testing

/// Someone else's package, which depends on a release of this working tree by git URL. Its tool runs the idioms.
final class Consumer {
  static let tool = "MyTool"

  private let folder: TemporaryFolder
  private var manifest: String
  private var idioms: [String] = []

  /// - Parameter page: The page whose manifest it takes. Only the URL in it is changed.
  init(withManifestOn page: String) throws {
    folder = try TemporaryFolder()
    let shown = try #require(try CodeBlock.all(on: page).first(where: \.isManifest))
    manifest = shown.text.replacing("/path/to/keyfob", with: folder["keyfob"])
    try publishWorkingTree()
    try addIdioms()
  }

  /// The path of something in the package.
  subscript(name: String) -> String { folder["consumer/\(name)"] }

  func add(_ example: CodeBlock) throws {
    try folder.write(example.text.utf8, to: "consumer/Sources/\(example.targetName)/main.swift")
    let products = example.products.map { ".product(name: \"\($0)\", package: \"keyfob\")" }.joined(separator: ", ")
    manifest +=
      "package.targets.append(.executableTarget(name: \"\(example.targetName)\", dependencies: [\(products)]))\n"
  }

  /// Runs shell commands in the package, which must succeed without a warning of Keyfob's making.
  func build(with commands: String) throws {
    try folder.write(manifest.utf8, to: "consumer/Package.swift")
    let result = try Subprocess.run(
      ["env", "--chdir", self[""], "sh", "-ec", commands], environment: Self.toolchainSettings, timeout: .seconds(1200))
    let log = result.output + result.errors
    try #require(result.code == 0, "\(log)")
    let warnings = log.split(separator: "\n").filter { $0.contains("warning:") }
    // The toolchain's own archive draws this one from the linker, as docs/linking.md says.
    #expect(warnings.filter { !($0.contains("libFoundationEssentials.a") && $0.contains("mktemp")) } == [])
  }

  /// Runs a program with a keychain of its own.
  func run(_ executable: String) throws -> Subprocess.Result {
    let home = try TemporaryFolder()
    defer { withExtendedLifetime(home) {} }
    return try Subprocess.run(
      ["env", "--chdir", home.path, executable], environment: ["KEYFOB_HOME": home["keychain"]])
  }

  func expectIdiomsBehave(in executable: String) throws {
    let result = try run(executable)
    #expect(result.code == 0, "\(result.errors)")
    let lines = result.output.split(separator: "\n")
    for idiom in idioms { #expect(lines.contains("\(idiom): true"), "\(idiom) misbehaved") }
  }

  /// What `canImport` tells any other package in the same build, once that build has run.
  func bystanderCanImport(_ module: String, in configuration: String) throws -> Bool {
    let probe = try folder.write("#if canImport(\(module))\n#warning(\"visible\")\n#endif\n".utf8, to: "probe.swift")
    let result = try Subprocess.run(
      ["swiftc", "-typecheck", "-I", self[".build/\(configuration)/Modules"], probe],
      environment: Self.toolchainSettings)
    try #require(result.code == 0, "\(result.errors)")
    return result.errors.contains("warning: visible")
  }

  /// Swiftly finds its toolchains through these.
  private static let toolchainSettings = ProcessInfo.processInfo.environment.filter { $0.key.hasPrefix("SWIFTLY_") }

  /// The repository is a new one, so uncommitted changes count and the checkout needs no .git.
  private func publishWorkingTree() throws {
    let script = """
      git init --quiet --bare "$0"
      export GIT_DIR="$0" GIT_WORK_TREE="$1"
      git add --all
      git -c user.name=Keyfob -c user.email=keyfob@example.com commit --quiet --message Snapshot
      git tag "$2"
      """
    let result = try Subprocess.run(["sh", "-ec", script, folder["keyfob"], Project.root, releaseVersion])
    try #require(result.code == 0, "\(result.errors)")
  }

  private func addIdioms() throws {
    let source = "\(Project.root)/Tests/PackagingTests/Idioms"
    for file in try FileManager.default.contentsOfDirectory(atPath: source).sorted() where file.hasSuffix(".swift") {
      let text = try String(contentsOfFile: "\(source)/\(file)", encoding: .utf8)
      try folder.write(text.utf8, to: "consumer/Sources/\(Self.tool)/\(file)")
      idioms += text.matches(of: /(?m)^func (\w+)\(\) -> Bool/).map { String($0.1) }
    }
    try #require(!idioms.isEmpty)
    let main = idioms.map { "print(\"\($0):\", \($0)())\n" }.joined()
    try folder.write(main.utf8, to: "consumer/Sources/\(Self.tool)/main.swift")
  }
}
