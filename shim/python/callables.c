// The function of a call lies near the bottom of the frame's values. What lies above them is stale, so the
// kernel reads.
#include "shim/python/callables.h"

#include <unistd.h>

enum { MAX_VALUES_SEARCHED = 32, MAX_WRAPPERS = 4 };

// 0 beyond the last.
static uintptr_t address_of_value(struct python_reader *reader, const struct python_place *place,
                                  int32_t index) {
  const struct python_layout *layout = reader->layout;
  reader->failed = false;
  uintptr_t values = layout->frame.values
                         ? python_word(reader, place->frame + layout->frame.values)
                         : place->frame + layout->frame.locals +
                               python_int(reader, place->code + layout->code.local_count) * sizeof values;
  return index < MAX_VALUES_SEARCHED && index < python_int(reader, place->code + layout->code.stack_size)
             ? values + index * sizeof values
             : 0;
}

bool python_calls_checked_function(const struct python_layout *layout, const struct python_place *place) {
  struct python_reader reader = {.layout = layout, .pid = getpid()};
  uintptr_t address = 0;
  for (int32_t i = 0; (address = address_of_value(&reader, place, i)); i++) {
    uintptr_t value = python_reference(&reader, address);
    if (python_has_type(&reader, value, "_FuncPtr") || python_has_type(&reader, value, "CFunctionType"))
      return python_word(&reader, value + CTYPES_ERRCHECK) || python_word(&reader, value + CTYPES_CHECKER) ||
             python_has_type(&reader, python_word(&reader, value + CTYPES_RESTYPE), "function");
  }
  return false;
}

static uintptr_t unwrap(struct python_reader *reader, uintptr_t callable) {
  for (int i = 0; i < MAX_WRAPPERS; i++)
    if (python_has_type(reader, callable, "method"))
      callable = python_word(reader, callable + METHOD_FUNCTION);
    else if (python_has_type(reader, callable, "functools.partial"))
      callable = python_word(reader, callable + PARTIAL_FUNCTION);
  return callable;
}

// Each `with` keeps its __exit__ among the values.
static bool is_exit_method(struct python_reader *reader, uintptr_t callable) {
  char name[sizeof "__exit__" + 8] = "";
  if (python_has_type(reader, callable, "function"))
    python_copy_text(reader, python_word(reader, callable + FUNCTION_NAME), name, sizeof name);
  else if (python_has_type(reader, callable, "builtin_function_or_method"))
    python_read(reader, python_word(reader, python_word(reader, callable + BUILTIN_DEFINITION)), name,
                sizeof "__exit__");
  return !memcmp(name, "__exit__", sizeof "__exit__");
}

// While a bound method runs, its object takes its place.
bool python_calls(const struct python_layout *layout, const struct python_place *place,
                  const struct python_place *callee) {
  struct python_reader reader = {.layout = layout, .pid = getpid()};
  uintptr_t address = 0;
  for (int32_t i = 0; (address = address_of_value(&reader, place, i)); i++) {
    uintptr_t value = unwrap(&reader, python_reference(&reader, address));
    if (value && value == python_reference(&reader, callee->frame + layout->frame.locals))
      return true;
    if (python_word(&reader, python_word(&reader, value + OBJECT_TYPE) + TYPE_CALL) &&
        !is_exit_method(&reader, value))
      return python_has_type(&reader, value, "function") &&
             python_word(&reader, value + FUNCTION_CODE) == callee->code;
  }
  return false;
}
