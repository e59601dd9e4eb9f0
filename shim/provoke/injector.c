#include "shim/provoke/injector.h"

#include "shim/base/functions.h"
#include "shim/base/process.h"
#include "shim/output/notes.h"

static uint64_t injections_of[FUNCTION_COUNT]; // a bit for each injection
static _Atomic uint64_t calls_seen[MAX_INJECTIONS];

void injector_begin(void) {
  for (size_t i = 0; i < settings.injections.count; i++)
    for (int function = 0; function < FUNCTION_COUNT; function++)
      if (function_is_written_as(function_name(function), settings.injections.list[i].function))
        injections_of[function] |= UINT64_C(1) << i;
}

void injector_warn_of_missing_functions(void) {
  uint64_t matched = 0;
  for (int function = 0; function < FUNCTION_COUNT; function++)
    matched |= injections_of[function];
  for (size_t i = 0; i < settings.injections.count; i++)
    if (!(matched >> i & 1))
      notice(CAUSE_SETTING,
             "HIPERR_FAIL: this runtime has no %s; name the " API_PREFIX " function that the program calls",
             settings.injections.list[i].function);
}

bool injector_concerns(int function) {
  return injections_of[function] != 0;
}

int injector_error_for(int function) {
  int error = 0;
  for (uint64_t rest = injections_of[function]; rest; rest &= rest - 1) {
    int i = __builtin_ctzll(rest);
    const struct injection *injection = &settings.injections.list[i];
    bool is_due = injection->nth == 0 || ++calls_seen[i] == injection->nth;
    if (is_due && !error)
      error = injection->error;
  }
  return error;
}
