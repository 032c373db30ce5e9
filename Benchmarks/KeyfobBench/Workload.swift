import CPhysicalLimit
import Foundation

/// A keychain on disk, which keychain calls now reach, and the limit's database with as many items.
final class Workload {
  let count: Int
  let limit: OpaquePointer
  private var lastItem: Int

  init(count: Int, in disk: String) {
    self.count = count
    lastItem = count
    limit = limit_store_create("\(disk)/limit-\(count).db", count)
    Self.select("\(disk)/\(count)")
    // The kernel's writing back of earlier files would be timed along with the commits.
    sync()
  }

  deinit { limit_store_close(limit) }

  func randomItem() -> Int { Int.random(in: 0..<count) }

  /// The number of an item that has never been stored.
  func newItem() -> Int {
    lastItem += 1
    return lastItem
  }

  /// Grows one keychain in `staging` by ordinary calls, and copies it to `disk` at each of the ascending `counts`.
  static func fill(_ counts: [Int], in staging: String, copyingTo disk: String) throws {
    for (filled, count) in zip([0] + counts, counts) {
      say("Filling a keychain with \(count) items...")
      select("\(staging)/growing")
      for number in filled..<count { Password(number).add() }
      // A call to another keychain closes this one, which empties its log.
      select("\(staging)/empty")
      Password.list(expecting: 0)
      try FileManager.default.copyItem(atPath: "\(staging)/growing", toPath: "\(disk)/\(count)")
    }
  }

  private static func select(_ home: String) { setenv("KEYFOB_HOME", home, 1) }
}
