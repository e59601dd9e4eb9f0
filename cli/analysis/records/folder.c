#include "cli/analysis/records/folder.h"

#include "cli/analysis/records/old_formats.h"
#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

GHashTable *visited_set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool is_first_visit(GHashTable *visited, const struct stat *status) {
  return g_hash_table_add(visited,
                          g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static int compare_names(const FTSENT **one, const FTSENT **other) {
  return strcmp((*one)->fts_name, (*other)->fts_name);
}

GPtrArray *folder_list(const char *folder, GHashTable *visited, struct gaps *gaps, GError **error) {
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  FTS *tree = descriptor < 0 || close(descriptor)
                  ? NULL
                  : fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, compare_names);
  if (!tree) {
    refuse(error, "cannot read the record folder %s: %s", folder, g_strerror(errno));
    return NULL;
  }
  g_autoptr(GHashTable) seen = visited ? g_hash_table_ref(visited) : visited_set_new();
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (FTSENT *item; (item = fts_read(tree));) {
    int kind = item->fts_info;
    if (kind == FTS_D && !is_first_visit(seen, item->fts_statp))
      fts_set(tree, item, FTS_SKIP);
    else if (kind == FTS_F && is_first_visit(seen, item->fts_statp))
      g_ptr_array_add(paths, g_strdup(item->fts_path));
    else if (kind == FTS_DNR ||
             ((kind == FTS_NS || kind == FTS_SLNONE) && g_str_has_suffix(item->fts_name, RECORD_SUFFIX)))
      add_gap(gaps, GAP_DAMAGED_RECORDS, NULL, "cannot read the record %s %s: %s",
              kind == FTS_DNR ? "folder" : "file", item->fts_path,
              g_strerror(kind == FTS_SLNONE ? ENOENT : item->fts_errno));
  }
  fts_close(tree);
  return paths;
}

static void add_gaps_of(const struct record_file *file, const char *path, struct gaps *gaps) {
  const struct record_header *header = &file->header;
  switch (file->state) {
  case RECORDS_WHOLE: break;
  case RECORDS_FOREIGN:
    add_gap(gaps, GAP_DAMAGED_RECORDS, NULL, "%s is not a hiperr record file, and was skipped", path);
    return;
  case RECORDS_TOO_NEW:
    add_gap(gaps, GAP_NEWER_RECORDS, NULL,
            "%s has record version %" PRIu32 ", but this hiperr reads up to version %d", path,
            header->version, RECORD_VERSION);
    return;
  case RECORDS_TRUNCATED:
  case RECORDS_DAMAGED:
    add_gap(gaps, GAP_DAMAGED_RECORDS, NULL, "%s is %s; its %u readable entries are reported", path,
            file->state == RECORDS_DAMAGED ? "damaged" : "truncated", file->entries->len);
    break;
  }

  if (header->dropped && header->write_errno)
    add_gap(gaps, GAP_DROPPED_EVENTS, NULL, "%" PRIu64 " events were dropped, as %s could not be written: %s",
            header->dropped, path, g_strerror(header->write_errno));
  else if (header->dropped)
    add_gap(gaps, GAP_DROPPED_EVENTS, NULL,
            "%" PRIu64 " events were dropped, as %s reached the cap of its size", header->dropped, path);
}

// A process holds a lock on its file for as long as it lives.
static bool is_locked(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  struct flock lock = {.l_type = F_RDLCK};
  bool is_held = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(file);
  return is_held;
}

// They lie beside the record file, wherever that has been moved.
static void locate_code_objects(struct record_file *file, const char *path) {
  g_autofree char *relative = g_path_get_dirname(path);
  g_autofree char *folder = realpath(relative, NULL);
  for (guint i = 0; folder && i < file->entries->len; i++) {
    struct entry *entry = &g_array_index(file->entries, struct entry, i);
    if (entry->type != RECORD_MODULE || !entry->module->is_code_object)
      continue;
    char *copy = g_build_filename(folder, basename(entry->text[MODULE_PATH]), NULL);
    g_ptr_array_add(file->memory, copy);
    entry->text[MODULE_PATH] = copy;
  }
}

struct record_file *record_file_load(const char *path, struct gaps *gaps) {
  struct stat status;
  if (stat(path, &status) == 0 && (uint64_t)status.st_size > RECORD_MAX_BYTES) {
    add_gap(gaps, GAP_DAMAGED_RECORDS, NULL, "the record file %s is larger than the limit of %" PRIu64 " GiB",
            path, RECORD_MAX_BYTES >> 30);
    return NULL;
  }
  bool is_running = is_locked(path); // asked first, as the process may write more and then end
  g_autoptr(GError) error = NULL;
  GString *bytes = read_file("record file", path, RECORD_MAX_BYTES, &error);
  if (!bytes) {
    add_gap(gaps, GAP_DAMAGED_RECORDS, NULL, "%s", error->message);
    return NULL;
  }
  struct record_file *file = g_new(struct record_file, 1);
  *file = record_file_parse_any_version(bytes->str, bytes->len);
  g_ptr_array_add(file->memory, g_string_free(bytes, false));
  file->is_running = is_running;
  locate_code_objects(file, path);
  add_gaps_of(file, path, gaps);
  if (!file->entries->len)
    g_clear_pointer(&file, record_file_free);
  return file;
}

void record_file_free(struct record_file *file) {
  record_file_clear(file);
  g_free(file);
}
