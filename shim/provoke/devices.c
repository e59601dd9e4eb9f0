#include "shim/provoke/devices.h"

#include "common/model.h"
#include "shim/errors/runtime_slots.h"
#include "shim/errors/thread_errors.h"
#include "shim/loader/runtime.h"

static bool succeeds(const void *function, void *first, uintptr_t second, uintptr_t third) {
  int (*question)(void *, uintptr_t, uintptr_t) = function;
  thread_errors_catch_up();
  int result = question ? question(first, second, third) : ERROR_NOT_SUPPORTED;
  if (result != ERROR_NONE)
    runtime_slots_take();
  thread_errors_resume();
  return result == ERROR_NONE;
}

static bool answers(int function, void *first, uintptr_t second) {
  return succeeds(observed_runtime->own[function], first, second, 0);
}

static int checked(int device) {
  return device >= 0 && device < MAX_DEVICES ? device : NO_DEVICE;
}

int device_current(void) {
  int device = NO_DEVICE;
  return answers(API_FUNCTION(GetDevice), &device, 0) ? checked(device) : NO_DEVICE;
}

int device_asked_for(const struct call *call) {
  if (call_role(call) != ROLE_ALLOCATE_HANDLE)
    return device_current();
  enum { LOCATION_IS_DEVICE = 1 };
  const struct {
    int type, handle_type, location_type, location;
  } *properties = call_pointer(call, HANDLE_PROPERTIES);
  return properties && properties->location_type == LOCATION_IS_DEVICE ? checked(properties->location)
                                                                       : NO_DEVICE;
}

int device_of_pointer(const void *pointer) {
  struct {
    int memory_type, device;
    uint64_t rest[16];
  } attributes = {0};
  return answers(API_FUNCTION(PointerGetAttributes), &attributes, (uintptr_t)pointer)
             ? checked(attributes.device)
             : NO_DEVICE;
}

uintptr_t device_allocation_start(uintptr_t pointer) {
  uintptr_t start = 0;
  size_t size = 0;
  return succeeds(runtime_export(API_PREFIX "MemGetAddressRange"), &start, (uintptr_t)&size, pointer)
             ? start
             : pointer;
}

bool device_stream_is_capturing(void *stream) {
  int status = 0;
  return !answers(API_FUNCTION(StreamIsCapturing), stream, (uintptr_t)&status) || status != 0;
}

uint64_t *device_size_field(void *properties, unsigned role) {
  enum { AFTER_NAME = 256, AFTER_NAME_AND_IDS = 288 };
  return (uint64_t *)((char *)properties + (role == ROLE_OLD_PROPERTIES ? AFTER_NAME : AFTER_NAME_AND_IDS));
}

uint64_t device_size(int device) {
  static _Atomic uint64_t sizes[MAX_DEVICES];
  if (device == NO_DEVICE)
    return 0;
  int function = API_FUNCTION(GetDeviceProperties);
  uint64_t properties[256]; // larger than the structure in any release
  if (!sizes[device] && answers(function, properties, (uintptr_t)device))
    sizes[device] = *device_size_field(properties, function_role(function));
  return sizes[device];
}
