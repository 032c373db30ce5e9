#include <sys/socket.h>
#include <unistd.h>

#include "CPhysicalLimit.h"
#include "must.h"

enum { message_size = 256 };

int limit_echo_start(void) {
  int pair[2];
  MUST(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0);
  pid_t child = fork();
  MUST(child >= 0);
  if (child == 0) {
    char message[message_size];
    close(pair[0]);
    while (read(pair[1], message, message_size) == message_size && write(pair[1], message, message_size) > 0) {}
    _exit(0);
  }
  close(pair[1]);
  return pair[0];
}

void limit_round_trip(int socket) {
  char message[message_size] = {0};
  MUST(write(socket, message, message_size) == message_size && read(socket, message, message_size) == message_size);
}
