// Sorts each dlsym and dlvsym into ours and the loader's.
//
// Sanitizers and malloc replacements call dlsym while they start, before anything of theirs works. So up to a
// name of ours, this file calls no libc function, and it is never built with a sanitizer.
#include <dlfcn.h>

#include "shim/base/functions.h"
#include "shim/entry/lookups.h"
#include "shim/entry/startup.h"
#include "shim/loader/next.h"

static bool starts_with(const char *name, const char *prefix) {
  for (; *prefix; prefix++)
    if (*name++ != *prefix)
      return false;
  return true;
}

static bool has_api_prefix(const char *name) {
  if (name[0] == '_' && name[1] == '_')
    name += 2;
  else if (name[0] == '_' && name[1] == 'Z' && name[2] && name[3])
    name += 4; // a mangled name's length has two digits
  return starts_with(name, API_PREFIX);
}

static inline bool is_ours(void *handle, const char *name, uintptr_t caller) {
  if (startup_is_done && handle != RTLD_NEXT)
    lookups_note_handle(handle);
  if (CAN_BE_STATIC && startup_is_done && starts_with(name, "cuGetProcAddress"))
    lookups_note_driver_user(caller);
  if (!has_api_prefix(name))
    return false;
  if (function_index(&API_NAMES, name) < 0)
    lookups_note_other_name(name);
  else if (handle == RTLD_NEXT)
    lookups_note_next(name, caller);
  else
    return true;
  return false;
}

// dlsym.S jumps to what these return.
void *choose_dlsym(void *handle, const char *name, uintptr_t caller) {
  return is_ours(handle, name, caller) ? (void *)lookups_dlsym : next_dlsym();
}

void *choose_dlvsym(void *handle, const char *name, uintptr_t caller) {
  return is_ours(handle, name, caller) ? (void *)lookups_dlvsym : next_dlvsym();
}
