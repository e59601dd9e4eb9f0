#include "shim/entry/wrappers.h"

#include <errno.h>
#include <string.h>

#include "shim/base/process.h"
#include "shim/base/thread.h"
#include "shim/entry/callers.h"
#include "shim/entry/dispatch.h"
#include "shim/entry/legacy_imports.h"
#include "shim/entry/startup.h"
#include "shim/errors/thread_errors.h"
#include "shim/loader/loader.h"

enum { ENTERED_KEPT_LEGACY = ENTERED_ROUTED << 1 };

// Laid out by wrappers.S.
extern const struct wrapper {
  int32_t exported; // both entries as distances from `wrappers`, so that loading relocates nothing
  int32_t routed;   // skips the check of who calls
  uint32_t tag;     // the function_tag of its name
} wrappers[FUNCTION_COUNT] __attribute__((visibility("hidden")));

void *wrappers_export(int function) {
  return (void *)((intptr_t)wrappers + wrappers[function].exported);
}

// Where it can be, this is the address that linked code sees too.
void *wrappers_entry(int function) {
  static _Atomic int binds_any_caller; // above 0 if the runtime is in the global scope; 0 until that is asked
  if (!binds_any_caller) {
    void *next = RELEASES_SHARE_SYMBOLS ? loader_find_next(RUNTIME_SIGNATURE) : NULL;
    binds_any_caller = module_holds(observed_runtime->module, (uintptr_t)next) ? 1 : -1;
  }
  return binds_any_caller > 0 ? wrappers_export(function)
                              : (void *)((intptr_t)wrappers + wrappers[function].routed);
}

void *wrappers_entry_for(void *address) {
  // A later preload that looks up the function it wraps must get that, or it would call us in a circle.
  const struct runtime *runtime = observed_runtime;
  for (int function = 0; address && function < FUNCTION_COUNT; function++)
    if (runtime->targets[function] == address)
      return wrappers_entry(function);
  return address;
}

int wrappers_dispatch(struct call *call, unsigned entry);

#define KEPT_LEGACY_ENTRY(entry, function)                             \
  static int entry(void) {                                             \
    struct call call = {.stack = __builtin_dwarf_cfa()};               \
    return wrappers_dispatch(&call, (function) | ENTERED_KEPT_LEGACY); \
  }
KEPT_LEGACY_ENTRY(get_entry, API_FUNCTION(GetLastError))
KEPT_LEGACY_ENTRY(peek_entry, API_FUNCTION(PeekAtLastError))
KEPT_LEGACY_ENTRY(ext_entry, FUNCTION_LAST_CALL_READER)

static legacy_entry *const legacy_entries[] = {
    [ROLE_GET] = get_entry, [ROLE_PEEK] = peek_entry, [ROLE_EXT] = ext_entry};

static int run_counted(struct call *call) {
  if (!this_thread.record)
    startup_admit_thread();
  struct record_thread *record = this_thread.record;
  if (role_reads(call_role(call)))
    thread_count_one(&record->reads);
  record->running_site = 0;
  record->return_address = call_return_address(call);
  record->running = wrappers[call->function].tag;
  int result = dispatch_run(call);
  record->running = 0;
  void **address = call_pointer(call, LOOKUP_ADDRESS);
  if (call_role(call) == ROLE_LOOKUP && result == ERROR_NONE && address)
    *address = wrappers_entry_for(*address);
  return result;
}

// Makes a whole call. Of `call`, only the arguments are set; `entry` is the function's number and its flags.
int wrappers_dispatch(struct call *call, unsigned entry) {
  memset(&call->function, 0, sizeof *call - offsetof(struct call, function));
  call->function = (int)(entry % ENTERED_ROUTED);
  call->saved_errno = errno;
  call->is_kept_legacy = entry & ENTERED_KEPT_LEGACY;

  int result = ERROR_NOT_SUPPORTED;
  if (callers_route(call, entry & ENTERED_ROUTED)) {
    if (!(entry & ENTERED_ROUTED))
      legacy_imports_rebind_running(call_return_address(call), legacy_entries);
    result = run_counted(call);
  } else if (call->target) {
    result = call_run(call);
  }
  errno = call->saved_errno;
  return result;
}

__attribute__((noinline)) static int finish_in_full(int result, int function, const uint64_t *registers,
                                                    uint64_t *stack) {
  struct call call = {.stack = stack,
                      .function = function,
                      .saved_errno = errno,
                      .target = observed_runtime->targets[function]};
  if (registers)
    memcpy(call.registers, registers, sizeof call.registers);
  result = dispatch_finish(&call, result);
  errno = call.saved_errno;
  return result;
}

// Ends a call that a wrapper has made, and that did not return success. Few wrappers keep the registers.
int wrappers_finish(int result, int function, const uint64_t *registers, uint64_t *stack) {
  // Programs poll in tight loops.
  if (result == ERROR_NOT_READY && !role_reads(function_role(function)) && settings.log < LOG_ERRORS) {
    thread_errors_not_ready((struct caller){function, stack[-1]});
    return result;
  }
  return finish_in_full(result, function, registers, stack);
}

// The first time is for the modules that the program starts with.
__attribute__((constructor)) void wrappers_rebind_legacy_modules(void) {
  startup_begin();
  legacy_imports_rebind_all(legacy_entries);
}
