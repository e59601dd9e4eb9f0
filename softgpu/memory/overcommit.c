// HIP on Linux refuses, before it asks HSA, any allocation above a limit that it never sets higher than the
// device's size. No answer of ours can part the two, so we change the limit in HIP's description of the
// device. HIP shows us where that is: it has the clock frequency written straight into it, a few fields
// before the limit.
#include "overcommit.h"

#include "softgpu/base/agents.h"

enum { WORDS_SEARCHED = 8 };

static char *clock_fields[AGENT_LIMIT];

// The limit is between the device's size and the three quarters of it that small devices get.
static bool lift_limit(char *clock_field) {
  uint64_t *words = (uint64_t *)(clock_field + -(uintptr_t)clock_field % sizeof(uint64_t));
  for (int i = 0; i < WORDS_SEARCHED; i++) {
    if (words[i] <= settings.gpu_memory && words[i] >= settings.gpu_memory / 4 * 3) {
      words[i] = settings.gpu_memory * OVERCOMMIT_FACTOR;
      return true;
    }
  }
  return false;
}

void overcommit_observe_query(hsa_agent_t gpu, int attribute, void *value) {
  char **clock_field = &clock_fields[gpu.handle];
  if (attribute == HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)
    *clock_field = value;

  // HIP asks for this right after it has set the limit.
  if (attribute == HSA_AGENT_INFO_WORKGROUP_MAX_SIZE && *clock_field) {
    if (!lift_limit(*clock_field))
      fatal("SOFTHSA_OVERCOMMIT does not work with this release of HIP: its allocation limit was not found");
    *clock_field = NULL;
  }
}
