#define _GNU_SOURCE
#include "CKeyfobSystem.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

bool keyfob_become_undumpable(void) {
  return prctl(PR_SET_DUMPABLE, 0) == 0 && setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0;
}

void keyfob_remove_crash_handlers(void) {
  static const int fatal[] = {SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
  for (size_t index = 0; index < sizeof fatal / sizeof *fatal; index++) {
    struct sigaction action;
    // A signal that the parent ignored stays ignored.
    if (sigaction(fatal[index], NULL, &action) == 0 && action.sa_handler != SIG_IGN) signal(fatal[index], SIG_DFL);
  }
}

bool keyfob_become_user(unsigned user, unsigned group) {
  // A change between two uids that are not root's leaves the capabilities in place.
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[2] = {0};
  return setgroups(0, NULL) == 0 && setresgid(group, group, group) == 0 && setresuid(user, user, user) == 0 &&
         syscall(SYS_capset, &header, none) == 0 && keyfob_become_undumpable();
}

void keyfob_close_inherited_descriptors(void) { closefrom(STDERR_FILENO + 1); }

int keyfob_accept(int listener) { return accept4(listener, NULL, NULL, SOCK_CLOEXEC); }

void keyfob_lock_memory_if_unlimited(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY) {
    mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT);
  }
}

bool keyfob_has_hung_up(int socket) {
  struct pollfd state = {.fd = socket};
  return poll(&state, 1, 0) == 1;
}

__attribute__((noinline)) void keyfob_wipe_stack(void) {
  char below[128 << 10];
  explicit_bzero(below, sizeof below);
}

int keyfob_spawn_close_from(void *file_actions, int first) {
  return posix_spawn_file_actions_addclosefrom_np(file_actions, first);
}

void keyfob_alarm_group_on_hangup(int socket, int group) {
  fcntl(socket, F_SETOWN, -group);
  fcntl(socket, F_SETSIG, SIGALRM);
  fcntl(socket, F_SETFL, O_ASYNC);
}

int keyfob_open_memory_file(void) { return memfd_create("keyfob", MFD_CLOEXEC); }

int keyfob_open_stop_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  return signalfd(-1, &signals, SFD_CLOEXEC);
}

int keyfob_open_bell(void) { return eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC); }

void keyfob_ring(int bell) { eventfd_write(bell, 1); }

int keyfob_open_timer(void) { return timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC); }

void keyfob_set_timer(int timer, long seconds) {
  timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
}
