import Foundation

/// The results, as the Markdown that docs/performance.md holds.
struct Report {
  struct Target {
    let name: String
    let ratio: Double
    let most: Double
    var unit = "times"

    var isMet: Bool { ratio <= most }
  }

  let timings: [Timing]
  /// For each of 15,000 logins.
  let importing: Double?
  let roundTrip: Double
  let virtualDevice: Double
  let disk: String

  /// The targets whose item counts were measured.
  var targets: [Target] {
    func read(at count: Int) -> Timing? { timings.first { $0.name == Operation.read.name && $0.count == count } }
    let device = Target(name: "A virtual device", ratio: virtualDevice / 1000, most: 5, unit: "ms")
    guard let medium = read(at: 15_000) else { return [device] }
    let growth = read(at: 150_000).map {
      Target(name: "Read at 150,000 items against 15,000", ratio: $0.keyfob / medium.keyfob, most: 2)
    }
    let daemon = timings.first { $0.name == Operation.daemonReadName }.map {
      Target(name: "Read through the daemon against its limit", ratio: $0.ratio, most: 5)
    }
    let limit = Target(name: "Read at 15,000 items against the limit", ratio: medium.ratio, most: 5)
    let typed = timings.first { $0.name == Operation.typedRead.name && $0.count == 15_000 }.map {
      Target(name: "Typed read at 15,000 items against the limit", ratio: $0.ratio, most: 2.5)
    }
    let imported = importing.map {
      Target(name: "Import of a login against a read", ratio: $0 / medium.keyfob, most: 5)
    }
    return [limit, typed, daemon, growth, imported, device].compactMap(\.self)
  }

  var text: String {
    let names = Operation.all.map(\.name) + [Operation.daemonReadName]
    let rows = names.flatMap { name in timings.filter { $0.name == name } }.map {
      [$0.name, $0.count.formatted(.number.locale(Locale(identifier: "en_US")))]
        + [$0.keyfob, $0.limit, $0.ratio].map(Self.decimal)
    }
    let table = Self.table(
      [["Operation", "Items", "Keyfob, µs", "Limit, µs", "Ratio"]] + rows
        + (importing.map { [["import, per login", "15,000", Self.decimal($0), "", ""]] } ?? [])
        + [
          ["Unix socket round trip", "", "", Self.decimal(roundTrip), ""],
          ["virtual device", "", Self.decimal(virtualDevice), "", ""],
        ])
    let verdicts = targets.map {
      "\($0.name): \(Self.decimal($0.ratio)) \($0.unit), target \($0.most.formatted()) at most: \($0.isMet ? "met" : "MISSED")"
    }
    return (["Medians on \(hardware)", ""] + table + [""] + verdicts).joined(separator: "\n")
  }

  private var hardware: String {
    func lines(of path: String) -> [Substring] {
      ((try? String(contentsOfFile: path, encoding: .utf8)) ?? "").split(separator: "\n")
    }
    let processor = lines(of: "/proc/cpuinfo").first { $0.hasPrefix("model name") }?.split(separator: ": ").last
    let folder = URL(filePath: disk).resolvingSymlinksInPath().path + "/"
    let mounts: [[Substring]] = lines(of: "/proc/mounts").map { $0.split(separator: " ") }.filter { $0.count > 2 }
    let mount = mounts.last { (fields: [Substring]) in fields[1] == "/" || folder.hasPrefix("\(fields[1])/") }
    let machine = ProcessInfo.processInfo
    return "\(processor ?? "an unnamed processor"), \(machine.activeProcessorCount) cores, "
      + "\(machine.physicalMemory >> 30) GiB, \(mount?[2] ?? "an unknown file system"), "
      + machine.operatingSystemVersionString
  }

  private static func decimal(_ value: Double) -> String { String(format: "%.1f", value) }

  /// The first column is set to the left and the others to the right.
  private static func table(_ rows: [[String]]) -> [String] {
    let widths = rows[0].indices.map { column in rows.reduce(0) { max($0, $1[column].count) } }
    let rule = widths.enumerated().map { String(repeating: "-", count: $1 - 1) + ($0 == 0 ? "-" : ":") }
    return ([rows[0], rule] + rows.dropFirst()).map { row in
      let cells = row.enumerated().map { column, cell in
        let padding = String(repeating: " ", count: widths[column] - cell.count)
        return column == 0 ? cell + padding : padding + cell
      }
      return "| \(cells.joined(separator: " | ")) |"
    }
  }
}
