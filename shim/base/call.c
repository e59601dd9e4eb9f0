#include "shim/base/call.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

const struct function_row function_rows[FUNCTION_COUNT] = {
#define FUNCTION(name, stack_words, role) {stack_words, ROLE_##role},
#include FUNCTION_TABLE
};

int call_run_target(struct call *call) {
  errno = call->saved_errno;
  int result = call_with_arguments(call, call->target, function_rows[call->function].stack_words);
  call->saved_errno = errno;
  return result;
}

int call_run(struct call *call) {
  return call->adapter ? call->adapter(call) : call_run_target(call);
}

// The forms whose null stream is the thread's own end in _spt, _ptsz or _ptds.
uint64_t call_stream(const struct call *call, uint64_t handle) {
  if (handle != NULL_STREAM && handle != LEGACY_STREAM)
    return handle;
  static _Atomic uint8_t meanings[FUNCTION_COUNT]; // each plus 1, once it is known
  uint8_t meaning = atomic_load_explicit(&meanings[call->function], memory_order_relaxed);
  if (!meaning)
    meanings[call->function] = meaning =
        1 + (strstr(function_name(call->function), PER_THREAD_SUFFIX) ? PER_THREAD_STREAM : NULL_STREAM);
  return meaning - 1U;
}
