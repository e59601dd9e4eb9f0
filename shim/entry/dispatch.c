#include "shim/entry/dispatch.h"

#include "common/model.h"
#include "common/record.h"
#include "shim/base/process.h"
#include "shim/bridge/bridge.h"
#include "shim/changes/changes.h"
#include "shim/errors/thread_errors.h"
#include "shim/kernels/kernels.h"
#include "shim/kernels/refusals.h"
#include "shim/provoke/allocation_shape.h"
#include "shim/provoke/allocations.h"
#include "shim/provoke/injector.h"
#include "shim/provoke/memory_limit.h"

static int run_by_role(struct call *call) {
  unsigned role = call_role(call);
  if (role_reads(role)) {
    thread_errors_catch_up();
    return call->target ? call_run(call) : ERROR_NONE;
  }
  if (role_allocates(role))
    return allocation_run(call);
  if (role >= FIRST_LIMIT_ROLE && settings.memory_limit != MEMORY_LIMIT_NONE)
    return memory_limit_run(call);
  return call_run(call);
}

static bool exists(const struct call *call) {
  return call->target || thread_errors_stand_in_for(call->function);
}

static int account_for(struct call *call, int result) {
  if (role_reads(call_role(call)) && !call->cause && exists(call))
    return thread_errors_read(call, result);
  if (result == ERROR_NONE) {
    thread_errors_success(call);
    return result;
  }
  thread_errors_failure(call, result);
  if (role_launches(call_role(call)))
    refusal_record(call, result);
  return result;
}

static bool is_captured(const struct call *call) {
  if (call->function == API_FUNCTION(FreeAsync))
    return changes_stream_captures(call_stream(call, call->registers[FREE_STREAM]));
  return allocation_is_stream_ordered(call) &&
         changes_stream_captures(call_stream(call, (uintptr_t)allocation_stream(call)));
}

static int finish(struct call *call, const struct kernels_state *kernels, int result) {
  kernels_after(call, kernels, result);
  changes_after(call, (struct refusal_on_7){0}, result);
  return account_for(call, result);
}

__attribute__((noinline)) static int run_in_full(struct call *call) {
  if (role_allocates(call_role(call)))
    call->bytes = allocation_bytes(call);
  call->adapter = bridge_concerns(call->function) ? bridge_run : NULL;
  thread_errors_before_call(call);
  int result = injector_error_for(call->function);
  if (result) {
    call->cause = FAILURE_INJECTED;
    call->is_made_up = true;
  } else if (exists(call)) {
    call->is_captured = is_captured(call);
    struct kernels_state kernels = kernels_before(call);
    struct refusal_on_7 refusal = changes_before(call);
    result = run_by_role(call);
    kernels_after(call, &kernels, result);
    if (!call->is_made_up)
      changes_after(call, refusal, result);
  } else {
    result = bridge_refuse_missing(call);
  }
  return account_for(call, result);
}

int dispatch_run(struct call *call) {
  struct kernels_state kernels = {0};
  int result = ERROR_NONE;
  if (!role_launches(call_role(call)) || !kernels_repeat_launch(call, &kernels, &result))
    return run_in_full(call);
  return result == ERROR_NONE ? result : finish(call, &kernels, result);
}

int dispatch_finish(struct call *call, int result) {
  return finish(call, &(struct kernels_state){0}, result);
}
