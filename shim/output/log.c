#include "shim/output/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "common/hash.h"
#include "common/path_pattern.h"
#include "common/record.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/process.h"
#include "shim/base/say.h"
#include "shim/base/system.h"
#include "shim/base/thread.h"
#include "shim/loader/modules.h"
#include "shim/output/launch.h"

// One write of at most PIPE_BUF bytes never interleaves with another thread's or process's.
struct line {
  size_t length;
  char text[PIPE_BUF];
  char path[PATH_MAX];
};

__attribute__((format(printf, 2, 3))) static void add(struct line *line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line->text + line->length, sizeof line->text - 1 - line->length, format, arguments);
  va_end(arguments);
  line->length += strlen(line->text + line->length);
}

static struct line *begin_line(void) {
  struct line *line = thread_memory_take(LINE_MEMORY, sizeof *line);
  if (line) {
    line->length = 0;
    add(line, "hiperr[pid %ld, thread %ld]: ", system_call(SYS_getpid), system_call(SYS_gettid));
  }
  return line;
}

// Opened anew for each line: the program may close any descriptor, and reuse its number.
static int append_to_log_file(struct line *line) {
  if (!path_pattern_expand(settings.log_file, line->path, sizeof line->path))
    return ENAMETOOLONG;
  long file = system_call(SYS_open, line->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
  if (file < 0)
    return (int)-file;
  int error = line->length ? say_to((int)file, line->text, line->length) : 0;
  system_call(SYS_close, file);
  return error;
}

static void send_line(struct line *line) {
  static atomic_flag has_complained = ATOMIC_FLAG_INIT;
  int error = settings.log_file[0] ? append_to_log_file(line) : 0;
  if (error && !atomic_flag_test_and_set(&has_complained))
    say("HIPERR_LOG_FILE: cannot write %s: %s; such lines go to stderr", line->path, say_reason(error));
  if (error || !settings.log_file[0])
    say_to_stderr(line->text, line->length);
  thread_memory_put(LINE_MEMORY, line);
}

static void end_line(struct line *line) {
  text_make_printable(line->text);
  line->text[line->length++] = '\n';
  send_line(line);
}

void log_begin(void) {
  struct line *line = settings.log != LOG_OFF && settings.log_file[0] ? begin_line() : NULL;
  if (line) {
    line->length = 0;
    send_line(line);
  }
}

static void add_error(struct line *line, const char *lead, int error) {
  const char *name = error_name(&API_NAMES, error);
  if (name)
    add(line, "%s%s", lead, name);
  else
    add(line, "%serror %d", lead, error);
}

static void add_place(struct line *line, struct module *module, uintptr_t address) {
  module = module ? module : modules_at(address);
  if (module)
    add(line, " at %s+0x%" PRIxPTR, basename(module_path(module)), address - module->object.bias);
  else
    add(line, " at 0x%" PRIxPTR, address);
}

static void add_function(struct line *line, const char *lead, int function, uint64_t bytes) {
  add(line, "%s%s", lead, function_name(function));
  if (bytes)
    add(line, "(%" PRIu64 " bytes)", bytes);
}

static void add_cause(struct line *line, unsigned cause) {
  if (cause)
    add(line, cause == FAILURE_INJECTED ? " (injected)" : " (over the memory limit)");
}

struct origin log_origin_of(const struct call *call) {
  struct origin origin = {.caller = call_caller(call), .bytes = call->bytes, .cause = call->cause};
  origin.module = settings.log != LOG_OFF ? modules_at(origin.caller.return_address) : NULL;
  if (origin.module)
    module_path(origin.module); // while it is still mapped
  return origin;
}

void log_call(const struct call *call, int result, bool is_stored) {
  // Polling is no failure.
  bool is_failure = result != ERROR_NONE && (result != ERROR_NOT_READY || call->cause);
  struct line *line = settings.log >= (is_failure ? LOG_ERRORS : LOG_CALLS) ? begin_line() : NULL;
  if (!line)
    return;
  const char *kernel = launch_kernel_name(call, result);
  add_function(line, "", call->function, call->bytes);
  if (kernel)
    add(line, "(%.2000s)", kernel);
  add_error(line, " = ", result);
  add_cause(line, call->cause);
  add(line, "%s", is_stored ? "" : " (not stored)");
  add_place(line, NULL, call_return_address(call));
  end_line(line);
}

void log_change(const struct call *call, const char *condition, int result, int result_on_7) {
  struct line *line = settings.log >= LOG_ERRORS ? begin_line() : NULL;
  if (!line)
    return;
  add_function(line, "", call->function, call->bytes);
  add_error(line, " = ", result);
  add(line, " (from HIP 7.0 on: ");
  if (result_on_7 < 0)
    add(line, "undefined");
  else
    add_error(line, "", result_on_7);
  add(line, "; %s)", condition);
  add_place(line, NULL, call_return_address(call));
  end_line(line);
}

static bool is_new_pair(uintptr_t origin, uintptr_t reader) {
  static struct map logged;
  uint64_t key = hash_word(hash_word(HASH_SEED, origin), reader);
  process_lock();
  bool is_new = !map_find(&logged, key) && map_insert(&logged, key);
  process_unlock();
  return is_new;
}

void log_read(const struct call *call, const struct read *read) {
  const struct origin *origin = read->origin;
  bool is_explained_difference =
      read->answers[RULE_LEGACY] != read->answers[RULE_STICKY] && origin->caller.return_address;
  if (settings.log < (is_explained_difference ? LOG_DIFFS : LOG_CALLS))
    return;
  uintptr_t reader = call_return_address(call);
  bool is_due = settings.log == LOG_CALLS || is_new_pair(origin->caller.return_address, reader);
  struct line *line = is_due ? begin_line() : NULL;
  if (!line)
    return;
  add_function(line, "", call->function, 0);
  add_error(line, " = ", read->given);
  add_error(line, " (legacy: ", read->answers[RULE_LEGACY]);
  add_error(line, ", sticky: ", read->answers[RULE_STICKY]);
  add(line, ")");
  add_place(line, NULL, reader);
  if (is_explained_difference) {
    add_function(line, "; left by ", origin->caller.function, origin->bytes);
    add_cause(line, origin->cause);
    add_place(line, origin->module, origin->caller.return_address);
  }
  end_line(line);
}
