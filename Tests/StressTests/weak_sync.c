// Preloaded, this turns the store's synchronous=FULL into NORMAL. It is the control that shows a power cut losing writes.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

typedef int Execute(void *database, const char *sql, void *callback, void *context, char **error);

int sqlite3_exec(void *database, const char *sql, void *callback, void *context, char **error) {
  Execute *execute = (Execute *)dlsym(RTLD_NEXT, "sqlite3_exec");
  int result = execute(database, sql, callback, context, error);
  if (strstr(sql, "synchronous = FULL")) execute(database, "PRAGMA synchronous = NORMAL", NULL, NULL, NULL);
  return result;
}
