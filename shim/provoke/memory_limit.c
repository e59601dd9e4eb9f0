#include "shim/provoke/memory_limit.h"

#include "common/record.h"
#include "shim/base/process.h"
#include "shim/loader/runtime.h"
#include "shim/provoke/allocation_shape.h"
#include "shim/provoke/devices.h"
#include "shim/provoke/ledger.h"

// More than any device has, yet far from overflowing once a pitch is applied.
#define IMPOSSIBLE_BYTES (UINT64_C(1) << 50)

static uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static uint64_t limit_of(int device) {
  uint64_t size = device_size(device);
  return size ? smaller(size, settings.memory_limit) : settings.memory_limit;
}

static uint64_t bytes_left(int device) {
  uint64_t limit = limit_of(device);
  return limit - smaller(limit, ledger_live_bytes(device));
}

// Asking for an impossible size lets the runtime itself check the other arguments first, and set the outputs.
static int run_with_impossible_size(struct call *call) {
  struct call inflated = *call;
  uint64_t extent[3];
  switch (call_role(call)) {
  case ROLE_ALLOCATE_PITCHED:
    inflated.registers[PITCHED_HEIGHT] = IMPOSSIBLE_BYTES / call->registers[PITCHED_WIDTH] + 1;
    break;
  case ROLE_ALLOCATE_3D:
    extent[EXTENT_WIDTH] = call->stack[EXTENT_WIDTH];
    extent[EXTENT_HEIGHT] = IMPOSSIBLE_BYTES / extent[EXTENT_WIDTH] + 1;
    extent[EXTENT_DEPTH] = 1;
    inflated.stack = extent;
    break;
  default: inflated.registers[ALLOCATE_BYTES] |= IMPOSSIBLE_BYTES;
  }
  int result = call_run(&inflated);
  call->saved_errno = inflated.saved_errno;
  return result;
}

static void give_back(const struct call *call) {
  const char *name = API_PREFIX "Free";
  if (allocation_is_stream_ordered(call))
    name = API_PREFIX "FreeAsync";
  else if (call_role(call) == ROLE_ALLOCATE_HANDLE)
    name = API_PREFIX "MemRelease";
  int (*release)(void *allocation, void *stream) = runtime_export(name);
  release(*allocation_output(call), allocation_stream(call));
}

// Counts an allocation that the runtime has granted, if it fits.
static bool admit(const struct call *call, int device) {
  void *allocation = *allocation_output(call);
  if (allocation_is_stream_ordered(call) && allocation)
    device = device_of_pointer(allocation); // the stream or the pool decided that
  return device == NO_DEVICE ||
         ledger_add((uintptr_t)allocation, allocation_granted_bytes(call), device, limit_of(device));
}

int memory_limit_allocate(struct call *call) {
  int device = device_asked_for(call);
  // During capture nothing is allocated: the call only adds a node to a graph.
  if (device == NO_DEVICE ||
      (allocation_is_stream_ordered(call) && device_stream_is_capturing(allocation_stream(call))))
    return call_run(call);

  bool cannot_fit =
      call->bytes > (allocation_is_stream_ordered(call) ? limit_of(device) : bytes_left(device));
  int result = cannot_fit ? run_with_impossible_size(call) : call_run(call);
  if (result == ERROR_NONE && (cannot_fit || !admit(call, device))) {
    // Padding or another thread has used up the rest, or this runtime grants any size.
    give_back(call);
    *allocation_output(call) = NULL;
    call->is_made_up = cannot_fit = true;
    result = ERROR_OUT_OF_MEMORY;
  }
  if (result == ERROR_OUT_OF_MEMORY && cannot_fit) {
    call->cause = FAILURE_LIMITED;
    // The runtime leaves the output alone only when it refuses a size outright.
    if (call->bytes <= limit_of(device))
      allocation_clear_output(call);
  }
  return result;
}

static int run_free(struct call *call) {
  uint64_t key = call->registers[FREE_ALLOCATION];
  struct ledger_entry entry = ledger_begin_release(key);
  if (key && !entry.references) // HIP frees an allocation by any pointer into it
    entry = ledger_begin_release(key = device_allocation_start(key));
  int result = call_run(call);
  ledger_end_release(key, entry, result == ERROR_NONE);
  return result;
}

static void lower(uint64_t *output, uint64_t most) {
  if (output)
    *output = smaller(*output, most);
}

int memory_limit_run(struct call *call) {
  unsigned role = call_role(call);
  if (role == ROLE_FREE)
    return run_free(call);
  int device = role == ROLE_RESET || role == ROLE_MEMORY_INFO ? device_current() : NO_DEVICE;
  int result = call_run(call);
  if (result != ERROR_NONE)
    return result;

  switch (role) {
  case ROLE_RETAIN_HANDLE: ledger_retain(*(uint64_t *)call_pointer(call, RETAIN_OUTPUT)); break;
  case ROLE_MAP:
    ledger_map(call->registers[MAP_ADDRESS], call->registers[MAP_BYTES], call->registers[MAP_HANDLE]);
    break;
  case ROLE_UNMAP: ledger_unmap(call->registers[MAP_ADDRESS], call->registers[MAP_BYTES]); break;
  case ROLE_RESET: ledger_reset(device); break;
  case ROLE_MEMORY_INFO:
    lower(call_pointer(call, INFO_FREE), device == NO_DEVICE ? settings.memory_limit : bytes_left(device));
    lower(call_pointer(call, INFO_TOTAL), settings.memory_limit);
    break;
  case ROLE_TOTAL_MEMORY: lower(call_pointer(call, QUERY_OUTPUT), settings.memory_limit); break;
  default: lower(device_size_field(call_pointer(call, QUERY_OUTPUT), role), settings.memory_limit);
  }
  return result;
}
