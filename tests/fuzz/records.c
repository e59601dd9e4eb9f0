// Parses arbitrary bytes as a record file, and judges what is readable in them.
#include "cli/analysis/binary/cxx_names.h"
#include "cli/analysis/binary/source_files.h"
#include "cli/analysis/frameworks/tests.h"
#include "cli/analysis/judge/judge.h"
#include "cli/analysis/records/old_formats.h"

#include <stdlib.h>
#include <string.h>

// These stand in for all that reads binaries: the input would choose which files to open.
const struct site *site_table_find(G_GNUC_UNUSED struct site_table *table, const struct record_file *file,
                                   uint32_t site_id, G_GNUC_UNUSED int error) {
  static struct frame frame = {.place = "sort.hip:41"};
#define SITE(...) \
  { .frame_count = 1, .frames = &frame, .handler = &frame, __VA_ARGS__ }
  static const struct site made_up[] = {
      SITE(.call = "hipGetLastError", .identity = "a", .test = "A",
           .result = {.use = USE_USED, .is_tested = true, .reason = "is used"}),
      SITE(.call = "hipExtGetLastError", .identity = "b", .test = "B",
           .result = {.use = USE_USED, .is_tested = true, .reason = "is used"}),
      SITE(.call = "hipMalloc", .identity = "c",
           .result = {.use = USE_DROPPED, .is_tested = false, .reason = "is dropped"})};
  const struct entry *site = record_file_entry(file, site_id, RECORD_SITE);
  g_assert(site);
  return &made_up[strlen(site->text[SITE_CALL]) % G_N_ELEMENTS(made_up)];
}

const char *short_function_name(const char *symbol) {
  return symbol;
}

GArray *frames_in_code_object(const char *path, uint64_t address) {
  struct frame frame = {.file = "sort.hip", .line = *path & 1, .offset = address, .place = "sort.hip:12"};
  return g_array_append_val(g_array_new(false, false, sizeof frame), frame);
}

const char *source_files_line(G_GNUC_UNUSED const char *file, G_GNUC_UNUSED int line) {
  return NULL;
}

bool site_goes_straight_to(const struct site *site, const struct site *next, uint64_t calls_later) {
  return site->result.use == USE_DROPPED && next != site && calls_later == 1;
}

bool site_is_paired_with(const struct site *first, const struct site *later) {
  return first == later;
}

bool site_tells_apart(const struct site *site, G_GNUC_UNUSED int other) {
  return site->result.is_tested;
}

bool tests_differ(const char *one, const char *other) {
  return one && other && one != other;
}

static void found(G_GNUC_UNUSED void *context, const struct incident *incident) {
  g_assert(incident->count && incident->subject && incident->origin && incident->meaning && incident->fix);
  g_assert(incident->reader || (incident->kind != KIND_STALE && incident->kind != KIND_NOT_READY));
}

static void noted(G_GNUC_UNUSED void *context, const struct incident *note) {
  g_assert(note->count && note->subject && note->meaning);
}

static void parse_and_judge(const char *bytes, size_t size) {
  struct record_file file = record_file_parse_any_version(bytes, size);
  judge_process(&(struct judge){.file = &file, .explains = true, .found = found, .noted = noted});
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
