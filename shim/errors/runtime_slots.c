#include "shim/errors/runtime_slots.h"

#include "shim/loader/platform_calls.h"
#include "shim/loader/runtime.h"

static int ask(int function) {
  int (*reader)(void) = observed_runtime->own[function];
  return reader ? reader() : ERROR_NONE;
}

static bool has_two_slots(void) {
  return observed_runtime->traits.has_last_call_slot;
}

struct slots runtime_slots_take(void) {
  int last_call = has_two_slots() ? ask(FUNCTION_LAST_CALL_READER) : ERROR_NONE;
  int stored = ask(API_FUNCTION(GetLastError));
  return (struct slots){.stored = stored, .last_call = has_two_slots() ? last_call : stored};
}

int runtime_slots_last_result(void) {
  return ask(has_two_slots() ? FUNCTION_LAST_CALL_READER : API_FUNCTION(PeekAtLastError));
}

struct slots runtime_slots_inspect(void) {
  int last_call = runtime_slots_last_result();
  bool must_put_back = has_two_slots() && last_call != ERROR_NONE;
  return (struct slots){.stored = must_put_back ? ask(API_FUNCTION(PeekAtLastError)) : last_call,
                        .last_call = last_call};
}

int runtime_slots_leave_sentinel(void) {
  int sentinel = platform_store_sentinel();
  if (has_two_slots() || !sentinel)
    ask(API_FUNCTION(GetLastError));
  return sentinel;
}
