// What the arguments of a launch say.
#pragma once

#include "common/kernel_records.h"
#include "shim/base/call.h"

struct launch_arguments {
  const void *kernel; // NULL for a graph or a list
  bool is_handle;     // and no host function
  bool has_shape;
  struct record_shape shape;
  uint64_t shared_bytes;
  uint64_t stream; // as call_stream gives it; UNKNOWN_STREAM if the arguments hold none
};

#define UNKNOWN_STREAM UINT64_C(3)

struct launch_arguments launch_arguments_of(const struct call *call);

// The name of the kernel that a call with this result was to launch, or NULL.
const char *launch_kernel_name(const struct call *call, int result);
