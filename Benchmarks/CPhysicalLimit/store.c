#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <sqlite3.h>
#include <string.h>

#include "CPhysicalLimit.h"
#include "must.h"

enum { key_size = 32, hash_size = 32, wrapped_size = 40, nonce_size = 12, value_size = 256, tag_size = 16 };

typedef struct {
  unsigned char nonce[nonce_size], value[value_size], tag[tag_size];
} sealed_value;

struct limit_store {
  sqlite3 *database;
  sqlite3_stmt *select, *insert, *update, *delete, *scan;
  EVP_CIPHER_CTX *gcm, *wrap, *unwrap;
  EVP_MAC_CTX *hmac;
  unsigned long writes;
};

static void execute(limit_store *store, const char *sql) {
  MUST(sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK);
}

static sqlite3_stmt *prepare(limit_store *store, const char *sql) {
  sqlite3_stmt *statement;
  MUST(sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL) == SQLITE_OK);
  return statement;
}

static EVP_CIPHER_CTX *cipher_context(const char *name, const unsigned char *key, int encrypting) {
  EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
  EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, NULL);
  MUST(context && cipher && EVP_CipherInit_ex2(context, cipher, key, NULL, encrypting, NULL));
  EVP_CIPHER_free(cipher);
  return context;
}

static void bind_name_hash(limit_store *store, sqlite3_stmt *statement, long item) {
  unsigned char name[64] = {0}, hash[hash_size];
  size_t length;
  memcpy(name, &item, sizeof item);
  MUST(EVP_MAC_init(store->hmac, NULL, 0, NULL) && EVP_MAC_update(store->hmac, name, sizeof name));
  MUST(EVP_MAC_final(store->hmac, hash, &length, hash_size));
  sqlite3_bind_blob(statement, 1, hash, hash_size, SQLITE_TRANSIENT);
}

static void bind_sealed_value(limit_store *store, sqlite3_stmt *statement) {
  unsigned char key[key_size] = {0}, wrapped[wrapped_size];
  sealed_value sealed = {0};
  int length;
  // Each write gets another key, because SQLite does not rewrite a row that has not changed.
  store->writes++;
  memcpy(key, &store->writes, sizeof store->writes);
  MUST(EVP_CipherInit_ex2(store->wrap, NULL, NULL, NULL, 1, NULL));
  MUST(EVP_CipherUpdate(store->wrap, wrapped, &length, key, key_size) > 0 && length == wrapped_size);
  MUST(EVP_CipherInit_ex2(store->gcm, NULL, key, sealed.nonce, 1, NULL));
  MUST(EVP_CipherUpdate(store->gcm, sealed.value, &length, sealed.value, value_size));
  MUST(EVP_CipherFinal_ex(store->gcm, sealed.tag, &length));
  MUST(EVP_CIPHER_CTX_ctrl(store->gcm, EVP_CTRL_AEAD_GET_TAG, tag_size, sealed.tag));
  sqlite3_bind_blob(statement, 2, wrapped, wrapped_size, SQLITE_TRANSIENT);
  sqlite3_bind_blob(statement, 3, &sealed, sizeof sealed, SQLITE_TRANSIENT);
}

static void open_row(limit_store *store, sqlite3_stmt *row) {
  unsigned char key[wrapped_size], value[value_size];
  const sealed_value *sealed = sqlite3_column_blob(row, 1);
  int length;
  MUST(EVP_CipherInit_ex2(store->unwrap, NULL, NULL, NULL, 0, NULL));
  MUST(EVP_CipherUpdate(store->unwrap, key, &length, sqlite3_column_blob(row, 0), wrapped_size) > 0);
  MUST(EVP_CipherInit_ex2(store->gcm, NULL, key, sealed->nonce, 0, NULL));
  MUST(EVP_CipherUpdate(store->gcm, value, &length, sealed->value, value_size));
  MUST(EVP_CIPHER_CTX_ctrl(store->gcm, EVP_CTRL_AEAD_SET_TAG, tag_size, (void *)sealed->tag));
  MUST(EVP_CipherFinal_ex(store->gcm, value, &length));
}

static void change_one_row(limit_store *store, sqlite3_stmt *statement, long item) {
  bind_name_hash(store, statement, item);
  MUST(sqlite3_step(statement) == SQLITE_DONE && sqlite3_changes(store->database) == 1);
  sqlite3_reset(statement);
}

limit_store *limit_store_create(const char *path, long count) {
  limit_store *store = calloc(1, sizeof *store);
  unsigned char key[key_size];
  MUST(store && RAND_bytes(key, key_size) == 1);
  store->gcm = cipher_context("AES-256-GCM", key, 1);
  store->wrap = cipher_context("AES-256-WRAP", key, 1);
  store->unwrap = cipher_context("AES-256-WRAP", key, 0);
  OSSL_PARAM digest[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6), OSSL_PARAM_END};
  EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
  MUST(hmac && (store->hmac = EVP_MAC_CTX_new(hmac)) && EVP_MAC_init(store->hmac, key, key_size, digest));
  EVP_MAC_free(hmac);

  MUST(sqlite3_open(path, &store->database) == SQLITE_OK);
  execute(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                 "CREATE TABLE item(id INTEGER PRIMARY KEY, hash BLOB UNIQUE, wrapped BLOB, sealed BLOB)");
  store->select = prepare(store, "SELECT wrapped, sealed FROM item WHERE hash = ?1");
  store->insert = prepare(store, "INSERT INTO item(hash, wrapped, sealed) VALUES(?1, ?2, ?3)");
  store->update = prepare(store, "UPDATE item SET wrapped = ?2, sealed = ?3 WHERE hash = ?1");
  store->delete = prepare(store, "DELETE FROM item WHERE hash = ?1");
  store->scan = prepare(store, "SELECT wrapped, sealed FROM item");

  execute(store, "BEGIN");
  for (long item = 0; item < count; item++) limit_add(store, item);
  execute(store, "COMMIT; PRAGMA wal_checkpoint(RESTART)");
  return store;
}

void limit_store_close(limit_store *store) {
  for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(store->database, NULL));) sqlite3_finalize(statement);
  sqlite3_close(store->database);
  EVP_CIPHER_CTX_free(store->gcm);
  EVP_CIPHER_CTX_free(store->wrap);
  EVP_CIPHER_CTX_free(store->unwrap);
  EVP_MAC_CTX_free(store->hmac);
  free(store);
}

void limit_read(limit_store *store, long item) {
  bind_name_hash(store, store->select, item);
  MUST(sqlite3_step(store->select) == SQLITE_ROW);
  open_row(store, store->select);
  sqlite3_reset(store->select);
}

void limit_add(limit_store *store, long item) {
  bind_sealed_value(store, store->insert);
  change_one_row(store, store->insert, item);
}

void limit_update(limit_store *store, long item) {
  bind_sealed_value(store, store->update);
  change_one_row(store, store->update, item);
}

void limit_delete(limit_store *store, long item) { change_one_row(store, store->delete, item); }

long limit_list(limit_store *store) {
  long count = 0;
  for (; sqlite3_step(store->scan) == SQLITE_ROW; count++) open_row(store, store->scan);
  sqlite3_reset(store->scan);
  return count;
}
