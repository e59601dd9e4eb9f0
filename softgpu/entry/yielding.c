#include "yielding.h"

#include "softgpu/base/monitor.h"
#include "softgpu/memory/pages.h"
#include "softgpu/work/kernel_runs.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <sys/mman.h>

// The end of a kernel cuts it short. HIP may be waiting for one of its own threads instead.
enum { LONGEST_SLEEP_NANOSECONDS = 500000 };

static int yield_to_kernels(void) {
  monitor_lock();
  bool sleeps = kernels_are_running();
  if (sleeps)
    monitor_wait_for_change(LONGEST_SLEEP_NANOSECONDS);
  monitor_unlock();
  return sleeps ? 0 : sched_yield();
}

void yielding_replace_in(const void *address) {
  Dl_info info;
  struct link_map *library;
  if (!dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP))
    return;
  uintptr_t dynamic[DT_NUM] = {0};
  for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag < DT_NUM)
      dynamic[entry->d_tag] = entry->d_un.d_val;
  const Elf64_Rela *calls = (const Elf64_Rela *)dynamic[DT_JMPREL];
  const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic[DT_SYMTAB];
  const char *names = (const char *)dynamic[DT_STRTAB];
  for (size_t i = 0; i < dynamic[DT_PLTRELSZ] / sizeof *calls; i++) {
    int (**slot)(void) = (int (**)(void))(library->l_addr + calls[i].r_offset);
    if (strcmp(names + symbols[ELF64_R_SYM(calls[i].r_info)].st_name, "sched_yield") == 0 &&
        mprotect((void *)page_start(slot), PAGE_BYTES, PROT_READ | PROT_WRITE) == 0)
      *slot = yield_to_kernels;
  }
}
