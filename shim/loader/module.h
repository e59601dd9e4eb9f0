// One object that the process has loaded.
#pragma once

#include <link.h>
#include <stdbool.h>

#include "shim/loader/elf_object.h"

enum { MAX_BUILD_ID_BYTES = 32 };

// Never freed, so that a failure can still name a module that has been unloaded since. No field needs a lock.
struct module {
  struct module *next;
  uintptr_t start, end;
  uintptr_t first_segment_end;
  uintptr_t relro_start, relro_end;
  struct elf_object object;
  const char *load_name;
  char build_id[2 * MAX_BUILD_ID_BYTES + 1];
  bool is_runtime;

  _Atomic bool is_loaded;
  _Atomic bool is_rebound;               // see legacy_imports.h
  _Atomic int kept_legacy;               // above 0 if HIPERR_LEGACY_FOR names it; 0 until that is worked out
  const char *_Atomic path;              // see module_path
  const struct runtime *_Atomic runtime; // the copy that its calls belong to, once that has been worked out
  uint64_t last_pass;                    // these two are for modules.c
  bool has_changed;
};

// Fills the fields that tell one module from another. The name stays the loader's.
struct module module_describe(const struct dl_phdr_info *info);
uint64_t module_identity(const struct module *module);

bool module_defines_a_runtime(const struct module *module);

// The file that the module is mapped from.
const char *module_path(struct module *module);

static inline bool module_holds(const struct module *module, uintptr_t address) {
  return address >= module->start && address < module->end;
}

static inline bool is_in_this_library(uintptr_t address) {
  extern const char __ehdr_start[] __attribute__((visibility("hidden")));
  return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)_DYNAMIC;
}
