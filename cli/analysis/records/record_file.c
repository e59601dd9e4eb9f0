#include "cli/analysis/records/record_file.h"

#include "cli/numbers.h"
#include "common/names.h"

#include <stdlib.h>
#include <string.h>

// Each costs a checksum, so a file made of nothing else would take minutes.
enum { MAX_BAD_CHECKSUMS = 10000 };

// The least that an entry holds. From version 2 on, each also states the size of its structure.
static const struct {
  size_t body_size;
  size_t text_count;
} layouts[] = {
    [RECORD_PROCESS] = {sizeof(struct record_process), 4},
    [RECORD_MODULE] = {sizeof(struct record_module), 2},
    [RECORD_STACK] = {0, 0},
    [RECORD_SITE] = {sizeof(struct record_site), 2},
    [RECORD_FAILURE] = {sizeof(struct record_failure), 2},
    [RECORD_STEP] = {sizeof(struct record_step), 0},
    [RECORD_ALLOCATION] = {sizeof(struct record_allocation), 0},
    [RECORD_NOTE] = {0, 1},
    [RECORD_THREAD] = {sizeof(struct record_share), 0},
    [RECORD_SHARE] = {sizeof(struct record_share), 0},
    [RECORD_PYTHON_FRAME] = {sizeof(struct record_python_frame), 2},
};

static int compare_id(const void *id, const void *entry) {
  return COMPARE(*(const uint32_t *)id, ((const struct entry *)entry)->id);
}

static struct entry *find(const struct record_file *file, uint32_t id) {
  GArray *entries = file->entries;
  return entries->len ? bsearch(&id, entries->data, entries->len, sizeof(struct entry), compare_id) : NULL;
}

const struct entry *record_file_entry(const struct record_file *file, uint32_t id, enum record_type type) {
  const struct entry *entry = find(file, id);
  return entry && entry->type == type ? entry : NULL;
}

const struct entry *record_file_parent(const struct record_file *file, const struct record_step *step) {
  const struct entry *failure = record_file_entry(file, step->parent, RECORD_FAILURE);
  return failure ? failure : record_file_entry(file, step->parent, RECORD_STEP);
}

static bool references_hold(const struct record_file *file, const struct entry *entry, unsigned references) {
  switch (entry->type) {
  case RECORD_SITE: return true;
  case RECORD_FAILURE: return record_file_entry(file, entry->failure->site, RECORD_SITE);
  case RECORD_ALLOCATION: return record_file_entry(file, entry->allocation->site, RECORD_SITE);
  case RECORD_STEP:
    return record_file_entry(file, entry->step->site, RECORD_SITE) && record_file_parent(file, entry->step);
  default: break;
  }
  const uint32_t *words = entry->body;
  for (size_t i = 0; references >> i; i++)
    if (references >> i & 1 && (i >= entry->body_size / sizeof *words || (words[i] && !find(file, words[i]))))
      return false;
  return true;
}

static const char *cause_in_version_1(const char *sentence) {
  static const char *const causes[][2] = {{" is newer than this hiperr", CAUSE_UNKNOWN_FUNCTION},
                                          {"RTLD_DEEPBIND", CAUSE_DEEPBIND},
                                          {"HIPERR_FAIL: ", CAUSE_SETTING},
                                          {"no runtime is loaded", CAUSE_NO_RUNTIME}};
  for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
    if (strstr(sentence, causes[i][0]))
      return causes[i][1];
  return CAUSE_SECOND_RUNTIME;
}

static bool decode(const struct record_entry *raw, struct entry *entry) {
  bool has_layout = raw->type < G_N_ELEMENTS(layouts);
  size_t size = raw->size - sizeof *raw;
  size_t at = MAX(raw->structure_size, has_layout ? layouts[raw->type].body_size : 0);
  if (at > size)
    return false;
  *entry = (struct entry){.id = raw->id,
                          .type = raw->type,
                          .counters = raw->counters,
                          .body = raw + 1,
                          .body_size = (uint32_t)at};
  if (entry->type == RECORD_STACK) {
    entry->frame_count = (uint32_t)MIN(size / sizeof *entry->frames, RECORD_MAX_FRAMES);
    at = size;
  }
  for (size_t i = 0; i < RECORD_MAX_STRINGS; i++) {
    bool is_present = at < size || (has_layout && i < layouts[raw->type].text_count);
    entry->text[i] = is_present ? (const char *)entry->body + at : "";
    at += is_present ? strnlen(entry->text[i], size - at) + 1 : 0;
    if (at > size)
      return false;
  }
  if (entry->type == RECORD_NOTE && !*entry->text[NOTE_CAUSE])
    entry->text[NOTE_CAUSE] = cause_in_version_1(entry->text[NOTE_SENTENCE]);
  return true;
}

