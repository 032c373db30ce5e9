import KeyfobClient
import KeyfobEngine
import Testing

/// A way for a call to reach its keychain. The rules are the same on all of them.
enum Route: CaseIterable {
  case inProcess

  @TaskLocal static var current: Route?

  func host(for folder: KeychainFolder) throws -> any KeychainHost {
    switch self {
    case .inProcess: FolderHost(folder)
    }
  }
}

/// Runs each test of a suite once for each route, on a new instance of the suite.
struct EveryRoute: SuiteTrait, TestTrait, TestScoping {
  var isRecursive: Bool { true }

  func provideScope(for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void)
    async throws
  {
    for route in Route.allCases {
      try await Route.$current.withValue(route) { try await function() }
    }
  }
}

extension Trait where Self == EveryRoute {
  static var everyRoute: Self { EveryRoute() }
}
