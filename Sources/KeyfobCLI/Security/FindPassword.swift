import KeyfobInterchange
import KeyfobModel

extension PasswordClass {
  var find: SecurityCommand {
    SecurityCommand(name: "find-\(noun)", flags: letters + "gw", synopsis: "\(synopsis) [-g] [-w]") { call in
      let query = query(for: try attributes(in: call.flags))
      let keychain = try call.keychain()
      guard var item = try keychain.firstMatch(of: query, includingSecret: call.flags.has("g") || call.flags.has("w"))
      else { throw SecurityFailure.notFound }
      let password = try KeychainDump.data(of: item)
      if call.flags.has("w") {
        let isText = password.allSatisfy { (0x20...0x7E).contains($0) }
        return try Console.print(isText ? String(decoding: password, as: UTF8.self) : password.hexadecimal)
      }
      item.secret = nil
      try keychain.printRecord(of: item)
      if call.flags.has("g") { Console.tell("password: " + DumpValue.text(for: password)) }
    }
  }

  var delete: SecurityCommand {
    SecurityCommand(name: "delete-\(noun)", flags: letters + "g", synopsis: synopsis) { call in
      let attributes = try attributes(in: call.flags)
      guard !attributes.isEmpty else { throw SecurityFailure.usage("say which item to delete, such as with -s") }
      let keychain = try call.keychain()
      guard let item = try keychain.firstMatch(of: query(for: attributes)) else { throw SecurityFailure.notFound }
      do {
        try keychain.perform(.delete(item.query))
      } catch let failure as Failure where failure.status == .itemNotFound {
        throw SecurityFailure.notFound
      }
      try keychain.printRecord(of: item)
      Console.tell("password has been deleted.")
    }
  }
}

extension SecurityCommand {
  static let dump = SecurityCommand(name: "dump-keychain", flags: "d", synopsis: "[-d]") { call in
    let keychain = try call.keychain()
    // Both are read before anything is printed, so that a locked keychain never gives half a dump.
    let classes = try [ItemClass.genericPassword, .internetPassword].map {
      try keychain.list(Query($0), includingSecrets: call.flags.has("d"))
    }
    for item in classes.flatMap(\.items) { try keychain.printRecord(of: item) }
    if let damage = classes.compactMap(\.damage).first { throw damage }
  }
}

extension Keychain {
  /// Nil only if there is truly none: a match that is locked or damaged throws.
  func firstMatch(of query: Query, includingSecret: Bool = false) throws -> Item? {
    do {
      return try perform(.copy(query, limit: 1, includingSecrets: includingSecret)).matches().items.first
    } catch let failure as Failure where failure.status == .itemNotFound {
      return nil
    }
  }

  fileprivate func printRecord(of item: Item) throws {
    try Console.write(Array(KeychainDump.record(of: item, inKeychain: folder.path).utf8))
  }
}
