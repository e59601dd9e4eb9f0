#include "shim/base/environment.h"

#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/record.h"
#include "common/text.h"
#include "shim/base/lock.h"
#include "shim/base/platform.h"

static const char *const names[VARIABLE_COUNT] = {"PYTEST_CURRENT_TEST", "DEBUG_HIP_7_PREVIEW",
                                                  BLOCKING_VARIABLE, "AMD_SERIALIZE_KERNEL"};
static _Atomic uint64_t stamps[VARIABLE_COUNT];
static char values[VARIABLE_COUNT][RECORD_MAX_STRING];

static void set(enum variable variable, const char *value) {
  size_t length = value ? strnlen(value, RECORD_MAX_STRING - 1) : 0;
  uint64_t stamp = value ? hash_bytes(HASH_SEED, value, length) | 1 : 0;
  if (stamp == stamps[variable])
    return;
  process_lock();
  *(char *)mempcpy(values[variable], value ? value : "", length) = '\0';
  stamps[variable] = stamp;
  process_unlock();
}

void environment_initialise(void) {
  for (enum variable variable = 0; variable < VARIABLE_COUNT; variable++)
    set(variable, getenv(names[variable]));
}

static bool is_named(enum variable variable, const char *name) {
  size_t length = strlen(names[variable]);
  return strncmp(name, names[variable], length) == 0 && (!name[length] || name[length] == '=');
}

void environment_note_change(const char *name, const char *value, bool overwrites) {
  for (enum variable variable = 0; variable < VARIABLE_COUNT; variable++)
    if ((!name || is_named(variable, name)) && (overwrites || !stamps[variable]))
      set(variable, value);
}

uint64_t environment_stamp(enum variable variable) {
  return stamps[variable];
}

void environment_copy(enum variable variable, char *value, size_t size) {
  process_lock();
  *(char *)mempcpy(value, values[variable], strnlen(values[variable], size - 1)) = '\0';
  process_unlock();
}

uint64_t environment_number(enum variable variable) {
  char value[24];
  uint64_t number = 0;
  environment_copy(variable, value, sizeof value);
  return text_to_number(text_trim(value), &number) ? number : 0;
}
