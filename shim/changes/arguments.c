#include "shim/changes/arguments.h"

#include <string.h>

// The layouts are the same from HIP 5 to 7.
struct launch { // hipLaunchParams; hipFunctionLaunchParams agrees as far as the shape
  void *kernel;
  struct record_shape shape;
  void **arguments;
  size_t shared_bytes;
  uint64_t stream;
};

struct kernel_node { // hipKernelNodeParams
  uint32_t block[3];
  void **extra;
  void *kernel;
  uint32_t grid[3];
};

struct instantiation { // hipGraphInstantiateParams
  void *error_node;
  uint64_t flags;
  int result;
  uint64_t upload_stream;
};

uint64_t argument_stream(const struct call *call, unsigned index) {
  return call_stream(call, call_word(call, index));
}

static size_t launch_count(const struct call *call) {
  int count = (int)call->registers[1];
  return call_pointer(call, 0) && count > 0 && count <= MAX_CALL_STREAMS ? (size_t)count : 0;
}

size_t argument_streams(const struct call *call, enum subject subject, uint64_t streams[MAX_CALL_STREAMS]) {
  if (subject < AT_NONE) {
    streams[0] = argument_stream(call, subject);
    return 1;
  }
  const struct instantiation *instantiation = call_pointer(call, 2);
  if (subject == AT_UPLOAD_STREAM && instantiation) {
    streams[0] = call_stream(call, instantiation->upload_stream);
    return 1;
  }
  const struct launch *launches = call_pointer(call, 0);
  size_t count = subject == AT_LAUNCH_LIST ? launch_count(call) : 0;
  for (size_t i = 0; i < count; i++)
    streams[i] = call_stream(call, launches[i].stream);
  return count;
}

bool argument_shape(const struct call *call, enum subject subject, struct record_shape *shape) {
  const struct kernel_node *node = call_pointer(call, 4);
  if (subject == AT_DIM3_PAIR) {
    memcpy(shape->grid, &call->registers[1], sizeof shape->grid);
    memcpy(shape->block, &call->registers[3], sizeof shape->block);
  } else if (subject == AT_SIX_SIZES) {
    for (unsigned i = 0; i < 3; i++) {
      shape->grid[i] = (uint32_t)call_word(call, 1 + i);
      shape->block[i] = (uint32_t)call_word(call, 4 + i);
    }
  } else if (subject == AT_LAUNCH_LIST && launch_count(call)) {
    *shape = ((const struct launch *)call_pointer(call, 0))->shape; // all devices must have the same
  } else if (subject == AT_KERNEL_NODE && node) {
    memcpy(shape->grid, node->grid, sizeof shape->grid);
    memcpy(shape->block, node->block, sizeof shape->block);
  } else {
    return false;
  }
  return true;
}
