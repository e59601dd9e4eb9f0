#include "hip_patches.h"

#include "softgpu/base/agents.h"
#include "softgpu/base/monitor.h"
#include "softgpu/memory/pages.h"
#include "softgpu/work/kernel_runs.h"

#include <sched.h>
#include <sys/mman.h>

// 1. Some waits of HIP 6.4 never call HSA, but spin on sched_yield. Beside a card that is harmless; here it
// would take a processor from the kernel that they wait for.

// The end of a kernel wakes the thread. The limit is for when HIP waits for one of its own threads instead.
enum { LONGEST_SLEEP_NANOSECONDS = 500000 };

static int yield_to_kernels(void) {
  monitor_lock();
  bool sleeps = kernels_are_running();
  if (sleeps)
    monitor_wait_for_change(LONGEST_SLEEP_NANOSECONDS);
  monitor_unlock();
  return sleeps ? 0 : sched_yield();
}

void patch_yielding(uintptr_t base, const uintptr_t dynamic[DT_NUM]) {
  const Elf64_Rela *calls = (const Elf64_Rela *)dynamic[DT_JMPREL];
  const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic[DT_SYMTAB];
  const char *names = (const char *)dynamic[DT_STRTAB];
  for (size_t i = 0; i < dynamic[DT_PLTRELSZ] / sizeof *calls; i++) {
    int (**slot)(void) = (int (**)(void))(base + calls[i].r_offset);
    if (strcmp(names + symbols[ELF64_R_SYM(calls[i].r_info)].st_name, "sched_yield") != 0)
      continue;
    void *page = (void *)page_start(slot);
    if (host_allows((uintptr_t)slot, true)) {
      *slot = yield_to_kernels;
    } else if (mprotect(page, PAGE_BYTES, PROT_READ | PROT_WRITE) == 0) {
      *slot = yield_to_kernels;
      mprotect(page, PAGE_BYTES, PROT_READ);
    }
  }
}

// 2. The software GPU has no images, but HIP 7.2 asks the compiler whether the target has them, and not HSA.

// Three fields of HIP's description. A release that lays them out otherwise has another value in the middle,
// and is left alone.
struct image_fields {
  uint32_t has_images;
  size_t parameter_bytes;
  uint32_t samplers;
};
enum { PARAMETER_BYTES = 1024 };

static void clear_image_support(hsa_agent_t gpu, int attribute, char *value) {
  static struct image_fields *fields_of[AGENT_LIMIT];
  struct image_fields **fields = &fields_of[gpu.handle];
  if (attribute == HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS)
    *fields = (struct image_fields *)(value - offsetof(struct image_fields, samplers));

  // HIP asks for this after it has set has_images.
  if (attribute == AGENT_INFO_XCC_COUNT && *fields) {
    if ((*fields)->parameter_bytes == PARAMETER_BYTES && (*fields)->has_images == 1)
      (*fields)->has_images = 0;
    *fields = NULL;
  }
}

// 3. HIP refuses an allocation above a limit of its own before it asks HSA, and that limit is never more than
// the device's size. It lies a few words after the clock frequency in HIP's description.

enum { WORDS_SEARCHED = 8 };

// HIP sets it to the device's size, or to three quarters of that for a small device.
static uint64_t *find_allocation_limit(char *clock_field) {
  uint64_t *words = (uint64_t *)(clock_field + -(uintptr_t)clock_field % sizeof(uint64_t));
  for (int i = 0; i < WORDS_SEARCHED; i++)
    if (words[i] <= settings.gpu_memory && words[i] >= settings.gpu_memory / 4 * 3)
      return &words[i];
  fatal("SOFTHSA_OVERCOMMIT does not work with this release of HIP: its allocation limit was not found");
}

static void raise_allocation_limit(hsa_agent_t gpu, int attribute, char *value) {
  static char *clock_fields[AGENT_LIMIT];
  char **clock_field = &clock_fields[gpu.handle];
  if (attribute == HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)
    *clock_field = value;

  // HIP asks for this right after it has set the limit.
  if (attribute == HSA_AGENT_INFO_WORKGROUP_MAX_SIZE && *clock_field) {
    *find_allocation_limit(*clock_field) = settings.gpu_memory * OVERCOMMIT_FACTOR;
    *clock_field = NULL;
  }
}

void patch_device_description(hsa_agent_t gpu, int attribute, void *value) {
  clear_image_support(gpu, attribute, value);
  if (settings.overcommit)
    raise_allocation_limit(gpu, attribute, value);
}
