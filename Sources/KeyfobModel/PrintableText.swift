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
      case "\u{0}"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{61C}", "\u{200E}", "\u{200F}", "\u{2028}"..."\u{202E}",
        "\u{2066}"..."\u{2069}":
        result += "\\u{\(String(scalar.value, radix: 16))}"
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

  /// Equality by UTF-8 bytes. The keychain does not normalise Unicode, and `==` does.
  package func hasSameBytes(as other: String) -> Bool {
    utf8.count == other.utf8.count && utf8.elementsEqual(other.utf8)
  }
}
