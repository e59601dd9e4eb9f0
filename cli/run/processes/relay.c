#include "cli/run/processes/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <unistd.h>

int relay_open(struct relay *relay, int sink) {
  int ends[2] = {-1, -1};
  int made = pipe2(ends, O_CLOEXEC);
  *relay = (struct relay){.source = ends[0], .sink = sink, .unsent = g_byte_array_new()};
  return made == 0 ? ends[1] : -1;
}

void relay_close(struct relay *relay) {
  g_clear_pointer(&relay->unsent, g_byte_array_unref);
}

struct pollfd relay_awaits(const struct relay *relay) {
  return relay->unsent->len ? (struct pollfd){.fd = relay->sink, .events = POLLOUT}
                            : (struct pollfd){.fd = relay->source, .events = POLLIN};
}

size_t relay_receive(struct relay *relay, bool is_last) {
  if (relay->source < 0)
    return 0;
  int waiting = 0;
  ioctl(relay->source, FIONREAD, &waiting);
  unsigned before = relay->unsent->len;
  g_byte_array_set_size(relay->unsent, before + waiting);
  ssize_t size = waiting ? read(relay->source, relay->unsent->data + before, waiting) : 0;
  size = MAX(size, 0);
  g_byte_array_set_size(relay->unsent, before + size);
  if (size == 0 || is_last) {
    close(relay->source);
    relay->source = -1;
  }
  return size;
}

// The sink is shared with others, so it cannot be made non-blocking. A pipe that polls as writable takes
// PIPE_BUF bytes.
void relay_send(struct relay *relay) {
  size_t sent = 0, size = relay->unsent->len;
  while (sent < size && poll(&(struct pollfd){.fd = relay->sink, .events = POLLOUT}, 1, 0) > 0) {
    ssize_t written = write(relay->sink, relay->unsent->data + sent, MIN(size - sent, PIPE_BUF));
    if (written < 0 && errno == EAGAIN)
      break;
    sent = written < 0 ? size : sent + written; // with its reader gone the output is lost
  }
  if (sent)
    g_byte_array_remove_range(relay->unsent, 0, sent);
}
