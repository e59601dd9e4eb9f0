// The value of HIPERR_FAIL.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_INJECTIONS = 64 };

struct injection {
  const char *function; // as a function table spells it
  int error;
  uint64_t nth; // 0 for every call
};

struct injections {
  size_t count;
  struct injection list[MAX_INJECTIONS];
};

// `problem` has SETTING_MAX_PROBLEM bytes.
bool injections_parse(struct injections *injections, const char *text, char *problem);
