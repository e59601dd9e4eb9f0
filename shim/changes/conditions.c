#include "shim/changes/conditions.h"

#include <sys/stat.h>

#include "shim/changes/captures.h"
#include "shim/changes/streams.h"

enum { MAX_BLOCK_THREADS = 1024, ERROR_CONTEXT_IS_DESTROYED = 709 };

const struct change change_table[] = {
#define CHANGE(function, condition, subject, before, after) \
  {FUNCTION_##function, IF_##condition, AT_##subject, before, after},
#include "common/tables/hip_changes.def"
};

enum { CHANGE_COUNT = sizeof change_table / sizeof *change_table };
const size_t change_count = CHANGE_COUNT;

static const struct change *first[FUNCTION_COUNT], *next[CHANGE_COUNT];

void changes_index(void) {
  for (size_t i = CHANGE_COUNT; i-- > 0;) {
    next[i] = first[change_table[i].function];
    first[change_table[i].function] = &change_table[i];
  }
}

const struct change *first_change(int function) {
  return first[function];
}

const struct change *next_change(const struct change *change) {
  return next[change - change_table];
}

bool change_is_unenforced(const struct change *change, enum release release) {
  return release < (change->before == change->after ? RELEASE_6_4 : RELEASE_7_0);
}

const char *change_word(const struct change *change) {
  static const char *const words[] = {
#define CONDITION(name, word, ...) word,
#include "common/tables/change_conditions.def"
  };
  return words[change->condition];
}

struct match condition_on_captures(const struct change *change, const struct call *call) {
  uint64_t streams[MAX_CALL_STREAMS] = {NULL_STREAM};
  size_t count = change->subject == AT_NONE ? 1 : argument_streams(call, change->subject, streams);
  for (size_t i = 0; i < count; i++) {
    struct past_call begun_by = captures_meeting(change->condition, streams[i]);
    if (begun_by.caller.return_address)
      return (struct match){true, streams[i], begun_by};
  }
  return (struct match){0};
}

struct match condition_on_destroyed_stream(const struct change *change, const struct call *call) {
  uint64_t streams[MAX_CALL_STREAMS];
  struct caller destroyer =
      argument_streams(call, change->subject, streams) ? stream_destroyer(streams[0]) : (struct caller){0};
  return (struct match){.holds = destroyer.return_address != 0, .related.caller = destroyer};
}

// The releases before 6.4 have other codes for a destroyed stream, so any failure will do where 7 is
// undefined.
static struct match destroyed_stream(const struct change *change, const struct call *call, int error) {
  struct match match = condition_on_destroyed_stream(change, call);
  match.holds = (match.holds || error == ERROR_CONTEXT_IS_DESTROYED) &&
                (error == change->before || change->after == UNDEFINED);
  return match;
}

static bool is_empty(const uint32_t sizes[3]) {
  return !sizes[0] || !sizes[1] || !sizes[2];
}

static bool is_too_long(const struct record_shape *shape, int dimension) {
  return (uint64_t)shape->grid[dimension] * shape->block[dimension] > UINT32_MAX;
}

static bool has_flaw(const struct change *change, const struct call *call) {
  struct record_shape shape;
  if (!argument_shape(call, change->subject, &shape))
    return false;
  if (change->condition == IF_LARGE_BLOCK)
    return (double)shape.block[0] * shape.block[1] * shape.block[2] > MAX_BLOCK_THREADS;
  if (change->condition == IF_LARGE_GRID)
    return is_too_long(&shape, 0) || is_too_long(&shape, 1) || is_too_long(&shape, 2);
  if (change->condition == IF_EMPTY_GRID)
    return is_empty(shape.grid) && !is_empty(shape.block);
  return is_empty(shape.block);
}

// The runtime checks its arguments in order, so an earlier null pointer would be the cause.
static bool is_first_null(const struct call *call, unsigned index) {
  for (unsigned earlier = 0; earlier < index; earlier++)
    if (!call_word(call, earlier))
      return false;
  return !call_word(call, index);
}

static bool is_empty_file(const char *path) {
  struct stat status;
  return path && stat(path, &status) == 0 && status.st_size == 0;
}

static bool holds_for_arguments(const struct change *change, const struct call *call) {
  switch (change->condition) {
  case IF_EMPTY_GRID:
  case IF_EMPTY_BLOCK:
  case IF_LARGE_GRID:
  case IF_LARGE_BLOCK: return has_flaw(change, call);
  case IF_NULL_ARGUMENT: return is_first_null(call, change->subject);
  case IF_UNKNOWN_POINTER: return call_word(call, change->subject) != 0; // the only other way to fail
  case IF_ZERO_SIZE: return call_word(call, change->subject) == 0;
  case IF_EMPTY_FILE: return is_empty_file(call_pointer(call, change->subject));
  case IF_NULL_STREAM_JOINS:
    return argument_stream(call, change->subject) == NULL_STREAM && captures_hold_event(call_word(call, 1));
  case IF_CAPTURE_PERMITS: // as no earlier row has refused the call
  case IF_ALWAYS: return true;
  default: return condition_on_captures(change, call).holds;
  }
}

struct match condition_of_failure(const struct change *change, const struct call *call, int error) {
  if (change->condition == IF_DESTROYED_STREAM)
    return destroyed_stream(change, call, error);
  return (struct match){.holds = error == change->before && holds_for_arguments(change, call)};
}
