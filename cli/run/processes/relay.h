// Passes one stream of a command on, without ever waiting for whoever reads it. While that reader lags, the
// command waits, as it would have without hiperr.
#pragma once

#include <glib.h>
#include <poll.h>
#include <stdbool.h>

struct relay {
  int source; // a pipe; -1 once it is closed
  int sink;
  GByteArray *unsent;
};

// Returns the end of the pipe that the command writes to, or -1.
int relay_open(struct relay *relay, int sink);
void relay_close(struct relay *relay);

// What to wait for before the next relay_receive or relay_send.
struct pollfd relay_awaits(const struct relay *relay);

// Takes what the pipe holds, and returns how many bytes at the end of `unsent` are new. An empty pipe counts
// as closed, so call it when poll says so, or for the last time.
size_t relay_receive(struct relay *relay, bool is_last);

// Sends as much as the sink takes at once.
void relay_send(struct relay *relay);
