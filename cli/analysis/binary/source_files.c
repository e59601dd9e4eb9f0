#include "cli/analysis/binary/source_files.h"

#include "cli/input.h"
#include "cli/text.h"

#include <string.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

static const char *absolute_root, *relative_root;
static GHashTable *files; // by interned path, an array of lines

void source_files_look_in(const char *sysroot, const char *source_root) {
  absolute_root = sysroot ? intern(sysroot) : NULL;
  relative_root = source_root ? intern(source_root) : NULL;
}

static GPtrArray *read_lines(const char *file) {
  const char *root = g_path_is_absolute(file) ? absolute_root : relative_root;
  g_autofree char *rooted = root ? g_build_filename(root, file, NULL) : NULL;
  const char *path = rooted && g_file_test(rooted, G_FILE_TEST_IS_REGULAR) ? rooted : file;
  g_autoptr(GString) text =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_file("source", path, MAX_SOURCE_BYTES, NULL) : NULL;
  GPtrArray *lines = g_ptr_array_new();
  if (!text)
    return lines;
  const char *end = text->str + text->len;
  for (const char *at = skip_byte_order_mark(text->str), *next; at <= end; at = next + 1) {
    next = memchr(at, '\n', end - at);
    next = next ? next : end;
    g_ptr_array_add(lines, g_strndup(at, next - at - (next > at && next[-1] == '\r')));
  }
  return lines;
}

const char *source_files_line(const char *file, int line) {
  if (!file || line <= 0)
    return NULL;
  if (!files)
    files = g_hash_table_new(g_str_hash, g_str_equal);
  GPtrArray *lines = g_hash_table_lookup(files, file);
  if (!lines)
    g_hash_table_insert(files, (void *)intern(file), lines = read_lines(file));
  return (guint)line <= lines->len ? lines->pdata[line - 1] : NULL;
}
