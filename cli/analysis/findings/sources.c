#include "cli/analysis/findings/sources.h"

#include "cli/input.h"
#include "common/hash.h"

enum { MAX_SOURCE_BYTES = 64 << 20 };

struct sources {
  const struct report_options *options;
  GHashTable *files; // by interned path, an array of struct source_line
};

struct sources *sources_new(const struct report_options *options) {
  struct sources *sources = g_new(struct sources, 1);
  *sources =
      (struct sources){options, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  return sources;
}

static GString *read_source(const char *file, const struct report_options *options) {
  const char *root = g_path_is_absolute(file) ? options->sysroot : options->source_root;
  g_autofree char *rooted = root ? g_build_filename(root, file, NULL) : NULL;
  const char *path = rooted && g_file_test(rooted, G_FILE_TEST_IS_REGULAR) ? rooted : file;
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_file("source", path, MAX_SOURCE_BYTES, NULL) : NULL;
}

static bool starts_a_character(char byte) {
  return (byte & 0xc0) != 0x80 && byte != '\r';
}

static GArray *read_lines(const char *file, const struct report_options *options) {
  GArray *lines = g_array_new(false, false, sizeof(struct source_line));
  g_autoptr(GString) source = read_source(file, options);
  bool is_python = g_str_has_suffix(file, ".py"), in_comment = false;
  struct source_line line = {.hash = HASH_SEED};
  for (size_t i = 0; source && i <= source->len; i++) {
    const char *at = source->str + i;
    if (*at == '\n' || i == source->len) {
      g_array_append_val(lines, line);
      line = (struct source_line){.hash = HASH_SEED};
      in_comment = false;
      continue;
    }
    in_comment |= is_python ? at[0] == '#' : at[0] == '/' && at[1] == '/';
    line.width += starts_a_character(*at);
    if (!in_comment && !g_ascii_isspace(*at))
      line.hash = hash_bytes(line.hash, at, 1);
  }
  return lines;
}

const struct source_line *sources_line(struct sources *sources, const struct frame *frame) {
  if (!frame->file || !frame->line)
    return NULL;
  GArray *lines = g_hash_table_lookup(sources->files, frame->file);
  if (!lines) {
    lines = read_lines(frame->file, sources->options);
    g_hash_table_insert(sources->files, (void *)frame->file, lines);
  }
  return (guint)frame->line <= lines->len ? &g_array_index(lines, struct source_line, frame->line - 1) : NULL;
}
