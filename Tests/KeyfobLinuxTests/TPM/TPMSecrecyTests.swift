import Foundation
import KeyfobCrypto
import KeyfobModel
import TestSupport
import Testing

@testable import KeyfobLinux

/// Each test has a process to itself, since it changes the environment, or reads all of the output or the memory.
@Suite(.needsSoftwareTPM) struct TPMSecrecyTests {
  @Test func noSecretCrossesTheBusInTheClear() async {
    await #expect(processExitsWith: .success) {
      let folder = try TemporaryFolder()
      setenv("TCTI_PCAP_FILE", folder["capture"], 1)
      let sealed = try SealedDevice(tctiPrefix: "pcap:")
      try sealed.expectBothSecrets()
      let key = try sealed.enclave.createKey(deviceHandle: sealed.device.handle)
      let shared = try sealed.enclave.sharedSecret(
        withX963PublicKey: key.x963PublicKey, blob: key.blob, deviceHandle: sealed.device.handle)

      let capture = try folder.read("capture")
      // The first and the last conversation are both in the capture.
      let handles = try [TPMHandle(.deviceSecret, decoding: sealed.device.handle), TPMHandle(.key, decoding: key.blob)]
      for handle in handles { #expect(capture.range(of: Data(handle.object.publicArea)) != nil) }
      let authorizations = [SecretBytes(sealed.authorization), handles[1].authorization]
      for secret in [sealed.device.secret, sealed.passcode.secret, shared] + authorizations {
        #expect(capture.range(of: Data(secret.revealed)) == nil)
      }
    }
  }

  @Test func failuresLogNothing() async {
    let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
      try TPMEnclave.silenceLibraryLog()
      let secret = try SealedDevice().passcodeSecret(guessing: .random())
      #expect(secret == nil)
    }
    #expect(result?.standardErrorContent == [])
  }

  @Test func noCopyOfASecretStaysInMemory() async {
    await #expect(processExitsWith: .success) {
      var sealed: SealedDevice? = try SealedDevice()
      try sealed?.expectBothSecrets()
      let masked = try #require(
        sealed.map { [Self.mask($0.device.secret), Self.mask($0.passcode.secret), Self.mask($0.authorization)] })
      #expect(try Self.copies(of: masked).allSatisfy { $0 > 0 })
      sealed = nil
      #expect(try Self.copies(of: masked) == [0, 0, 0])
    }
  }

  /// The second half, inverted: `free` reuses the start of a block, and the search must not find its own pattern.
  private static func mask(_ secret: some ByteSource) -> [UInt8] { secret.withUnsafeBytes { $0.suffix(16).map(~) } }

  private static func copies(of masked: [[UInt8]]) throws -> [Int] {
    let maps = try String(contentsOfFile: "/proc/self/maps", encoding: .utf8)
    let memory = open("/proc/self/mem", O_RDONLY)
    defer { close(memory) }
    var counts = masked.map { _ in 0 }
    for line in maps.split(separator: "\n") where line.contains(" rw-p ") {
      let bounds = line.prefix { $0 != " " }.split(separator: "-").compactMap { Int($0, radix: 16) }
      let size = bounds[1] - bounds[0]
      let copy = try #require(mmap(nil, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
      defer { munmap(copy, size) }
      let end = copy + max(0, pread(memory, copy, size, bounds[0]) - 15)
      for (index, pattern) in masked.enumerated() {
        var next = copy
        while let hit = memchr(next, Int32(~pattern[0]), end - next) {
          if zip(UnsafeRawBufferPointer(start: hit, count: 16), pattern).allSatisfy({ $0 == ~$1 }) {
            counts[index] += 1
          }
          next = hit + 1
        }
      }
    }
    return counts
  }
}
