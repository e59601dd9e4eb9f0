#include "shim/kernels/kernels.h"

#include <stdatomic.h>

#include "common/kernel_records.h"
#include "common/model.h"
#include "shim/base/fast_path.h"
#include "shim/base/lock.h"
#include "shim/base/process.h"
#include "shim/base/thread.h"
#include "shim/errors/thread_errors.h"
#include "shim/kernels/observer.h"
#include "shim/loader/platform_calls.h"
#include "shim/loader/runtime.h"
#include "shim/output/notes.h"
#include "shim/output/sites.h"
#include "shim/records/entries.h"

static _Atomic bool is_recording, is_observing, has_launched, has_fault;
static _Atomic int fault_error;
static const struct module *_Atomic hsa_module;

static bool role_waits(unsigned role) {
  return role == ROLE_WAIT_DEVICE || role == ROLE_WAIT_STREAM || role == ROLE_WAIT_COPY;
}

static bool suspects_concern(unsigned role) {
  return role_waits(role) || role == ROLE_UNLOAD;
}

static void take_slow_path(bool (*concerns)(unsigned role)) {
  process_lock();
  for (int function = 0; function < FUNCTION_COUNT; function++)
    if (concerns(function_role(function)))
      fast_path_disable(function, SLOW_PATH_KERNELS, true);
  process_unlock();
}

void kernels_begin(void) {
  if (!settings.record_dir[0])
    return;
  is_observing = observer_attach();
  suspects_begin();
  take_slow_path(is_observing ? observer_concerns : role_launches);
  is_recording = true;
}

// Until then, no wait and no read can tell of a kernel.
__attribute__((cold)) static void before_first_launch(void) {
  fast_path_check_reads();
  take_slow_path(suspects_concern);
  void *hsa_init = modules_find_export("hsa_init");
  hsa_module = hsa_init ? modules_at((uintptr_t)hsa_init) : NULL;
  has_launched = true;
}

struct kernels_state kernels_before(const struct call *call) {
  struct kernels_state state = {0};
  unsigned role = call_role(call);
  if (!is_recording)
    return state;
  if (role_launches(role) && !has_launched)
    before_first_launch();
  uint32_t site = is_observing ? observer_before(call) : 0;
  if (role_launches(role) && !has_fault) {
    state.suspect = suspects_before_launch(call, site);
    site = state.suspect.id;
  } else if (role_waits(role) && !has_fault) {
    state.covered = suspects_before_wait();
  }
  if (this_thread.record)
    this_thread.record->running_site = site;
  return state;
}

// Each later call that gets the error is counted in the entry of the first.
static void count_fault(const struct call *call, int error) {
  static _Atomic uint64_t recorded; // the entry's id, below the process's generation
  uint64_t known = recorded;
  if (!(uint32_t)known || known >> 32 != process_generation()) {
    struct record_fault fault = {.site = call ? recorder_site(call) : 0,
                                 .error = error,
                                 .flags = (call ? 0 : FAULT_ABORTED) |
                                          (suspects_launches_block() ? FAULT_LAUNCHES_BLOCK : 0)};
    const char *name = call ? error_name(&API_NAMES, error) : NULL;
    uint32_t id = entries_intern(&(struct record_content){
        .type = RECORD_FAULT, .structure = &fault, .size = sizeof fault, .strings = {name ? name : ""}});
    recorded = known = (uint64_t)process_generation() << 32 | id;
  }
  has_fault = true;
  entries_raise((uint32_t)known, COUNTER_COUNT);
}

static bool is_fault(const struct call *call, int error) {
  if (error == fault_error)
    return true;
  bool reads_a_seen_failure = role_reads(call_role(call)) && thread_errors_expect(error);
  return !reads_a_seen_failure && platform_error_is_fault(error);
}

static void count_launch(void) {
  static _Atomic bool has_asked;
  if (this_thread.record)
    thread_count_one(&this_thread.record->launches);
  if (!has_asked && !atomic_exchange(&has_asked, true) && !observer_has_no_code())
    gpu_note_skipped_kernels();
}

void kernels_after(struct call *call, const struct kernels_state *before, int result) {
  unsigned role = call_role(call);
  if (!is_recording)
    return;
  if (result != ERROR_NONE && !call->is_made_up && is_fault(call, result)) {
    fault_error = result;
    call->failure_flags |= FAILURE_FAULT;
    count_fault(call, result);
  }
  if (is_observing)
    observer_after(call, result);
  if (role_launches(role))
    suspects_after_launch(call, before->suspect, result);
  else if (before->covered && result == ERROR_NONE)
    suspects_after_wait(call, before->covered);
  else if (role == ROLE_UNLOAD)
    suspects_forget_handles();
  if (role_launches(role) && result == ERROR_NONE)
    count_launch();
}

bool kernels_repeat_launch(struct call *call, struct kernels_state *state, int *result) {
  struct record_thread *record = this_thread.record;
  if (is_observing || has_fault || !fast_path_is_disabled_only_for(call->function, SLOW_PATH_KERNELS) ||
      !(state->suspect = suspects_before_repeat(call)).id)
    return false;
  record->running_site = state->suspect.id;
  *result = call_run_target(call);
  if (*result == ERROR_NONE) {
    suspects_after_repeat(state->suspect);
    thread_count_one(&record->launches);
    thread_count_one(&record->calls);
  }
  return true;
}

// HIP before 7, and HSA below it, abort when a kernel stops the device. They learn of that on a thread of
// their own, whereas a check that fails in them aborts inside the program's call.
void kernels_note_abort(uintptr_t caller) {
  if (!has_launched || (this_thread.record && this_thread.record->running))
    return;
  if (module_holds(observed_runtime->module, caller) || (hsa_module && module_holds(hsa_module, caller)))
    count_fault(NULL, ERROR_NONE);
}
