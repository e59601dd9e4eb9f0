#include "shim/base/say.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/text.h"
#include "shim/base/environment.h"
#include "shim/base/system.h"
#include "shim/base/thread.h"

// If stderr is closed at the start, its number goes to the first file that the program opens.
static bool has_stderr;

void say_initialise(void) {
  has_stderr = system_call(SYS_fcntl, STDERR_FILENO, F_GETFD) >= 0;
}

int say_to(int file, const char *text, size_t length) {
  uint64_t harmful = SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ) | SIGNAL_BIT(SIGTTOU);
  uint64_t before = 0;
  uint64_t pending = 0;
  system_call(SYS_rt_sigprocmask, SIG_BLOCK, &harmful, &before, sizeof harmful);
  if (before & harmful)
    system_call(SYS_rt_sigpending, &pending, sizeof pending);
  long written = -EINTR;
  while (written == -EINTR)
    written = system_call(SYS_write, file, text, length);
  uint64_t raised =
      (written == -EPIPE ? SIGNAL_BIT(SIGPIPE) : 0) | (written == -EFBIG ? SIGNAL_BIT(SIGXFSZ) : 0);
  raised &= ~pending; // that one is the program's own
  if (raised)
    system_call(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
  if (written < 0)
    return (int)-written;
  return (size_t)written == length ? 0 : ENOSPC;
}

void say_to_stderr(const char *text, size_t length) {
  if (has_stderr)
    say_to(STDERR_FILENO, text, length);
}

const char *say_reason(int error) {
  return strerror_l(error, plain_locale());
}

void say(const char *format, ...) {
  char *line = thread_memory_take(TEXT_MEMORY, TEXT_MEMORY_SIZE);
  if (!line)
    return;
  char *text = stpcpy(line, "hiperr: ");
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, PIPE_BUF - (size_t)(text - line), format, arguments);
  va_end(arguments);
  text_make_printable(text);
  say_to_stderr(line, (size_t)(stpcpy(strchr(text, '\0'), "\n") - line));
  thread_memory_put(TEXT_MEMORY, line);
}
