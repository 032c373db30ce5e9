internal import CKeyfobSQLite
import Glibc
import KeyfobModel
import KeyfobSystem

/// A database's pages, read without SQLite and put right where a checksum allows.
///
/// Closing a file drops the locks that its process has on it, so this must not be used while the store is open here.
struct PageFile {
  static let pageSize = Int(KEYFOB_PAGE_SIZE)
  static let usableSize = pageSize - Int(KEYFOB_CHECKSUM_SIZE)
  private static let logHeaderSize = 32
  private static let frameHeaderSize = 24
  private static let frameSize = frameHeaderSize + pageSize

  /// Numbered from 1, at index 0. Nil for one that is beyond repair.
  private(set) var pages: [[UInt8]?] = []

  init(_ contents: SecretBytes) {
    for start in stride(from: 0, to: contents.count, by: Self.pageSize) {
      var page = contents[start..<min(start + Self.pageSize, contents.count)].revealed
      let state = page.count == Self.pageSize ? keyfob_page_verify(&page, UInt32(clamping: pages.count + 1)) : .damaged
      pages.append(state == .damaged ? nil : page)
    }
  }

  /// Holds one page that has been checked already, to read its records.
  init(only page: [UInt8]?, at number: Int) { pages = Array(repeating: nil, count: number - 1) + [page] }

  /// Verifies the pages one at a time, and keeps none.
  static func check(_ file: FileDescriptor) throws -> PageCheck {
    let size = Int(try file.fileStatus().st_size)
    var repairable = 0
    var lost = size.isMultiple(of: pageSize) ? 0 : 1
    for index in 0..<size / pageSize {
      var page = try file.bytes(in: index * pageSize..<(index + 1) * pageSize)
      let state = keyfob_page_verify(&page, UInt32(clamping: index + 1))
      if state == .repaired { repairable += 1 }
      if state == .damaged { lost += 1 }
    }
    return PageCheck(count: (size + pageSize - 1) / pageSize, repairable: repairable, lost: lost)
  }

  var lostCount: Int { pages.count { $0 == nil } }

  subscript(number: Int) -> [UInt8]? { pages.indices.contains(number - 1) ? pages[number - 1] : nil }

  /// Lays the log's committed frames over the pages.
  ///
  /// All but the last transaction go unchecked, since a row that is wrong will not open. That one may be a torn write,
  /// whose pages would hide sound ones, so it counts only if recovery would keep it.
  mutating func replay(_ log: SecretBytes) {
    var transactions = Self.transactions(in: log)
    if let last = transactions.popLast() {
      let kept = last.compactMap { $0.checked(in: log) }
      if kept.count == last.count { transactions.append(kept) }
    }
    for frame in transactions.joined() where (1...pages.count + log.count / Self.frameSize).contains(frame.number) {
      pages += Array(repeating: nil, count: max(frame.number - pages.count, 0))
      pages[frame.number - 1] = frame.page.revealed
    }
  }

  private struct Frame {
    let offset: Int
    let number: Int
    var page: SecretBytes

    func checked(in log: SecretBytes) -> Frame? {
      var frame = self
      var isKept = false
      frame.page = SecretBytes(count: pageSize) { page in
        isKept = log.withUnsafeBytes {
          keyfob_log_keeps_last_frame($0.baseAddress, Int64($0.count), Int64(offset), page.baseAddress)
        }
      }
      return isKept ? frame : nil
    }
  }

  private static func transactions(in log: SecretBytes) -> [[Frame]] {
    var transactions: [[Frame]] = []
    var uncommitted: [Frame] = []
    for offset in stride(from: logHeaderSize, through: log.count - frameSize, by: frameSize) {
      let frame = log[offset..<offset + frameSize]
      // A frame with other salts is left over from before the log was last restarted.
      guard frame[8..<16] == log[16..<24] else { continue }
      let header = frame[0..<8].revealed
      uncommitted.append(
        Frame(offset: offset, number: header.number(at: 0, length: 4), page: frame[frameHeaderSize..<frameSize]))
      guard header.number(at: 4, length: 4) != 0 else { continue }
      transactions.append(uncommitted)
      uncommitted = []
    }
    return transactions
  }
}

extension [UInt8] {
  /// Big-endian. Whatever lies beyond the end is left out.
  func number(at offset: Int, length: Int) -> Int { dropFirst(offset).prefix(length).reduce(0) { $0 << 8 | Int($1) } }
}
