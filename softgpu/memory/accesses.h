// Whether a kernel may touch an address, and if not, what the address is. Both need the monitor's lock.
#pragma once

#include "softgpu/api/observer.h"
#include "softgpu/base/abi.h"
#include "softgpu/interpreter/interpreter.h"

// A launch, as far as it decides what may be touched.
struct accessor {
  hsa_agent_t gpu;
  uint64_t time; // of the launch, from history_next_time; 0 if it is not known
  bool checks_bounds;
  const uint64_t *arguments;
  size_t argument_words;
};

// False if the access faults.
bool access_find_range(const struct accessor *accessor, uint64_t address, bool to_write,
                       struct accessible_range *found);

enum softhsa_memory access_classify(const struct accessor *accessor, uint64_t address, bool to_write,
                                    struct softhsa_allocation *allocation);
