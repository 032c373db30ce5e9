import XCTest

@testable import Wrapper

final class WrapperTests: XCTestCase {
  func testTheWrapperReachesAKeychain() {
    XCTAssertEqual(add(account: "a"), errSecSuccess)
    XCTAssertEqual(add(account: "a"), errSecDuplicateItem)
  }
}
