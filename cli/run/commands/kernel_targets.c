// The layout is that of clang's offload bundles: a magic text, a count, and for each code object its offset,
// its size and its id.
#include "cli/run/commands/kernel_targets.h"

#include <string.h>

#include "cli/text.h"

#define MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define TRIPLE "-amd-amdhsa-"

static bool take(const char **at, const char *end, void *value, size_t size) {
  if ((size_t)(end - *at) < size)
    return false;
  memcpy(value, *at, size);
  *at += size;
  return true;
}

// Returns where to look for the next bundle.
static const char *read_bundle(const char *start, const char *end, GHashTable *targets) {
  const char *at = start + strlen(MAGIC);
  uint64_t count = 0, extent = 0;
  struct {
    uint64_t offset, size, id_size;
  } entry;
  char id[256];
  take(&at, end, &count, sizeof count);
  while (count-- && take(&at, end, &entry, sizeof entry) && entry.id_size < sizeof id &&
         take(&at, end, id, entry.id_size)) {
    id[entry.id_size] = '\0';
    const char *target = strstr(id, TRIPLE);
    if (target)
      text_set_add(targets, target + strlen(TRIPLE) + (target[strlen(TRIPLE)] == '-'));
    extent = MAX(extent, entry.offset + entry.size);
  }
  return MAX(at, start + MIN(extent, (uint64_t)(end - start)));
}

// A feature that a target does not name may be on or off.
static bool may_fit(const char *target, const char *gpu) {
  if (strstr(target, "generic") || !g_str_has_prefix(target, "gfx"))
    return true;
  g_auto(GStrv) wanted = g_strsplit(target, ":", -1);
  g_auto(GStrv) given = g_strsplit(gpu, ":", -1);
  for (char **part = wanted; *part; part++)
    if (!g_strv_contains((const char *const *)given, *part))
      return false;
  return true;
}

char *targets_if_none_fits(const struct binary *file, const char *gpu) {
  const Elf_Data *section = binary_section(file, ".hip_fatbin");
  if (!section)
    return NULL;
  g_autoptr(GHashTable) targets = text_set_new();
  const char *end = (const char *)section->d_buf + section->d_size;
  for (const char *at = section->d_buf; (at = memmem(at, end - at, MAGIC, strlen(MAGIC)));)
    at = read_bundle(at, end, targets);

  g_autoptr(GPtrArray) sorted = text_set_sorted(targets);
  for (unsigned i = 0; i < sorted->len; i++)
    if (may_fit(sorted->pdata[i], gpu))
      return NULL;
  g_ptr_array_add(sorted, NULL);
  return sorted->len > 1 ? g_strjoinv(", ", (char **)sorted->pdata) : NULL;
}
