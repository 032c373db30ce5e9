// SQLite, with a checksum on every page of the database file. docs/internals/formats/store.md gives the layout.
#pragma once

#if !__has_include(<sqlite3.h>)
#error "Keyfob needs SQLite: sudo apt-get install libssl-dev libsodium-dev libsqlite3-dev"
#endif

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

enum {
  KEYFOB_PAGE_SIZE = 4096,
  KEYFOB_CHECKSUM_SIZE = 8,
  /// The extended result code for a page that fails its checksum. Swift cannot import SQLite's macro.
  KEYFOB_SQLITE_BAD_PAGE = SQLITE_IOERR_DATA,
};

typedef enum __attribute__((enum_extensibility(closed))) {
  KeyfobPageIntact,
  KeyfobPageRepaired,
  KeyfobPageDamaged,
} KeyfobPageState;

/// Computes what belongs in the last bytes of `page`. Pages are numbered from 1. `portably` forgoes the processor's CRC.
void keyfob_page_checksum(const uint8_t *page, uint32_t number, bool portably, uint8_t *checksum);

/// Checks `page`, and puts it right in place if exactly one bit has flipped.
KeyfobPageState keyfob_page_verify(uint8_t *page, uint32_t number);

/// For a whole log in memory: whether recovery would keep the frame at `offset` if it were in the last transaction.
/// `page` gets the frame's page, with a flipped bit put right.
bool keyfob_log_keeps_last_frame(const uint8_t *log, int64_t size, int64_t offset, uint8_t *page);

/// Registers the checksumming VFS, once, and returns its name; NULL if SQLite cannot start.
const char *keyfob_checksum_vfs(void);

/// Reads and checks a page of the database file, past the log and the cache. It uses SQLite's own descriptor, since
/// closing another would drop the process's locks.
static inline bool keyfob_read_page_in_file(sqlite3 *database, uint32_t number, uint8_t *page) {
  sqlite3_file *file = 0;
  if (sqlite3_file_control(database, 0, SQLITE_FCNTL_FILE_POINTER, &file) != SQLITE_OK || !file->pMethods) return false;
  return file->pMethods->xRead(file, page, KEYFOB_PAGE_SIZE, (number - 1LL) * KEYFOB_PAGE_SIZE) == SQLITE_OK;
}

/// Makes closing leave the log as it is. Swift cannot call a function with variable arguments.
static inline void keyfob_skip_checkpoint_on_close(sqlite3 *database) {
  sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, (int *)0);
}
