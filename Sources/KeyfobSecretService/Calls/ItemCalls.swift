import KeyfobLinux
import KeyfobModel
import Synchronization

extension Interface {
  static let item: Interface = Interface(
    name: "org.freedesktop.Secret.Item",
    methods: [
      Method("GetSecret", ["o"], returning: [TransferSession.secretType]) { call in
        let session = try call.client.session(at: call.text(0))
        guard let secret = try call.unlockedItem(includingSecret: true).secret else { throw Failure.unexpectedReply }
        call.reply(try session.encode(secret))
      },
      Method("SetSecret", [TransferSession.secretType]) { call in
        try call.changeItem(secret: call.secret(0))
        call.reply()
      },
      Method("Delete", returning: ["o"]) { call in
        let item = try call.unlockedItem()
        try call.store.delete(item)
        call.service.announceItems(of: item.collection, in: call.store)
        call.signal("ItemDeleted", about: item)
        call.reply(.objectPath(ObjectPath.nothing))
      },
    ],
    properties: [
      Property("Locked", "b"),
      Property("Attributes", "a{ss}") { call, value in try call.changeItem { $0.attributes = try value.attributes() } },
      Property("Label", "s") { call, value in try call.changeItem { $0.label = value.text ?? "" } },
      Property("Created", "t"), Property("Modified", "t"),
    ],
    open: { call in
      let values = call.properties(of: try call.item())
      return { property in
        guard let value = values.first(where: { $0.0 == property })?.1 else { throw BusRefusal.noSuchProperty }
        return value
      }
    })
}

extension Call {
  /// Before the first unlock all but `Locked` are empty, since they are sealed too.
  func properties(of item: SecretItem) -> [(String, BusValue)] {
    [
      ("Locked", .bool(isLocked(item))), ("Attributes", .attributes(item.naming.attributes)),
      ("Label", .string(item.naming.label)), ("Created", .date(item.created)), ("Modified", .date(item.modified)),
    ]
  }

  fileprivate func changeItem(secret: Secret? = nil, rename: (inout Naming) throws -> Void = { _ in }) throws {
    let changed = try service.engines.writing.withLock { _ in
      let old = try unlockedItem()
      var naming = old.naming
      try rename(&naming)
      try store.change(old, naming: naming == old.naming ? nil : naming, secret: secret)
      return try item()
    }
    service.announce(properties(of: changed), of: changed.path, .item, in: store.group)
    signal("ItemChanged", about: changed)
  }
}
