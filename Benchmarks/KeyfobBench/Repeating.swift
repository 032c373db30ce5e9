import Foundation

/// Measures only the named rows at 15,000 items, for a profiler. The keychain stays in `folder` for the next run.
func measure(rows names: [String], in folder: String) throws -> Never {
  let count = 15_000
  if !FileManager.default.fileExists(atPath: "\(folder)/\(count)") {
    try Workload.fill([count], in: folder + "/staging", copyingTo: folder)
  }
  for suffix in ["", "-wal", "-shm"] { unlink("\(folder)/limit-\(count).db\(suffix)") }
  do {
    let workload = Workload(count: count, in: folder)
    for name in names {
      if name == "two threads" {
        print(name + String(format: ": %.2f times as many reads as one", scalingOfTwoReaders(among: count)))
        continue
      }
      guard let operation = Operation.all.first(where: { $0.name == name }) else { fail("there is no row \(name)") }
      let timing = Timing(of: operation, on: workload)
      print(name + String(format: ": %.1f µs, %.2f times the limit", timing.keyfob, timing.ratio))
    }
  }
  exit(0)
}