static void add_tally(struct record_file *file, const struct record_counters *counters) {
  struct record_tally tally;
  memcpy(&tally, counters, sizeof tally);
  uint64_t calls = add_counts(add_counts(tally.calls, tally.reads), tally.running != 0);
  file->coverage.calls = add_counts(file->coverage.calls, calls);
  file->coverage.reads = add_counts(file->coverage.reads, tally.reads);
  const char *running = tally.running ? function_with_tag(tally.running) : NULL;
  if (running && !g_ptr_array_find(file->running_calls, running, NULL))
    g_ptr_array_add(file->running_calls, (void *)running);
}

static void count_failures(struct record_file *file) {
  for (guint i = 0; i < file->entries->len; i++) {
    const struct entry *entry = &g_array_index(file->entries, struct entry, i);
    uint64_t own = entry->counters.count - MIN(entry->counters.count, entry->counters.repeats);
    if (entry->type == RECORD_FAILURE && !(entry->failure->flags & FAILURE_NOT_READY))
      file->coverage.failures = add_counts(file->coverage.failures, own);
  }
}

static bool add_share(struct record_file *file, const struct entry *share) {
  struct entry *whole = find(file, ((const struct record_share *)share->body)->entry);
  if (!whole)
    return false;
  whole->counters.count = add_counts(whole->counters.count, share->counters.count);
  whole->counters.repeats = add_counts(whole->counters.repeats, share->counters.repeats);
  whole->counters.untracked = add_counts(whole->counters.untracked, share->counters.untracked);
  return true;
}

static bool add_entry(struct record_file *file, const struct record_entry *raw) {
  GArray *entries = file->entries;
  struct entry entry;
  if (raw->id <= (entries->len ? g_array_index(entries, struct entry, entries->len - 1).id : 0) ||
      !decode(raw, &entry) || !references_hold(file, &entry, raw->references))
    return false;
  if (entry.type == RECORD_PROCESS) {
    file->has_exited = !file->coverage.is_known || entry.counters.count;
    file->exit_status = (uint8_t)entry.counters.repeats;
  }
  if (entry.type == RECORD_SHARE)
    return add_share(file, &entry);
  if (entry.type == RECORD_THREAD)
    add_tally(file, &entry.counters);
  else
    g_array_append_val(entries, entry);
  return true;
}

static bool has_entry_shape(const struct record_entry *raw) {
  return raw->magic == RECORD_ENTRY_MAGIC && raw->size >= sizeof *raw &&
         raw->size <= RECORD_MAX_ENTRY_BYTES && raw->size % RECORD_ALIGNMENT == 0;
}

// Returns the end of the last readable entry.
static size_t parse_entries(struct record_file *file, const char *bytes, size_t start, size_t size) {
  size_t bad_checksums = 0;
  size_t expected = start; // where the next entry of a whole file starts
  for (size_t at = start; at + sizeof(struct record_entry) <= size && bad_checksums < MAX_BAD_CHECKSUMS;) {
    const struct record_entry *raw = (const void *)(bytes + at);
    bool fits = has_entry_shape(raw) && raw->size <= size - at;
    if (fits && raw->checksum == record_checksum(raw)) {
      if (!add_entry(file, raw) || at != expected)
        file->state = RECORDS_DAMAGED;
      expected = at += raw->size;
      continue;
    }
    if (fits) {
      file->state = RECORDS_DAMAGED;
      bad_checksums++;
    }
    at += RECORD_ALIGNMENT;
  }
  return expected;
}

struct record_file record_file_parse(const char *bytes, size_t size) {
  struct record_file file = {.entries = g_array_new(false, false, sizeof(struct entry)),
                             .running_calls = g_ptr_array_new()};
  bool has_magic = !memcmp(bytes, &(uint64_t){RECORD_MAGIC}, MIN(size, sizeof file.header.magic));
  if (has_magic)
    memcpy(&file.header, bytes, MIN(size, sizeof file.header));
  if (file.header.version > RECORD_VERSION) {
    file.state = RECORDS_TOO_NEW;
    return file;
  }
  size_t start = sizeof file.header;
  if (file.header.version < 2) {
    start = offsetof(struct record_header, size);
    file.header.size = size;
  }
  if (!file.header.version && size >= start)
    file.state = RECORDS_DAMAGED;
  file.coverage.is_known = file.header.version >= 2;

  // A process that is killed or still running may have written past the size that it has stated.
  size_t end = parse_entries(&file, bytes, start, size);
  if (file.state == RECORDS_WHOLE && (end < file.header.size || file.header.size <= start))
    file.state = RECORDS_TRUNCATED;
  count_failures(&file);
  if (!has_magic && !file.entries->len)
    file.state = RECORDS_FOREIGN;
  return file;
}

void record_file_clear(struct record_file *file) {
  g_array_unref(file->entries);
  g_ptr_array_unref(file->running_calls);
}
