// Calls about the process itself that Swift cannot make, because they are variadic or hidden behind _GNU_SOURCE.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// Keeps the user's other programs from reading this one's memory, and stops core dumps.
bool keyfob_become_undumpable(void);

/// Removes the crash handlers that Swift's runtime installs before `main`. They hand the process's memory to a
/// program named swift-backtrace, and a static runtime looks for that in the working folder. Call it first.
void keyfob_remove_crash_handlers(void);

/// Keeps all of this process out of swap. Under a limit on locked memory it does nothing, since reaching that limit would
/// make allocations fail.
void keyfob_lock_memory_if_unlimited(void);

/// Closes every descriptor above standard error.
void keyfob_close_inherited_descriptors(void);

/// Like stat(2), but it asks for the inode number alone.
bool keyfob_inode(const char *path, uint64_t *inode);

/// Like accept(2), but the new socket is closed on exec from the start.
int keyfob_accept(int listener);

/// Whether the other end of a socket has been closed.
bool keyfob_has_hung_up(int socket);

/// Overwrites the stack below the caller, where finished calls may have left parts of secrets.
void keyfob_wipe_stack(void);

/// glibc's posix_spawn_file_actions_addclosefrom_np, which Swift does not import.
int keyfob_spawn_close_from(void *file_actions, int first);

/// Has the kernel send SIGALRM to a process group when the other end of `socket` is closed.
void keyfob_alarm_group_on_hangup(int socket, int group);

/// Opens a new file that exists only in memory.
int keyfob_open_memory_file(void);

/// Blocks SIGTERM, SIGINT and SIGHUP in this thread and those that it starts, and opens a file that one makes readable.
int keyfob_open_stop_signals(void);

/// Opens a non-blocking eventfd, which `keyfob_ring` makes readable.
int keyfob_open_bell(void);
void keyfob_ring(int bell);

/// Opens a timer that also counts the time that the machine spends asleep. Setting it to zero turns it off.
int keyfob_open_timer(void);
void keyfob_set_timer(int timer, long seconds);

/// Takes these ids for good, and gives up every capability. The process is then not dumpable.
bool keyfob_become_user(unsigned user, unsigned group);

/// Sends `text` and its terminator over a Unix socket, with one or two open files.
bool keyfob_send_files(int socket, const char *text, const int *files, int count);

#define KEYFOB_NO_MORE_FILES (-2)
/// Receives one byte and the file that came with it. It is -1 if none did.
int keyfob_receive_file(int socket);
