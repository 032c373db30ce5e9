import Foundation
import TestSupport
import Testing

/// Each test builds all of Keyfob once. Add expectations to these builds rather than further builds.
@Suite(.serialized, .needs(programs: "swift", "swiftc", "git", "readelf"))
struct PackagingTests {
  @Test func theREADMEsPackageRunsTheIdiomsAndEveryExample() throws {
    let consumer = try Consumer(withManifestOn: "README.md")
    let examples = try CodeBlock.all().filter(\.isProgram)
    try #require(!examples.isEmpty)
    for example in examples { try consumer.add(example) }
    try consumer.build(with: "swift build")

    try consumer.expectIdiomsBehave(in: consumer[".build/debug/\(Consumer.tool)"])
    for example in examples {
      let result = try consumer.run(consumer[".build/debug/\(example.targetName)"])
      #expect(result.code == 0, "\(example.place): \(result.errors)")
      if let promised = example.promisedOutput { #expect(result.output == promised, "\(example.place)") }
    }

    #expect(try consumer.bystanderCanImport("Security", in: "debug"), "docs/linking.md describes this leak")
    for module in ["KeyfobBench", "TokenDemo", "TestSupport"] {
      #expect(try !consumer.bystanderCanImport(module, in: "debug"), "\(module) is in a library user's build")
    }
  }

  @Test func theStaticBuildIsOneFileThatRunsTheIdioms() throws {
    let page = "docs/linking.md"
    let consumer = try Consumer(withManifestOn: page)
    let recipe = try #require(try CodeBlock.all(on: page).first { $0.text.contains("--static-swift-stdlib") })
    try consumer.build(with: recipe.text)

    let elsewhere = try TemporaryFolder()
    defer { withExtendedLifetime(elsewhere) {} }
    let tool = elsewhere[Consumer.tool]
    try FileManager.default.moveItem(atPath: consumer[".build/release/\(Consumer.tool)"], toPath: tool)
    try consumer.expectIdiomsBehave(in: tool)

    let needed = try Subprocess.run(["readelf", "--dynamic", tool]).output
      .matches(of: /\(NEEDED\).*\[(.+?)\.so/).map { String($0.1) }
    let runtimes: Set = ["libc", "libm", "libdl", "libpthread", "librt", "libutil", "libgcc_s", "libstdc++"]
    #expect(needed.contains("libc"))
    #expect(needed.filter { !runtimes.contains($0) && !$0.hasPrefix("ld-linux") } == [])

    for module in ["Security", "LocalAuthentication"] {
      #expect(try !consumer.bystanderCanImport(module, in: "release"), "the module aliases do not hide \(module)")
    }
  }

  @Test func noOtherPageShowsAManifest() throws {
    #expect(try CodeBlock.all().filter(\.isManifest).map(\.page) == ["README.md", "docs/linking.md"])
  }

  @Test func theDemosSecondProcessFindsWhatTheFirstSaved() throws {
    let home = try TemporaryFolder()
    func token(printedBy command: String) throws -> Substring {
      let result = try Subprocess.run(
        [Project.executable("TokenDemo"), command], environment: ["KEYFOB_HOME": home.path])
      #expect(result.code == 0)
      return try #require(result.output.firstMatch(of: /token (\S{36})/)).1
    }
    #expect(try token(printedBy: "save") == token(printedBy: "read"))
  }
}
