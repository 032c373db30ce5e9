import Glibc
import KeyfobEngine
import KeyfobModel

/// Keys and certificates, which the command line knows by their label or their id.
extension Keychain {
  func item(of itemClass: ItemClass, named name: String, includingSecret: Bool = false) throws -> Item {
    let all = try list(Query(itemClass))
    let matches = all.items.filter { $0.label.hasSameBytes(as: name) || $0.shortID == name }
    let command = itemClass == .key ? "key" : "cert"
    guard let item = matches.first else {
      if let damage = all.damage { throw damage }
      throw CommandFailure(.notFound, "there is no \(itemClass.name) \(name.quoted); see `keyfob \(command) list`")
    }
    guard matches.count == 1 else {
      let ids = matches.map(\.shortID).joined(separator: ", ")
      throw CommandFailure(.usage, "several have the name \(name.quoted); give the id of one instead: \(ids)")
    }
    guard includingSecret else { return item }
    return try perform(.copy(item.query, limit: 1, includingSecrets: true)).matches().items.first ?? item
  }
}

extension Item {
  var label: String { self[.label]?.displayText ?? "" }

  /// Enough of the UUID to tell one person's items apart.
  var shortID: String { Array(id.bytes.prefix(6)).hexadecimal }

  /// Matches this item alone.
  var query: Query {
    var query = Query(itemClass)
    (query.id, query.group) = (id, group)
    return query
  }
}

/// A file that an argument names. `-` is standard input.
struct InputFile {
  let path: String

  func open() throws -> FileDescriptor {
    try reading {
      try path == "-" ? .duplicating(STDIN_FILENO, as: path) : FileDescriptor(opening: path, flags: O_RDONLY)
    }
  }

  func contents(limit: Int) throws -> SecretBytes {
    guard let contents = try reading({ try open().readAll(limit: limit) }) else {
      throw CommandFailure(.failure, "\(path.quoted) is over \(limit >> 20) MiB; check that it is the right file")
    }
    return contents
  }

  func reading<Result>(_ body: () throws -> Result) throws -> Result {
    do {
      return try body()
    } catch let error as SystemError {
      throw CommandFailure(.failure, "\(path.quoted) cannot be read (\(error.reason)); check the path")
    }
  }
}
