import Foundation
import Testing

extension Trait where Self == ConditionTrait {
  /// Skips a test that this machine cannot run, with the reason. In CI it runs anyway, and so fails.
  package static func needs(_ what: String, _ isAvailable: @escaping @Sendable () -> Bool) -> Self {
    .enabled("it needs \(what)") { ProcessInfo.processInfo.environment["CI"] == "true" || isAvailable() }
  }

  package static func needs(programs: String...) -> Self {
    needs(programs.joined(separator: ", ")) {
      programs.allSatisfy { (try? Subprocess.run(["sh", "-c", "command -v \"$0\"", $0]))?.code == 0 }
    }
  }

  package static var needsRoot: Self { needs("root") { geteuid() == 0 } }
}
