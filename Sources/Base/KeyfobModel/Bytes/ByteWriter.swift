/// Builds the encoding that docs/internals/formats/store.md describes. Outgrown buffers are wiped, so it may hold secrets.
package struct ByteWriter: ~Copyable {
  private var storage: SecretBytes.Storage
  package private(set) var count = 0

  package init(capacity: Int = 256) { storage = SecretBytes.Storage.make(capacity: capacity) }

  package consuming func finish() -> SecretBytes { SecretBytes(storage: storage, range: 0..<count) }

  package mutating func write(byte: UInt8) { extend(by: 1)[0] = byte }

  package mutating func write(flag: Bool) { write(byte: flag ? 1 : 0) }

  /// Seven bits to a byte, lowest first; the top bit says that more follow.
  package mutating func write(number: UInt64) {
    var rest = number
    while rest >= 0x80 {
      write(byte: UInt8(truncatingIfNeeded: rest) | 0x80)
      rest >>= 7
    }
    write(byte: UInt8(rest))
  }

  package mutating func write(count: Int) { write(number: UInt64(count)) }

  package mutating func write(uint32 value: UInt32) {
    extend(by: 4).storeBytes(of: value.bigEndian, as: UInt32.self)
  }

  package mutating func write(int64 value: Int64) {
    extend(by: 8).storeBytes(of: value.bigEndian, as: Int64.self)
  }

  package mutating func write(real value: Double) { write(int64: Int64(bitPattern: value.bitPattern)) }

  /// The bytes alone, for a field whose length the reader knows.
  package mutating func write(raw bytes: some ByteSource) {
    bytes.withUnsafeBytes { extend(by: $0.count).copyMemory(from: $0) }
  }

  package mutating func write(bytes: some ByteSource) {
    write(count: bytes.count)
    write(raw: bytes)
  }

  /// Other modules cannot specialize the generic form, and arrays are what they mostly write.
  package mutating func write(bytes: [UInt8]) {
    write(count: bytes.count)
    write(raw: bytes)
  }

  package mutating func write(text: String) {
    write(count: text.utf8.count)
    write(utf8: text)
  }

  /// The text alone, without its length.
  package mutating func write(utf8 text: String) {
    var text = text
    text.withUTF8 { extend(by: $0.count).copyMemory(from: UnsafeRawBufferPointer($0)) }
  }

  /// Appends zeros up to the next multiple of `size`.
  package mutating func pad(toMultipleOf size: Int) {
    extend(by: (size - count % size) % size).initializeMemory(as: UInt8.self, repeating: 0)
  }

  private mutating func extend(by length: Int) -> UnsafeMutableRawBufferPointer {
    if count + length > storage.buffer.count { grow(toHold: count + length) }
    count += length
    return UnsafeMutableRawBufferPointer(rebasing: storage.buffer[count - length..<count])
  }

  // This is rare, and inlining it would slow every write.
  @inline(never)
  private mutating func grow(toHold size: Int) {
    let larger = SecretBytes.Storage.make(capacity: max(size + 128, storage.buffer.count * 2))
    larger.buffer.copyMemory(from: UnsafeRawBufferPointer(rebasing: storage.buffer[..<count]))
    storage = larger
  }
}
