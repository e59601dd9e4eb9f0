// The platform's function table, as the C code sees it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/names.h"
#include "common/roles.h"
#include "shim/base/platform.h"

enum {
#define FUNCTION(name, stack_words, role) FUNCTION_##name,
#include FUNCTION_TABLE
#undef FUNCTION
  FUNCTION_COUNT
};

struct function_row {
  uint8_t stack_words;
  uint8_t role;
};
extern const struct function_row function_rows[FUNCTION_COUNT] __attribute__((visibility("hidden")));

static inline const char *function_name(int function) {
  return API_NAMES.functions[function];
}

static inline unsigned function_role(int function) {
  return function_rows[function].role;
}

static inline bool role_reads(unsigned role) {
  return role == ROLE_GET || role == ROLE_PEEK || role == ROLE_EXT;
}

static inline bool role_launches(unsigned role) {
  return role >= FIRST_LAUNCH_ROLE && role <= LAST_LAUNCH_ROLE;
}

static inline bool role_allocates(unsigned role) {
  return role >= FIRST_ALLOCATING_ROLE && role <= LAST_ALLOCATING_ROLE;
}
