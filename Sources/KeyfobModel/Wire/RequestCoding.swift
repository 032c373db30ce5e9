// Tags and the order of fields are part of the protocol. A change to a request's fields needs a new version.
//
// What every read sends is written field by field, since a call with a parameter pack is not specialized.

extension Request: ByteCodable {
  package init(from reader: inout ByteReader) throws {
    try self.init(reader.read(), authentication: reader.read())
    wantsDiagnosis = try reader.read()
    passcode = try reader.read()
  }

  package func write(to writer: inout ByteWriter) {
    writer.write(operation)
    writer.write(authentication)
    writer.write(wantsDiagnosis)
    writer.write(passcode)
  }
}

extension Operation: ByteCodable {
  package init(from reader: inout ByteReader) throws {
    switch try reader.byte() {
    case 1: self = try .add(reader.read(), reader.read())
    case 2: self = try .copy(reader.read(), limit: reader.read(), includingSecrets: reader.read())
    case 3: self = try .update(reader.read(), reader.read())
    case 4: self = try .put(reader.read(), reader.read())
    case 5: self = try .delete(reader.read())
    case 6: self = try .inventory(reader.read())
    case 7: self = .status
    case 8: self = try .evaluate(reader.read(), prompting: reader.read())
    case 9: self = .invalidateContext
    case 10: self = try .addAll(reader.read(), skippingDuplicates: reader.read())
    case 11:
      self = try .createEnclaveKey(
        EnclaveKeyRequest(
          values: reader.read(), isPermanent: reader.read(), publicKeyValues: reader.read(), unless: reader.read()))
    case 12: self = try .storeKey(reader.read(), reader.read())
    case 13: self = try .useKey(reader.read(), reader.read())
    case 14: self = try .batch(reader.read())
    case 15: self = try .fingerprint(reader.read())
    case 16: self = .pulse
    case 32: self = .lock
    case 33: self = try .unlock(reader.read())
    case 34: self = try .changePasscode(from: reader.read(), to: reader.read(), recoveryCode: reader.read())
    case 35: self = try .recoverPasscode(code: reader.read(), to: reader.read())
    case 36: self = try .moveToEnclave(reader.read())
    case 37: self = .apps
    case 38: self = try .changeGrants(reader.read(), reader.read())
    case 39: self = try .setIdleLock(seconds: reader.read())
    case 40: self = .stop
    case 41: self = try .backUp(password: reader.read())
    case 42: self = try .restore(reader.read())
    case 43: self = try .sync(reader.read())
    case 44: self = .check
    case 64: self = try .secretService(reader.read())
    default: throw MalformedBytes()
    }
  }

  package func write(to writer: inout ByteWriter) {
    switch self {
    case .add(let itemClass, let values): writer.write(tag: 1, itemClass, values)
    case .copy(let query, let limit, let includingSecrets):
      writer.write(byte: 2)
      writer.write(query)
      writer.write(limit)
      writer.write(includingSecrets)
    case .update(let query, let values): writer.write(tag: 3, query, values)
    case .put(let query, let values): writer.write(tag: 4, query, values)
    case .delete(let query): writer.write(tag: 5, query)
    case .inventory(let query): writer.write(tag: 6, query)
    case .status: writer.write(tag: 7)
    case .evaluate(let challenge, let prompting): writer.write(tag: 8, challenge, prompting)
    case .invalidateContext: writer.write(tag: 9)
    case .addAll(let items, let skipsDuplicates): writer.write(tag: 10, items, skipsDuplicates)
    case .createEnclaveKey(let key): writer.write(tag: 11, key.values, key.isPermanent, key.publicKeyValues, key.unless)
    case .storeKey(let reference, let values): writer.write(tag: 12, reference, values)
    case .useKey(let reference, let use): writer.write(tag: 13, reference, use)
    case .batch(let steps): writer.write(tag: 14, steps)
    case .fingerprint(let query): writer.write(tag: 15, query)
    case .pulse: writer.write(tag: 16)
    case .lock: writer.write(tag: 32)
    case .unlock(let passcode): writer.write(tag: 33, passcode)
    case .changePasscode(let old, let new, let recoveryCode): writer.write(tag: 34, old, new, recoveryCode)
    case .recoverPasscode(let code, let new): writer.write(tag: 35, code, new)
    case .moveToEnclave(let kind): writer.write(tag: 36, kind)
    case .apps: writer.write(tag: 37)
    case .changeGrants(let change, let grants): writer.write(tag: 38, change, grants)
    case .setIdleLock(let seconds): writer.write(tag: 39, seconds)
    case .stop: writer.write(tag: 40)
    case .backUp(let password): writer.write(tag: 41, password)
    case .restore(let restore): writer.write(tag: 42, restore)
    case .sync(let command): writer.write(tag: 43, command)
    case .check: writer.write(tag: 44)
    case .secretService(let order): writer.write(tag: 64, order)
    }
  }
}

extension Query: ByteCodable {
  package init(from reader: inout ByteReader) throws {
    try self.init(reader.read(), reader.read())
    (group, protection, isSynchronizable) = try (reader.read(), reader.read(), reader.read())
    (id, revision, discriminator) = try (reader.read(), reader.read(), reader.read())
    (tags, hostOrParentDomain) = try (reader.read(), reader.read())
    if itemClass.hasCertificate { certificateFilter = try reader.read() }
  }

  package func write(to writer: inout ByteWriter) {
    writer.write(itemClass)
    writer.write(attributes)
    writer.write(group)
    writer.write(protection)
    writer.write(isSynchronizable)
    writer.write(id)
    writer.write(revision)
    writer.write(discriminator)
    writer.write(tags)
    writer.write(hostOrParentDomain)
    if itemClass.hasCertificate { writer.write(certificateFilter) }
  }
}

extension ItemValues: ByteCodable {
  package init(from reader: inout ByteReader) throws {
    try self.init(reader.read(), value: reader.read())
    (group, protection, accessFlags) = try (reader.read(), reader.read(), reader.read())
    (isSynchronizable, discriminator, tags) = try (reader.read(), reader.read(), reader.read())
    (extras, secretExtras) = try (reader.read(), reader.read())
  }

  package func write(to writer: inout ByteWriter) {
    writer.write(fields: attributes, value, group, protection, accessFlags)
    writer.write(fields: isSynchronizable, discriminator, tags, extras, secretExtras)
  }
}

extension NewItem: ByteCodable {
  package init(from reader: inout ByteReader) throws { try self.init(reader.read(), reader.read()) }
  package func write(to writer: inout ByteWriter) { writer.write(fields: itemClass, values) }
}

extension AuthenticationOptions: ByteCodable {
  package init(from reader: inout ByteReader) throws {
    self.init()
    (context, interaction, reason) = try (reader.read(), reader.read(), reader.read())
    (reuseDuration, applicationPassword) = try (reader.read(), reader.read())
  }

  package func write(to writer: inout ByteWriter) {
    writer.write(context)
    writer.write(interaction)
    writer.write(reason)
    writer.write(reuseDuration)
    writer.write(applicationPassword)
  }
}

extension Challenge: ByteCodable {
  package init(from reader: inout ByteReader) throws {
    switch try reader.byte() {
    case 1: self = try .anyOf(reader.read())
    case 2: self = try .accessControl(reader.read(), creatingItem: reader.read())
    default: throw MalformedBytes()
    }
  }

  package func write(to writer: inout ByteWriter) {
    switch self {
    case .anyOf(let factors): writer.write(tag: 1, factors)
    case .accessControl(let flags, let isCreating): writer.write(tag: 2, flags, isCreating)
    }
  }
}
