extension String {
  /// This text with everything that could steer a terminal, break a line or reorder its neighbours written as an escape.
  package var printable: String {
    var result = ""
    for scalar in unicodeScalars {
      switch scalar {
      case "\\": result += "\\\\"
      case "\n": result += "\\n"
      case "\r": result += "\\r"
      case "\t": result += "\\t"
      case _ where scalar.steersTerminals: result += "\\u{\(String(scalar.value, radix: 16))}"
      default: result.unicodeScalars.append(scalar)
      }
    }
    return result
  }

  /// This text as it appears inside a message: printable, in quotes, and cut if it is very long.
  package var quoted: String {
    let head = String(String.UnicodeScalarView(unicodeScalars.prefix(300)))
    return "\"\(head.printable)\(head.utf8.count < utf8.count ? "…" : "")\""
  }

  /// This JSON with the rest of what can steer a terminal escaped. An encoder escapes only the ASCII controls.
  package var withPrintableJSON: String {
    var text = ""
    for scalar in unicodeScalars {
      if scalar.value >= 0x7F, scalar.steersTerminals {
        text += "\\u" + String(0x10000 + scalar.value, radix: 16).dropFirst()
      } else {
        text.unicodeScalars.append(scalar)
      }
    }
    return text
  }

  /// Equality by UTF-8 bytes. The keychain does not normalise Unicode, and `==` does.
  package func hasSameBytes(as other: String) -> Bool {
    utf8.count == other.utf8.count && hasSameBytes(asEquallyLong: other)
  }

  // This part copies both strings. Keeping it apart lets the comparison of lengths be inlined.
  @inline(never)
  private func hasSameBytes(asEquallyLong other: String) -> Bool {
    var first = self
    var second = other
    return first.withUTF8 { first in
      second.withUTF8 { UnsafeRawBufferPointer(first).hasSameBytes(as: UnsafeRawBufferPointer($0)) }
    }
  }
}

extension Unicode.Scalar {
  /// Control characters, line separators and the marks that change the direction of text.
  package var steersTerminals: Bool {
    switch value {
    case 0...0x1F, 0x7F...0x9F, 0x61C, 0x200E, 0x200F, 0x2028...0x202E, 0x2066...0x2069: true
    default: false
    }
  }
}

/// A number and its noun.
package func counted(_ count: Int, _ noun: String) -> String { "\(count) \(noun)\(count == 1 ? "" : "s")" }

extension String {
  /// With spaces before each line.
  package func indented(by width: Int) -> String {
    let margin = [UInt8](repeating: UInt8(ascii: " "), count: width)
    let lines = utf8.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
    return String(decoding: margin + lines.joined(separator: [UInt8(ascii: "\n")] + margin), as: UTF8.self)
  }
}

extension Substring {
  package var trimmed: Substring {
    let rest = drop(while: \.isWhitespace)
    return rest[..<(rest.lastIndex { !$0.isWhitespace }.map(rest.index(after:)) ?? rest.startIndex)]
  }
}

extension [String] {
  /// Such as "a, b and 3 more".
  package func listed(atMost limit: Int) -> String {
    prefix(limit).joined(separator: ", ") + (count > limit ? " and \(count - limit) more" : "")
  }
}
