#include "bundles.h"

#include "softgpu/base/objects.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>

static const char plain_magic[] = "__CLANG_OFFLOAD_BUNDLE__", compressed_magic[] = "CCOB";

// The list of targets comes first in a bundle, so only this much of a compressed one is unpacked.
enum { UNPACKED_BYTES = 4096 };

struct bytes {
  const char *at, *end;
};

static bool take(struct bytes *bytes, void *value, size_t size) {
  if ((size_t)(bytes->end - bytes->at) < size)
    return false;
  memcpy(value, bytes->at, size);
  bytes->at += size;
  return true;
}

static bool take_magic(struct bytes *bytes, const char *magic) {
  size_t size = strlen(magic);
  if ((size_t)(bytes->end - bytes->at) < size || memcmp(bytes->at, magic, size) != 0)
    return false;
  bytes->at += size;
  return true;
}

// After the magic come a count, and for each code object its offset, its size and an id such as
// "hipv4-amdgcn-amd-amdhsa--gfx90a". Returns the bundle's size.
static size_t read_plain(struct bytes bytes, char targets[TARGET_LIST_BYTES]) {
  static const char triple[] = "-amd-amdhsa-";
  uint64_t count = 0, extent = 0;
  struct {
    uint64_t offset, size, id_size;
  } entry;
  char id[256];
  take(&bytes, &count, sizeof count);
  while (count-- && take(&bytes, &entry, sizeof entry) && entry.id_size < sizeof id &&
         take(&bytes, id, entry.id_size)) {
    id[entry.id_size] = '\0';
    const char *target = strstr(id, triple);
    size_t used = strlen(targets);
    if (target) {
      target += strlen(triple);
      snprintf(targets + used, TARGET_LIST_BYTES - used, "%s ", target + (*target == '-'));
    }
    if (entry.offset + entry.size > extent)
      extent = entry.offset + entry.size;
  }
  return extent;
}

// A HIP that can read compressed bundles has these two libraries, so they are loaded and not linked.
static void *function_of(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_LAZY);
  return handle ? dlsym(handle, name) : NULL;
}

static size_t unpack_zlib(struct bytes packed, char *to) {
  int (*uncompress)(char *, size_t *, const char *, size_t) = function_of("libz.so.1", "uncompress");
  size_t size = UNPACKED_BYTES;
  if (!uncompress)
    return 0;
  uncompress(to, &size, packed.at, packed.end - packed.at); // fails when `to` is full
  return size;
}

static size_t unpack_zstd(struct bytes packed, char *to) {
  struct zstd_buffer {
    const char *data;
    size_t size, position;
  } input = {packed.at, packed.end - packed.at, 0}, output = {to, UNPACKED_BYTES, 0};
  static const char zstd[] = "libzstd.so.1";
  void *(*create)(void) = function_of(zstd, "ZSTD_createDStream");
  size_t (*unpack)(void *, struct zstd_buffer *, struct zstd_buffer *) =
      function_of(zstd, "ZSTD_decompressStream");
  size_t (*destroy)(void *) = function_of(zstd, "ZSTD_freeDStream");
  if (!create)
    return 0;
  void *stream = allocated(create());
  unpack(stream, &output, &input);
  destroy(stream);
  return output.position;
}

// After the magic come a version, the method, from version 2 on the bundle's size, the unpacked size and a
// hash. Version 3 has sizes of 64 bits. Returns the bundle's size, or 0 if it does not say.
static size_t read_compressed(struct bytes bytes, char targets[TARGET_LIST_BYTES]) {
  enum { ZLIB, ZSTD };
  uint16_t version = 0, method = 0;
  uint64_t size = 0, unused;
  take(&bytes, &version, sizeof version);
  take(&bytes, &method, sizeof method);
  size_t width = version == 3 ? sizeof(uint64_t) : sizeof(uint32_t);
  if (version < 1 || version > 3 || method > ZSTD || !take(&bytes, &size, version == 1 ? 0 : width) ||
      !take(&bytes, &unused, width) || !take(&bytes, &unused, sizeof unused))
    return 0;
  char *start = allocated(malloc(UNPACKED_BYTES));
  struct bytes unpacked = {start, start + (method == ZLIB ? unpack_zlib : unpack_zstd)(bytes, start)};
  if (take_magic(&unpacked, plain_magic))
    read_plain(unpacked, targets);
  free(start);
  return size;
}

