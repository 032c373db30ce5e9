internal import CKeyfobTPM
import Glibc
import KeyfobModel

/// One conversation with a TPM: its primary key, and an encrypted session salted to that key.
final class TPMConnection {
  private var transport: OpaquePointer?
  private(set) var context: OpaquePointer?
  private(set) var primary = ESYS_TR_NONE
  private(set) var primaryName: [UInt8] = []
  private(set) var session = ESYS_TR_NONE
  /// Everything that takes up one of the TPM's few slots.
  private var loaded: [ESYS_TR] = []

  private init() {}

  /// Runs `body`, and leaves nothing loaded. With `pinnedName`, a TPM with another primary key is told nothing.
  static func with<Value>(
    _ address: TPMAddress, pinnedName: [UInt8]?, _ body: (TPMConnection) throws -> Value
  ) throws -> Value {
    try address.check()
    let connection = TPMConnection()
    defer { connection.close() }
    do {
      try connection.open(address)
      try connection.createPrimary(at: address)
      if let pinnedName, pinnedName != connection.primaryName { throw Failure.otherTPM }
      try connection.startSession()
      return try body(connection)
    } catch let error as TPMError {
      throw error.failure(at: address)
    } catch is MalformedBytes {
      throw Failure.damagedTPMHandle
    }
  }

  /// Runs a command that loads something, which is flushed when the connection closes.
  func loading(_ command: (inout ESYS_TR) -> TSS2_RC) throws -> ESYS_TR {
    var handle = ESYS_TR_NONE
    try TPMError.check(command(&handle))
    loaded.append(handle)
    return handle
  }

  /// Runs a command whose result tpm2-tss allocates, and wipes and frees the original.
  func fetching<Value>(_ command: (inout UnsafeMutablePointer<Value>?) throws -> TSS2_RC) throws -> Value {
    var result: UnsafeMutablePointer<Value>?
    try TPMError.check(command(&result))
    return try take(result)
  }

  func take<Value>(_ result: UnsafeMutablePointer<Value>?) throws -> Value {
    guard let result else { throw Failure(.internalError, "tpm2-tss returned no result; please report it") }
    defer {
      explicit_bzero(result, MemoryLayout<Value>.size)
      Esys_Free(result)
    }
    return result.pointee
  }

  private func open(_ address: TPMAddress) throws {
    try TPMError.check(Tss2_TctiLdr_Initialize(address.tcti, &transport))
    try TPMError.check(Esys_Initialize(&context, transport, nil))
  }

  private func createPrimary(at address: TPMAddress) throws {
    var (sensitive, template, registers) = (TPM2B_SENSITIVE_CREATE(), TPM2B_PUBLIC.primaryKey, TPML_PCR_SELECTION())
    do {
      primary = try loading {
        Esys_CreatePrimary(
          context, ESYS_TR_RH_OWNER, ESYS_TR_PASSWORD, ESYS_TR_NONE, ESYS_TR_NONE, &sensitive, &template, nil,
          &registers, &$0, nil, nil, nil, nil)
      }
    } catch let error as TPMError where error.isWrongAuthorization {
      throw Failure.ownerPassword(at: address)
    } catch let error as TPMError where error.reason == keyfob_rc_hierarchy {
      throw Failure.ownerHierarchyDisabled(at: address)
    }
    // ESAPI has checked that this name is the hash of the public key to which it will encrypt the salt.
    primaryName = try fetching { Esys_TR_GetName(context, primary, &$0) }.contents.revealed
  }

  private func startSession() throws {
    var cipher = TPMT_SYM_DEF(algorithm: TPM2_ALG_AES, keyBits: .init(aes: 128), mode: .init(aes: TPM2_ALG_CFB))
    session = try loading {
      Esys_StartAuthSession(
        context, primary, ESYS_TR_NONE, ESYS_TR_NONE, ESYS_TR_NONE, ESYS_TR_NONE, nil, TPM2_SE_HMAC, &cipher,
        TPM2_ALG_SHA256, &$0)
    }
    // ESAPI drops a direction for each command that has nothing to encrypt in it.
    let attributes = TPMA_SESSION_CONTINUESESSION | TPMA_SESSION_DECRYPT | TPMA_SESSION_ENCRYPT
    try TPMError.check(Esys_TRSess_SetAttributes(context, session, attributes, .max))
  }

  private func close() {
    // This fails only on a broken connection, and the kernel flushes what a closed /dev/tpmrm0 had loaded.
    for handle in loaded.reversed() { Esys_FlushContext(context, handle) }
    if context != nil { Esys_Finalize(&context) }
    if transport != nil { Tss2_TctiLdr_Finalize(&transport) }
  }
}
