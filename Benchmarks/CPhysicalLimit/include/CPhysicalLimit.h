// The least that an encrypted, durable keychain on SQLite and OpenSSL has to do. Any failure ends the process.
#pragma once
#pragma clang assume_nonnull begin

typedef struct limit_store limit_store;

/// Creates a database at `path` that holds the items numbered from 0 to `count - 1`.
limit_store *limit_store_create(const char *path, long count);
void limit_store_close(limit_store *store);

/// One HMAC, one indexed row, one key unwrap and one AES-GCM open.
void limit_read(limit_store *store, long item);
/// One HMAC, one key wrap, one AES-GCM seal and one durable commit.
void limit_add(limit_store *store, long item);
void limit_update(limit_store *store, long item);
/// One HMAC and one durable commit.
void limit_delete(limit_store *store, long item);
/// One scan, with a key unwrap and an AES-GCM open for each row. Returns the number of rows.
long limit_list(limit_store *store);

/// Starts a process that echoes until the returned socket is closed.
int limit_echo_start(void);
/// Sends 256 bytes and waits for them to come back.
void limit_round_trip(int socket);

#pragma clang assume_nonnull end
