#include "shim/base/call.h"

#include <errno.h>
#include <string.h>

const struct function_row function_rows[FUNCTION_COUNT] = {
#define FUNCTION(name, stack_words, role) {stack_words, ROLE_##role},
#include FUNCTION_TABLE
};

int call_with_arguments(const struct call *call, void *target, size_t stack_words); // in call.S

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
  return strstr(function_name(call->function), PER_THREAD_SUFFIX) ? PER_THREAD_STREAM : NULL_STREAM;
}
