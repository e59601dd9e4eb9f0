// Parses arbitrary bytes as a record file, and judges what is readable in them.
#include "cli/analysis/binary/cxx_names.h"
#include "cli/analysis/frameworks/tests.h"
#include "cli/analysis/judge/judge.h"

#include <stdlib.h>
#include <string.h>

// These stand in for all that reads binaries: the input would choose which files to open.
const struct site *site_table_find(G_GNUC_UNUSED struct site_table *table, const struct record_file *file,
                                   uint32_t site_id, G_GNUC_UNUSED int error) {
  static struct frame frame = {.place = "sort.hip:41"};
#define SITE(...) \
  { .frame_count = 1, .frames = &frame, .handler = &frame, __VA_ARGS__ }
  static const struct site made_up[] = {
      SITE(.call = "hipGetLastError", .identity = "a", .test = "A", .result_used = true),
      SITE(.call = "hipExtGetLastError", .identity = "b", .test = "B", .result_used = true),
      SITE(.call = "hipMalloc", .identity = "c")};
  const struct entry *site = record_file_entry(file, site_id, RECORD_SITE);
  g_assert(site);
  return &made_up[strlen(site->text[SITE_CALL]) % G_N_ELEMENTS(made_up)];
}

const char *short_function_name(const char *symbol) {
  return symbol;
}

bool site_goes_straight_to(const struct site *site, const struct site *next, uint64_t calls_later) {
  return !site->result_used && next->result_used && calls_later == 1;
}

bool site_is_reference(const struct site *first) {
  return g_str_equal(first->identity, "b");
}

bool site_is_reference_for(const struct site *first, const struct site *second) {
  return first == second;
}

bool site_tells_apart(const struct site *site, G_GNUC_UNUSED int other) {
  return site->result_used;
}

bool tests_differ(const char *one, const char *other) {
  return one && other && one != other;
}

static void found(G_GNUC_UNUSED void *context, const struct incident *incident) {
  g_assert(incident->count && incident->subject && incident->origin && incident->meaning && incident->fix);
  g_assert(incident->reader || (incident->kind != KIND_STALE && incident->kind != KIND_NOT_READY));
}

static void check_within(const void *start, size_t length, const char *bytes, size_t size) {
  g_assert((const char *)start >= bytes && (const char *)start + length <= bytes + size);
}

static void parse_and_judge(const char *bytes, size_t size) {
  struct record_file file = record_file_parse(bytes, size);
  for (guint i = 0; i < file.entries->len; i++) {
    const struct entry *entry = &g_array_index(file.entries, struct entry, i);
    check_within(entry->frames, entry->frame_count * sizeof *entry->frames, bytes, size);
    for (size_t text = 0; text < RECORD_MAX_STRINGS; text++)
      if (*entry->text[text] && entry->text[text] != entry->text[NOTE_CAUSE])
        check_within(entry->text[text], strlen(entry->text[text]) + 1, bytes, size);
  }
  judge_process(&(struct judge){.file = &file, .found = found});
  record_file_clear(&file);
}

// Else no mutation would get past the checksums.
static void mend_checksums(char *bytes, size_t size) {
  for (size_t at = offsetof(struct record_header, size); at + sizeof(struct record_entry) <= size;
       at += RECORD_ALIGNMENT) {
    struct record_entry *entry = (void *)(bytes + at);
    if (entry->magic == RECORD_ENTRY_MAGIC && entry->size >= sizeof *entry && entry->size <= size - at)
      entry->checksum = record_checksum(entry);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size)
    return 0;
  char *bytes = g_malloc(size);
  memcpy(bytes, data, size);
  parse_and_judge(bytes, size);
  mend_checksums(bytes, size);
  parse_and_judge(bytes, size);
  g_free(bytes);
  return 0;
}
