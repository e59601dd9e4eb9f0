#include "cli/analysis/records/folder.h"

#include "cli/input.h"
#include "cli/intern.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DAMAGED "damaged-records"
#define NEWER "newer-records"
#define DROPPED "dropped-events"

GHashTable *visited_set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool is_first_visit(struct folder_reader *reader, const struct stat *status) {
  return g_hash_table_add(reader->visited,
                          g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

G_GNUC_PRINTF(3, 4)
static void note_gap(struct folder_reader *reader, const char *cause, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *note = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  reader->gap(cause, note, reader->context);
}

static void note_gaps(struct folder_reader *reader, const char *path, const struct record_file *file) {
  const struct record_header *header = &file->header;
  switch (file->state) {
  case RECORDS_WHOLE: break;
  case RECORDS_FOREIGN:
    note_gap(reader, DAMAGED, "%s is not a hiperr record file, and was skipped", path);
    return;
  case RECORDS_TOO_NEW:
    note_gap(reader, NEWER,
             "%s has record version %" PRIu32 ", but this hiperr reads up to version %d: use a newer one",
             path, header->version, RECORD_VERSION);
    return;
  case RECORDS_TRUNCATED:
  case RECORDS_DAMAGED:
    note_gap(
        reader, DAMAGED,
        "%s is %s; its %u readable entries are reported, but a failure whose read is missing looks leaked or lost",
        path, file->state == RECORDS_DAMAGED ? "damaged" : "truncated", file->entries->len);
    break;
  }

  if (header->dropped && header->write_errno)
    note_gap(reader, DROPPED, "%" PRIu64 " events were dropped, as %s could not be written: %s",
             header->dropped, path, g_strerror(header->write_errno));
  else if (header->dropped)
    note_gap(reader, DROPPED, "%" PRIu64 " events were dropped, as %s reached the cap of its size",
             header->dropped, path);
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

static void read_records(struct folder_reader *reader, const char *path, uint64_t size) {
  reader->files++;
  if (size > RECORD_MAX_BYTES) {
    note_gap(reader, DAMAGED, "the record file %s is larger than the limit of %" PRIu64 " GiB", path,
             RECORD_MAX_BYTES >> 30);
    return;
  }
  bool is_running = is_locked(path); // asked first, as the process may write more and then end
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) bytes = read_file("record file", path, RECORD_MAX_BYTES, &error);
  if (!bytes) {
    note_gap(reader, DAMAGED, "%s", error->message);
    return;
  }
  struct record_file file = record_file_parse(bytes->str, bytes->len);
  file.is_running = is_running;
  note_gaps(reader, path, &file);
  if (file.entries->len)
    reader->visit(&file, reader->context);
  record_file_clear(&file);
}

// Reads the files, and queues the folders.
static bool read_level(struct folder_reader *reader, const char *folder, GQueue *below, GError **error) {
  DIR *listing = opendir(folder);
  if (!listing)
    return refuse(error, "cannot read the record folder %s: %s", folder, g_strerror(errno));
  g_autoptr(GHashTable) names = text_set_new();
  for (const struct dirent *item; (item = readdir(listing));)
    if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
      text_set_add(names, item->d_name);
  closedir(listing);

  g_autoptr(GPtrArray) sorted = text_set_sorted(names);
  for (guint i = 0; i < sorted->len; i++) {
    g_autofree char *path = g_build_filename(folder, sorted->pdata[i], NULL);
    bool has_suffix = g_str_has_suffix(path, RECORD_SUFFIX);
    struct stat status;
    if (stat(path, &status)) {
      if (has_suffix)
        note_gap(reader, DAMAGED, "cannot read the record file %s: %s", path, g_strerror(errno));
    } else if (S_ISDIR(status.st_mode) && is_first_visit(reader, &status)) {
      g_queue_push_tail(below, g_steal_pointer(&path));
    } else if (S_ISREG(status.st_mode) && has_suffix && is_first_visit(reader, &status)) {
      read_records(reader, path, (uint64_t)status.st_size);
    }
  }
  return true;
}

bool folder_read(struct folder_reader *reader, const char *folder, GError **error) {
  GQueue below = G_QUEUE_INIT;
  if (!read_level(reader, folder, &below, error))
    return false;
  for (char *next; (next = g_queue_pop_head(&below)); g_free(next)) {
    g_autoptr(GError) problem = NULL;
    if (!read_level(reader, next, &below, &problem))
      note_gap(reader, DAMAGED, "%s", problem->message);
  }
  return true;
}
