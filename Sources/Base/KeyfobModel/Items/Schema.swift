/// The attributes that one class of item has.
package final class Schema: Sendable {
  package struct Field: Sendable {
    package let attribute: Attribute
    package let kind: AttributeKind
    /// How explanations refer to it.
    package let name: String

    init(_ attribute: Attribute, _ kind: AttributeKind, _ name: String) {
      self.attribute = attribute
      self.kind = kind
      self.name = name
    }
  }

  /// `scope` is a password's service or server, and `member` its account. Most lookups give both, so each has a column.
  package let scope: Field
  package let member: Field
  /// The class's own part of the primary key. An add fills in whichever of these is missing.
  package let ownKey: [Field]
  /// With the access group, the synchronizable flag and the discriminator, these identify an item.
  package let primaryKey: [Field]
  private let fields: [Field]

  private init(scope: Field, member: Field, restOfKey: [Field] = [], others: [Field]) {
    self.scope = scope
    self.member = member
    ownKey = [scope, member] + restOfKey
    primaryKey = ownKey + [Field(.syncViewHint, .text, "sync view hint"), Field(.tokenID, .text, "token id")]
    fields = primaryKey + others + Self.commonFields
  }

  package subscript(attribute: Attribute) -> Field? {
    fields.indices.first { fields[$0].attribute == attribute }.map { fields[$0] }
  }

  /// An attribute's field, unless it is the scope or the member. Those are searched by columns of their own.
  package func termField(for attribute: Attribute) -> Field? {
    attribute == scope.attribute || attribute == member.attribute ? nil : self[attribute]
  }

  package func kind(of attribute: Attribute) -> AttributeKind? {
    fields.indices.first { fields[$0].attribute == attribute }.map { fields[$0].kind }
  }

  /// The fields above, and the five attributes that describe the row.
  package var fieldCount: Int { fields.count + 5 }

  private static let commonFields: [Field] = [
    Field(.label, .blob, "label"), Field(.alias, .blob, "alias"),
    Field(.creationDate, .date, "creation date"), Field(.modificationDate, .date, "modification date"),
    Field(.tombstone, .number, "tombstone flag"), Field(.user, .data, "user"),
  ]

  private static let passwordFields: [Field] = [
    Field(.itemDescription, .blob, "description"), Field(.comment, .blob, "comment"),
    Field(.protected, .blob, "protected attribute"), Field(.creator, .number, "creator"),
    Field(.type, .number, "type"), Field(.scriptCode, .number, "script code"),
    Field(.isInvisible, .number, "invisible flag"), Field(.isNegative, .number, "negative flag"),
    Field(.hasCustomIcon, .number, "custom icon flag"),
  ]

  static let genericPassword = Schema(
    scope: Field(.service, .blob, "service"), member: Field(.account, .blob, "account"),
    others: passwordFields + [Field(.generic, .blob, "generic attribute")])

  static let internetPassword = Schema(
    scope: Field(.server, .blob, "server"), member: Field(.account, .blob, "account"),
    restOfKey: [
      Field(.securityDomain, .blob, "security domain"), Field(.authenticationType, .blob, "authentication type"),
      Field(.path, .blob, "path"), Field(.networkProtocol, .number, "protocol"), Field(.port, .number, "port"),
    ],
    others: passwordFields)

  static let certificate = Schema(
    scope: Field(.issuer, .data, "issuer"), member: Field(.serialNumber, .data, "serial number"),
    restOfKey: [Field(.certificateType, .number, "certificate type")],
    others: [
      Field(.certificateEncoding, .number, "encoding"), Field(.subject, .data, "subject"),
      Field(.subjectKeyID, .data, "subject key id"), Field(.publicKeyHash, .data, "public key hash"),
    ])

  static let key = Schema(
    scope: Field(.applicationLabel, .data, "application label"),
    member: Field(.applicationTag, .blob, "application tag"),
    restOfKey: [
      Field(.keyClass, .number, "key class"), Field(.creator, .number, "creator"), Field(.type, .number, "key type"),
      Field(.keySize, .number, "size"), Field(.effectiveKeySize, .number, "effective size"),
      Field(.startDate, .date, "start date"), Field(.endDate, .date, "end date"),
    ],
    others: keyFlags.map { Field($0, .number, "\($0.code) flag") })

  private static let keyFlags: [Attribute] = [
    .isPermanent, .isPrivate, .isModifiable, .isSensitive, .wasAlwaysSensitive, .isExtractable, .wasNeverExtractable,
    .canEncrypt, .canDecrypt, .canDerive, .canSign, .canVerify, .canSignRecover, .canVerifyRecover, .canWrap,
    .canUnwrap,
  ]

  static let identity = Schema(
    scope: certificate.scope, member: certificate.member,
    others: (certificate.fields.dropFirst(2) + key.fields).filter {
      certificate[$0.attribute] == nil || key[$0.attribute] == nil
    })
}
