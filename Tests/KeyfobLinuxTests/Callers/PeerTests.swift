import Foundation
import KeyfobClient
import KeyfobEngine
import KeyfobModel
import TestSupport
import Testing

@testable import KeyfobLinux

@Suite(.needs(programs: "cc"))
struct PeerTests {
  private let bench: CallerBench

  init() throws { bench = try CallerBench() }

  @Test func anUnsignedProgramIsItsPathEvenAfterARebuild() throws {
    let path = try bench.build("bin/mail")
    let call = try bench.call([path])
    let peer = try bench.peer(of: call)
    #expect(peer.process == call.child.id)
    #expect(try peer.program().identity == .executable(path: path) && peer.program().signedClaim == nil)

    try bench.build("bin/mail", signedAs: "T.mail")
    #expect(try peer.program().identity == .executable(path: path))
    try FileManager.default.removeItem(atPath: bench.folder["bin"])
    #expect(try bench.program(of: call).identity == .executable(path: path))
  }

  @Test func aSignedProgramIsItsKeyAndTheCacheIsBounded() throws {
    bench.cache = SignatureCache(capacity: 2)
    for name in ["one", "two", "three"] {
      let program = try bench.program(of: bench.call([bench.build(name, signedAs: name)]))
      #expect(program.identity == .signingKey(bench.key.publicKey) && program.signedClaim?.appID == name)
    }
    #expect(bench.cache.count == 2)
  }

  @Test func aChangeInPlaceIsNoticedThoughTheTimeIsPutBack() throws {
    let path = try bench.build("mail", signedAs: "T.mail")
    #expect(try bench.program(of: bench.call([path])).signedClaim != nil)
    let edit = #"touch -r "$0" "$0.time"; printf '\1' | dd of="$0" bs=1 seek=15 conv=notrunc; touch -r "$0.time" "$0""#
    try Subprocess.run(["sh", "-c", edit, path])
    expectUnidentified(saying: "changed after it was signed") { try bench.program(of: bench.call([path])) }
  }

  @Test func anExecIsNoticed() throws {
    let call = try bench.call([bench.build("mail", signedAs: "T.mail")])
    let peer = try bench.peer(of: call)
    #expect(try peer.program().signedClaim != nil)
    try call.order("x")
    expectUnidentified(saying: "another program", peer.program)
    #expect(call.child.isRunning)
  }

  @Test func aDeadCallerIsRefused() throws {
    let call = try bench.call([bench.build("mail")])
    let peer = try bench.peer(of: call)
    _ = try peer.program()
    call.child.send(SIGKILL)
    try call.child.wait()
    expectUnidentified(saying: "exited", peer.program)
    expectUnidentified(saying: "exited") { try bench.program(of: call) }
  }

  @Test(.needsRoot, .needs(programs: "setpriv")) func anotherUserIsRefused() throws {
    let path = try bench.build("mail")
    chmod(bench.folder.path, 0o711)
    chmod(bench.folder["socket"], 0o777)
    let call = try bench.call(["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", path])
    expectUnidentified(saying: "another user") { try bench.program(of: call) }
  }

  @Test func aNonDumpableCallerIsRefused() async {
    await #expect(processExitsWith: .success) {
      // Root may inspect anything.
      if geteuid() == 0 { try #require(setgid(65534) == 0 && setuid(65534) == 0) }
      let bench = try CallerBench()
      let call = try bench.call([bench.build("mail")])
      let peer = try bench.peer(of: call)
      _ = try peer.program()
      try call.order("h")
      expectUnidentified(saying: "non-dumpable", peer.program)
      expectUnidentified(saying: "non-dumpable") { try bench.program(of: call) }
    }
  }
}
