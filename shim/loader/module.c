#include "shim/loader/module.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "common/hash.h"
#include "shim/base/layout.h"
#include "shim/base/memory.h"
#include "shim/base/platform.h"
#include "shim/base/system.h"
#include "shim/base/thread.h"

static uintptr_t round_up(uintptr_t value, uintptr_t alignment) {
  return (value + alignment - 1) & -alignment;
}

static void read_build_id(struct module *module, uintptr_t at, uintptr_t end, uintptr_t alignment) {
  while (at + sizeof(Elf64_Nhdr) <= end) {
    const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
    const unsigned char *bytes =
        (const unsigned char *)round_up(at + sizeof *note + note->n_namesz, alignment);
    at = round_up((uintptr_t)bytes + note->n_descsz, alignment);
    if (at > round_up(end, alignment) || note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof "GNU")
      continue;
    for (size_t i = 0; i < note->n_descsz && i < MAX_BUILD_ID_BYTES; i++) {
      module->build_id[2 * i] = "0123456789abcdef"[bytes[i] / 16];
      module->build_id[2 * i + 1] = "0123456789abcdef"[bytes[i] % 16];
    }
  }
}

struct module module_describe(const struct dl_phdr_info *info) {
  struct module module = {.start = UINTPTR_MAX, .object.bias = info->dlpi_addr, .load_name = info->dlpi_name};
  for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
    uintptr_t start = info->dlpi_addr + segment->p_vaddr;
    uintptr_t end = start + segment->p_memsz;
    if (segment->p_type == PT_LOAD) {
      module.first_segment_end = start < module.start ? end : module.first_segment_end;
      module.start = start < module.start ? start : module.start;
      module.end = end > module.end ? end : module.end;
    } else if (segment->p_type == PT_DYNAMIC) {
      module.object.dynamic = (const Elf64_Dyn *)start;
    } else if (segment->p_type == PT_GNU_RELRO) {
      module.relro_start = start;
      module.relro_end = end;
    } else if (segment->p_type == PT_NOTE) {
      read_build_id(&module, start, end, segment->p_align == 8 ? 8 : 4);
    }
  }
  return module;
}

uint64_t module_identity(const struct module *module) {
  uint64_t hash = hash_word(hash_word(HASH_SEED, module->start), module->end);
  hash = hash_bytes(hash, module->load_name, strlen(module->load_name) + 1);
  return hash_bytes(hash, module->build_id, strlen(module->build_id)) | 1;
}

static void note_dlsym(const char *name, void **binding, void *uses_dlsym) {
  (void)binding;
  *(bool *)uses_dlsym |= strcmp(name, "dlsym") == 0 || strcmp(name, "dlvsym") == 0;
}

// Other interposers define the runtime's functions too, but must look the real ones up.
bool module_defines_a_runtime(const struct module *module) {
  if (is_in_this_library(module->start) || !elf_definition(module->object, API_PREFIX "GetLastError"))
    return false;
  if (elf_definition(module->object, RUNTIME_SIGNATURE))
    return true;
  bool uses_dlsym = elf_definition(module->object, "dlsym") != NULL;
  elf_visit_imports(module->object, note_dlsym, &uses_dlsym);
  return !uses_dlsym;
}

// Both of these return the length of a path that they leave at the start of the text, or 0.
static size_t read_link_of_mapping(uintptr_t start, uintptr_t end, char *text) {
  char link[64];
  snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, start, end);
  long length = system_call(SYS_readlink, link, text, TEXT_MEMORY_SIZE - 1);
  return length > 0 ? (size_t)length : 0;
}

// Its time grows with the number of mappings, but it also serves where the kernel has merged or split one.
static size_t search_mappings(uintptr_t start, char *text) {
  long file = system_call(SYS_open, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  char lead[32];
  size_t lead_length = (size_t)snprintf(lead, sizeof lead, "%08" PRIxPTR "-", start);
  size_t length = 0;
  size_t filled = 0;
  for (long got = 0;
       !length && (got = system_call(SYS_read, file, text + filled, TEXT_MEMORY_SIZE - filled)) > 0;) {
    filled += (size_t)got;
    char *line = text;
    for (char *end = NULL; !length && (end = memchr(line, '\n', filled - (size_t)(line - text)));
         line = end + 1) {
      char *path = strncmp(line, lead, lead_length) == 0 ? memchr(line, '/', (size_t)(end - line)) : NULL;
      if (path)
        memmove(text, path, length = (size_t)(end - path));
    }
    if (!length)
      memmove(text, line, filled -= (size_t)(line - text));
  }
  system_call(SYS_close, file);
  return length;
}

// The loader's names can be relative or empty, and /proc/self/exe is the loader if that was started by hand.
static const char *find_path(const struct module *module) {
  static const char deleted[] = " (deleted)";
  char *text = thread_memory_take(TEXT_MEMORY, TEXT_MEMORY_SIZE);
  if (!text)
    return NULL;
  uintptr_t start = module->start >> PAGE_SHIFT << PAGE_SHIFT;
  size_t length = read_link_of_mapping(start, round_up(module->first_segment_end, 1 << PAGE_SHIFT), text);
  length = length ? length : search_mappings(start, text);
  if (length > strlen(deleted) && memcmp(text + length - strlen(deleted), deleted, strlen(deleted)) == 0)
    length -= strlen(deleted);
  const char *path = length ? memory_keep_text(text, length) : NULL;
  thread_memory_put(TEXT_MEMORY, text);
  return path;
}

const char *module_path(struct module *module) {
  if (!module->path) {
    const char *found = module->is_loaded ? find_path(module) : NULL;
    const char *none = NULL;
    atomic_compare_exchange_strong(&module->path, &none, found ? found : module->load_name);
  }
  return module->path;
}
