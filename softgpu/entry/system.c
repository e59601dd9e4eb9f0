// Start-up, and what HSA tells about the system as a whole.
#include "agent_info.h"
#include "hip_patches.h"
#include "softgpu/base/abi.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/settings.h"
#include "softgpu/card/card.h"
#include "softgpu/memory/allocations.h"
#include "softgpu/work/scheduler.h"

#include <dlfcn.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <pthread.h>

static void start(void) {
  card_check_code();
  if (!settings.avx2)
    interpreter_avoid_avx2();
  scheduler_start();
}

// HIP cannot be asked for its release while it starts, but each release adds a version of its symbols.
static bool is_hip_before(const uintptr_t dynamic[DT_NUM], const char *version) {
  const char *names = (const char *)dynamic[DT_STRTAB];
  return names && memmem(names, dynamic[DT_STRSZ], "hip_4.2", sizeof "hip_4.2") &&
         !memmem(names, dynamic[DT_STRSZ], version, strlen(version) + 1);
}

// An older HIP crashes on a card that it does not know. It has the names of the others as constants.
static void require_known_card(const Elf64_Ehdr *hip) {
  const char *name = card()->isa;
  size_t length = strcspn(name, ":");
  const Elf64_Phdr *segments = (const Elf64_Phdr *)((const char *)hip + hip->e_phoff);
  for (const Elf64_Phdr *segment = segments; segment < segments + hip->e_phnum; segment++)
    if (segment->p_type == PT_LOAD &&
        memmem((const char *)hip + segment->p_vaddr, segment->p_filesz, name, length))
      return;
  fatal("this release of HIP does not know %.*s: use a later one, or another card", (int)length, name);
}

static void adapt_to_hip_at(const void *address) {
  Dl_info info;
  struct link_map *library;
  if (!dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP))
    return;
  uintptr_t dynamic[DT_NUM] = {0};
  for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag < DT_NUM)
      dynamic[entry->d_tag] = entry->d_un.d_val;
  patch_yielding(library->l_addr, dynamic);
  if (is_hip_before(dynamic, "hip_5.6"))
    allocations_alias_pins();
  if (is_hip_before(dynamic, "hip_6.2")) {
    agents_claim_images();
    if (settings.gpus && strncmp(card()->isa, "gfx90a", strlen("gfx90a")) != 0) // all know that one
      require_known_card(info.dli_fbase);
  }
}

hsa_status_t hsa_init(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
  adapt_to_hip_at(__builtin_return_address(0));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **status_string) {
  *status_string = "an error of the software GPU";
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
  switch ((int)attribute) {
  case HSA_SYSTEM_INFO_VERSION_MAJOR:
  case HSA_SYSTEM_INFO_VERSION_MINOR: return ANSWER(value, uint16_t, 1);
  case HSA_SYSTEM_INFO_TIMESTAMP: return ANSWER(value, uint64_t, nanoseconds_now());
  case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return ANSWER(value, uint64_t, NANOSECONDS_PER_SECOND);
  case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
  case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
  case SYSTEM_INFO_MWAITX_ENABLED:
  case SYSTEM_INFO_DMABUF_SUPPORTED:
  case SYSTEM_INFO_XNACK_ENABLED: return ANSWER(value, bool, false);
  case SYSTEM_INFO_VIRTUAL_MEMORY_SUPPORTED: return ANSWER(value, bool, true);
  default: log_line("unknown system attribute %#x", attribute); return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t version_major,
                                            uint16_t version_minor, bool *result) {
  return ANSWER(result, bool, false);
}

static hsa_status_t query_host_address(const void *device_address, const void **host_address) {
  *host_address = device_address;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t version_major,
                                                  size_t table_length, void *table) {
  if (extension != HSA_EXTENSION_AMD_LOADER)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  hsa_ven_amd_loader_1_00_pfn_t *loader = memset(table, 0, table_length);
  loader->hsa_ven_amd_loader_query_host_address = query_host_address;
  return HSA_STATUS_SUCCESS;
}
