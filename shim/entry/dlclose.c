// After a dlclose, an address can come to mean other code.
#include <dlfcn.h>
#include <errno.h>

#include "shim/entry/import_audit.h"
#include "shim/entry/startup.h"
#include "shim/loader/runtime.h"

__attribute__((visibility("default"))) int dlclose(void *handle) {
  if (modules_are_known() && startup_watches_modules()) {
    int saved_errno = errno;
    runtime_keep_loaded();
    struct module *module = modules_at((uintptr_t)((const struct link_map *)handle)->l_ld);
    if (module)
      import_audit(module, NULL);
    errno = saved_errno;
  }
  return modules_close(handle);
}
