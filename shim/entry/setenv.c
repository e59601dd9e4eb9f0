// The functions that change the environment, which keep the library's copies up to date.
#include <stdlib.h>
#include <string.h>

#include "shim/base/environment.h"
#include "shim/loader/next.h"

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(name) *)next_definition(&next, #name))

static int noted(int result, const char *name, const char *value, bool overwrites) {
  if (result == 0)
    environment_note_change(name, value, overwrites);
  return result;
}

EXPORTED int setenv(const char *name, const char *value, int replace) {
  static void *_Atomic next;
  return noted(NEXT(setenv)(name, value, replace), name, value, replace);
}

EXPORTED int unsetenv(const char *name) {
  static void *_Atomic next;
  return noted(NEXT(unsetenv)(name), name, NULL, true);
}

EXPORTED int putenv(char *string) {
  static void *_Atomic next;
  const char *equals = strchr(string, '=');
  return noted(NEXT(putenv)(string), string, equals ? equals + 1 : NULL, true);
}

EXPORTED int clearenv(void) {
  static void *_Atomic next;
  return noted(NEXT(clearenv)(), NULL, NULL, true);
}
