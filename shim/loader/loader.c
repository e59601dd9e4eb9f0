#include "shim/loader/loader.h"

#include <dlfcn.h>
#include <stddef.h>

#include "shim/loader/modules.h"
#include "shim/loader/next.h"

static void *without_message(void *answer) {
  if (!answer)
    while (dlerror()) // the second call frees what the first returned
      ;
  return answer;
}

void *loader_hold(const char *load_name) {
  return without_message(dlopen(*load_name ? load_name : NULL, RTLD_LAZY | RTLD_NOLOAD));
}

void loader_release(void *handle) {
  modules_close(handle);
}

void *loader_look_up(void *handle, const char *symbol, const char *version) {
  void *(*look_up)(void *, const char *, const char *) = version ? next_dlvsym() : next_dlsym();
  // Volatile forbids a tail call, after which RTLD_NEXT would start from our caller's caller.
  void *volatile address = look_up(handle, symbol, version);
  return address;
}

void *loader_find_next(const char *symbol) {
  return without_message(loader_look_up(RTLD_NEXT, symbol, NULL));
}

void *loader_find_from(const char *load_name, const char *symbol) {
  // The program's own scope is the global one, in which we come first.
  void *handle = *load_name ? loader_hold(load_name) : NULL;
  if (!handle)
    return NULL;
  void *address = without_message(loader_look_up(handle, symbol, NULL));
  loader_release(handle);
  return address;
}