// Returns the size of the bundle that starts here, or 0 if that is not known.
static size_t visit_bundle(struct bytes bytes, bundle_visitor *visit, void *context) {
  char targets[TARGET_LIST_BYTES] = "";
  size_t size = take_magic(&bytes, plain_magic)        ? read_plain(bytes, targets)
                : take_magic(&bytes, compressed_magic) ? read_compressed(bytes, targets)
                                                       : 0;
  if (*targets)
    visit(targets, context);
  return size;
}

void bundles_visit_section(const char *section, size_t size, bundle_visitor *visit, void *context) {
  for (size_t offset = 0, step; offset < size; offset += step) {
    step = visit_bundle((struct bytes){section + offset, section + size}, visit, context);
    step = step && step <= size - offset ? step : 1;
  }
}

// What a module gives __hipRegisterFatBinary. The linker puts all of a module's side by side.
struct fat_binary {
  uint32_t magic, version;
  const char *bundle;
  const void *unused;
};
enum { FAT_BINARY_MAGIC = 0x48495046 };

struct bundle_list {
  struct bytes *bundles;
  size_t count;
};

static struct bytes segment_bytes(const struct dl_phdr_info *module, int index) {
  const Elf64_Phdr *segment = &module->dlpi_phdr[index];
  const char *start = (const char *)module->dlpi_addr + segment->p_vaddr;
  return (struct bytes){
      start, start + (segment->p_type == PT_LOAD && segment->p_flags & PF_R ? segment->p_filesz : 0)};
}

// HIP's own library has the function's name too, but no bundle, and takes milliseconds to search.
static bool registers_device_code(const struct dl_phdr_info *module) {
  static const char function[] = "\0__hipRegisterFatBinary", runtime[] = "libamdhip64.";
  uintptr_t table = 0, size = 0, soname = 0;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
      continue;
    for (const Elf64_Dyn *entry = (const Elf64_Dyn *)segment_bytes(module, i).at; entry->d_tag; entry++) {
      table = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : table;
      size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
      soname = entry->d_tag == DT_SONAME ? entry->d_un.d_val : soname;
    }
  }
  // The loader has added the module's address to the table's, unless it could not write there.
  const char *names = (const char *)(table < module->dlpi_addr ? module->dlpi_addr + table : table);
  return table && strncmp(names + soname, runtime, strlen(runtime)) != 0 &&
         memmem(names, size, function, sizeof function);
}

static bool add_if_fat_binary(const struct dl_phdr_info *module, const char *at, struct bundle_list *list) {
  const struct fat_binary *binary = (const struct fat_binary *)at;
  for (int i = 0; binary->magic == FAT_BINARY_MAGIC && binary->version == 1 && i < module->dlpi_phnum; i++) {
    struct bytes segment = segment_bytes(module, i);
    if (binary->bundle >= segment.at && binary->bundle < segment.end) {
      list->bundles = allocated(reallocarray(list->bundles, list->count + 1, sizeof *list->bundles));
      list->bundles[list->count++] = (struct bytes){binary->bundle, segment.end};
      return true;
    }
  }
  return false;
}

// Section headers are not in memory. The search goes backwards, as what it wants lies after the device code,
// which can take gigabytes. It reads what lies between a program's variables, too.
__attribute__((no_sanitize("address", "thread"))) static int list_bundles(struct dl_phdr_info *module,
                                                                          size_t size, void *list) {
  for (int i = registers_device_code(module) ? module->dlpi_phnum - 1 : -1; i >= 0; i--) {
    struct bytes segment = segment_bytes(module, i);
    const char *at = segment.end - (uintptr_t)segment.end % sizeof(void *) - sizeof(struct fat_binary);
    while (at >= segment.at &&
           !(*(const uint32_t *)at == FAT_BINARY_MAGIC && add_if_fat_binary(module, at, list)))
      at -= sizeof(void *);
    if (at < segment.at)
      continue;
    do
      at -= sizeof(struct fat_binary);
    while (at >= segment.at && *(const uint32_t *)at == FAT_BINARY_MAGIC &&
           add_if_fat_binary(module, at, list));
    break;
  }
  return 0;
}

// They are read afterwards, as dlopen must not be called inside dl_iterate_phdr.
void bundles_visit_process(bundle_visitor *visit, void *context) {
  struct bundle_list list = {0};
  dl_iterate_phdr(list_bundles, &list);
  for (size_t i = 0; i < list.count; i++)
    visit_bundle(list.bundles[i], visit, context);
  free(list.bundles);
}
