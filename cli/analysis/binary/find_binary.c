#include "cli/analysis/binary/find_binary.h"

#include "cli/input.h"
#include "cli/text.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/stat.h>

static bool has_build_id(const struct binary *binary, const char *expected) {
  const void *bytes = NULL;
  ssize_t size = dwelf_elf_gnu_build_id(binary->elf, &bytes);
  g_autoptr(GString) actual = g_string_new(NULL);
  for (ssize_t i = 0; i < size; i++)
    g_string_append_printf(actual, "%02x", ((const uint8_t *)bytes)[i]);
  return g_str_equal(actual->str, expected);
}

// libdwfl has such a search, but would go on to ask a debuginfod server.
static struct binary *open_debug_file(const struct binary *binary, const char *build_id,
                                      const char *sysroot) {
  g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
  if (strlen(build_id) > 2) {
    char *by_id = g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", build_id, build_id + 2);
    if (sysroot)
      g_ptr_array_add(candidates, g_build_filename(sysroot, by_id, NULL));
    g_ptr_array_add(candidates, by_id);
  }
  GElf_Word checksum = 0;
  const char *link = dwelf_elf_gnu_debuglink(binary->elf, &checksum);
  if (link) {
    g_autofree char *folder = g_path_get_dirname(binary->path);
    g_ptr_array_add(candidates, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(candidates, g_build_filename(folder, link, NULL));
  }

  for (guint i = 0; i < candidates->len; i++) {
    g_autoptr(scoped_binary) debug = binary_open(candidates->pdata[i]);
    if (debug && has_build_id(debug, build_id))
      return g_steal_pointer(&debug);
  }
  return NULL;
}

static bool is_what_ran(const struct binary *binary, bool is_copy, const char *build_id,
                        const struct record_module *recorded) {
  if (!has_build_id(binary, build_id))
    return false;
  if (*build_id || !recorded->file_size)
    return true;
  struct stat status;
  return !stat(binary->path, &status) && (uint64_t)status.st_size == recorded->file_size &&
         (is_copy || status.st_mtime == recorded->modified_seconds);
}

struct binary *find_binary(const char *path, const char *build_id, const struct record_module *recorded,
                           const char *sysroot, GError **error) {
  g_autofree char *in_tree = sysroot ? g_build_filename(sysroot, path, NULL) : NULL;
  g_autofree char *at_top = sysroot ? g_build_filename(sysroot, file_name(path), NULL) : NULL;
  const char *candidates[] = {in_tree, at_top, path};
  const char *rebuilt = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
    g_autoptr(scoped_binary) binary = candidates[i] ? binary_open(candidates[i]) : NULL;
    if (!binary)
      continue;
    if (is_what_ran(binary, candidates[i] != path, build_id, recorded)) {
      binary->debug = open_debug_file(binary, build_id, sysroot);
      return g_steal_pointer(&binary);
    }
    rebuilt = rebuilt ? rebuilt : candidates[i];
  }
  if (rebuilt)
    refuse(error, "%s was rebuilt or replaced since the run", rebuilt);
  else
    refuse(error, "%s is missing or unreadable", path);
  return NULL;
}
