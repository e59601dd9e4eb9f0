#include "shim/provoke/allocation_shape.h"

static uint64_t product(uint64_t a, uint64_t b) {
  uint64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) ? UINT64_MAX : result;
}

static uint64_t bytes_with_rows_of(const struct call *call, uint64_t width) {
  if (call_role(call) == ROLE_ALLOCATE_PITCHED)
    return product(width, call->registers[PITCHED_HEIGHT]);
  return product(product(width, call->stack[EXTENT_HEIGHT]), call->stack[EXTENT_DEPTH]);
}

uint64_t allocation_bytes(const struct call *call) {
  switch (call_role(call)) {
  case ROLE_ALLOCATE_PITCHED: return bytes_with_rows_of(call, call->registers[PITCHED_WIDTH]);
  case ROLE_ALLOCATE_3D: return bytes_with_rows_of(call, call->stack[EXTENT_WIDTH]);
  case ROLE_ALLOCATE_ARRAY: return 0;
  default: return call->registers[ALLOCATE_BYTES];
  }
}

uint64_t allocation_granted_bytes(const struct call *call) {
  const struct {
    void *pointer;
    uint64_t pitch;
  } *pitched_pointer = call_pointer(call, ALLOCATE_OUTPUT);
  switch (call_role(call)) {
  case ROLE_ALLOCATE_PITCHED: return bytes_with_rows_of(call, *(uint64_t *)call_pointer(call, PITCHED_PITCH));
  case ROLE_ALLOCATE_3D: return bytes_with_rows_of(call, pitched_pointer->pitch);
  default: return call->bytes;
  }
}

bool allocation_is_stream_ordered(const struct call *call) {
  return call_role(call) == ROLE_ALLOCATE_ASYNC || call_role(call) == ROLE_ALLOCATE_FROM_POOL;
}

void *allocation_stream(const struct call *call) {
  return call_pointer(call, call_role(call) == ROLE_ALLOCATE_ASYNC ? ASYNC_STREAM : FROM_POOL_STREAM);
}

void **allocation_output(const struct call *call) {
  return call_pointer(call, ALLOCATE_OUTPUT);
}

void allocation_clear_output(const struct call *call) {
  if (allocation_output(call) && call_role(call) != ROLE_ALLOCATE_HANDLE)
    *allocation_output(call) = NULL;
}
