import TestSupport
import Testing

/// The short form of scripts/fuzz. A finding is a crash.
struct MutationTests {
  @Test(arguments: Parser.Kind.allCases)
  func everySeedParsesAndNoMutationOfOneCrashes(kind: Parser.Kind) throws {
    let parser = try Parser(kind)
    var (random, refusals) = (SeededGenerator(seed: 1), 0)
    for seed in parser.seeds {
      try parser.parse(seed)
      for _ in 0..<30 {
        var bytes = seed
        let offset = Int.random(in: 1..<bytes.count, using: &random)
        if Bool.random(using: &random) {
          bytes[offset] = .random(in: 0...255, using: &random)
        } else {
          bytes.removeLast(offset)
        }
        if (try? parser.parse(bytes)) == nil { refusals += 1 }
      }
    }
    #expect(refusals > 0)
  }
}
