#include "preload/runtime_slots.h"

#include "preload/runtime.h"

static int ask(int function) {
  int (*reader)(void) = observed_runtime->own[function];
  return reader ? reader() : ERROR_NONE;
}

struct slots runtime_slots_take(void) {
  bool has_two = observed_runtime->traits.has_last_call_slot;
  int last_call = has_two ? ask(FUNCTION_LAST_CALL_READER) : ERROR_NONE;
  int stored = ask(API_FUNCTION(GetLastError));
  return (struct slots){.stored = stored, .last_call = has_two ? last_call : stored};
}

int runtime_slots_take_last_call(void) {
  return ask(observed_runtime->traits.has_last_call_slot ? FUNCTION_LAST_CALL_READER
                                                         : API_FUNCTION(PeekAtLastError));
}
