#include "cli/analysis/records/record_file.h"

#include "cli/numbers.h"
#include "common/names.h"

#include <stdlib.h>
#include <string.h>

// Each costs a checksum, so a file made of nothing else would take minutes.
enum { MAX_BAD_CHECKSUMS = 10000 };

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

static const struct entry *entry_at(const struct record_file *file, guint index) {
  return &g_array_index(file->entries, struct entry, index);
}

static uint32_t last_id(const struct record_file *file) {
  return file->entries->len ? entry_at(file, file->entries->len - 1)->id : 0;
}

const struct entry *record_file_fault(const struct record_file *file) {
  for (guint i = 0; i < file->entries->len; i++)
    if (entry_at(file, i)->type == RECORD_FAULT)
      return entry_at(file, i);
  return NULL;
}

const struct entry *record_file_refusal(const struct record_file *file, const struct entry *failure) {
  const struct entry *end = entry_at(file, 0) + file->entries->len;
  for (const struct entry *entry = failure; failure->failure->flags & FAILURE_LAUNCH && entry < end; entry++)
    if (entry->type == RECORD_REFUSAL && entry->refusal->failure == failure->id)
      return entry;
  return NULL;
}

static bool has_ended_well(const struct record_launch *launch, const GPtrArray *waits) {
  for (guint i = 0; i < waits->len; i++) {
    const struct record_wait *wait = waits->pdata[i];
    if (wait->device == launch->device && (wait->stream == launch->stream || wait->stream == ALL_STREAMS) &&
        wait->last_number >= launch->last_number)
      return true;
  }
  return false;
}

static int compare_newest_first(const void *one, const void *other) {
  return COMPARE((*(const struct entry *const *)other)->launch->last_number,
                 (*(const struct entry *const *)one)->launch->last_number);
}

GPtrArray *record_file_suspects(const struct record_file *file) {
  g_autoptr(GPtrArray) waits = g_ptr_array_new();
  for (guint i = 0; i < file->entries->len; i++)
    if (entry_at(file, i)->type == RECORD_WAIT)
      g_ptr_array_add(waits, (void *)entry_at(file, i)->wait);
  GPtrArray *suspects = g_ptr_array_new();
  for (guint i = 0; i < file->entries->len; i++) {
    const struct entry *entry = entry_at(file, i);
    if (entry->type == RECORD_LAUNCH && entry->launch->last_number && !has_ended_well(entry->launch, waits))
      g_ptr_array_add(suspects, (void *)entry);
  }
  g_ptr_array_sort(suspects, compare_newest_first);
  return suspects;
}

static bool references_hold(const struct record_file *file, const struct entry *entry) {
  switch (entry->type) {
  case RECORD_FAILURE: return record_file_entry(file, entry->failure->site, RECORD_SITE);
  case RECORD_ALLOCATION: return record_file_entry(file, entry->allocation->site, RECORD_SITE);
  case RECORD_LAUNCH: return record_file_entry(file, entry->launch->site, RECORD_SITE);
  case RECORD_STEP:
    return record_file_entry(file, entry->step->site, RECORD_SITE) && record_file_parent(file, entry->step);
  case RECORD_PYTHON_FRAME: // or a chain of callers could be a circle
    return !entry->python_frame->caller || find(file, entry->python_frame->caller);
  default: return true;
  }
}

static bool decode(const struct record_entry *raw, struct entry *entry) {
  struct record_layout layout = record_layout_of(raw->type);
  size_t size = raw->size - sizeof *raw;
  size_t at = raw->structure_size;
  if (at < layout.size || at > size)
    return false;
  *entry = (struct entry){.id = raw->id,
                          .type = raw->type,
                          .counters = raw->counters,
                          .body = raw + 1,
                          .body_size = (uint32_t)at};
  if (entry->type == RECORD_STACK)
    entry->frame_count = (uint32_t)MIN(at / sizeof *entry->frames, RECORD_MAX_FRAMES);
  for (size_t i = 0; i < RECORD_MAX_STRINGS; i++) {
    bool is_present = i < layout.string_count;
    entry->text[i] = is_present ? (const char *)entry->body + at : "";
    at += is_present ? strnlen(entry->text[i], size - at) + 1 : 0;
    if (at > size)
      return false;
  }
  return true;
}

static bool add_entry(struct record_file *file, const struct record_entry *raw, GPtrArray *threads) {
  struct entry entry;
  if (raw->id <= last_id(file) || !decode(raw, &entry) || !references_hold(file, &entry))
    return false;
  if (entry.type == RECORD_THREAD)
    g_ptr_array_add(threads, (void *)entry.body);
  else
    g_array_append_val(file->entries, entry);
  return true;
}

uint32_t record_file_derive_entry(struct record_file *file, enum record_type type, const void *body,
                                  size_t size, const char *text) {
  if (last_id(file) == UINT32_MAX)
    return 0;
  void *copy = memcpy(g_malloc(size), body, size);
  g_ptr_array_add(file->memory, copy);
  struct entry entry = {.id = last_id(file) + 1,
                        .type = type,
                        .body = copy,
                        .body_size = (uint32_t)size,
                        .frame_count = type == RECORD_STACK,
                        .text = {text, "", "", ""}};
  g_array_append_val(file->entries, entry);
  return entry.id;
}

// Of the modules that have held the address, the last one counts.
static uint32_t site_of_return_address(struct record_file *file, uint64_t address, const char *call) {
  for (guint i = file->entries->len; i-- > 0;) {
    const struct entry *entry = entry_at(file, i);
    if (entry->type != RECORD_MODULE || address < entry->module->start || address >= entry->module->end)
      continue;
    struct record_frame frame = {.module = entry->id, .offset = address - entry->module->bias};
    struct record_site site = {.stack =
                                   record_file_derive_entry(file, RECORD_STACK, &frame, sizeof frame, "")};
    return record_file_derive_entry(file, RECORD_SITE, &site, sizeof site, call);
  }
  return 0;
}

static void add_running_call(struct record_file *file, const struct record_thread *thread) {
  struct running_call call = {.name = function_with_tag(thread->running), .site = thread->running_site};
  if (!call.name)
    return;
  const struct entry *launch = record_file_entry(file, call.site, RECORD_LAUNCH);
  if (launch) {
    call.site = launch->launch->site;
    call.kernel = *launch->text[LAUNCH_KERNEL_NAME] ? launch->text[LAUNCH_KERNEL_NAME] : NULL;
  } else if (!record_file_entry(file, call.site, RECORD_SITE)) {
    call.site = site_of_return_address(file, thread->return_address, call.name);
  }
  g_array_append_val(file->running, call);
}

static void add_thread(struct record_file *file, const struct record_thread *thread) {
  uint64_t calls = add_counts(add_counts(thread->calls, thread->reads), thread->running != 0);
  file->coverage.calls = add_counts(file->coverage.calls, calls);
  file->coverage.reads = add_counts(file->coverage.reads, thread->reads);
  file->coverage.launches = add_counts(file->coverage.launches, thread->launches);
  struct entry *node = find(file, thread->last_node);
  if (node && !file->has_exited && thread->calls == thread->last_node_at)
    node->interrupted++;
  if (thread->running)
    add_running_call(file, thread);
}

static void count_failures(struct record_file *file) {
  for (guint i = 0; i < file->entries->len; i++) {
    const struct entry *entry = entry_at(file, i);
    uint64_t own = entry->counters.count - MIN(entry->counters.count, entry->counters.inherited);
    if (entry->type == RECORD_FAILURE && !(entry->failure->flags & FAILURE_NOT_READY))
      file->coverage.failures = add_counts(file->coverage.failures, own);
  }
}

size_t record_next_entry(const char *bytes, size_t at, size_t size,
                         uint32_t (*checksum)(const struct record_entry *), size_t *bad_checksums) {
  for (; at + sizeof(struct record_entry) <= size && *bad_checksums < MAX_BAD_CHECKSUMS;
       at += RECORD_ALIGNMENT) {
    const struct record_entry *raw = (const void *)(bytes + at);
    if (raw->magic != RECORD_ENTRY_MAGIC || raw->size < sizeof *raw || raw->size % RECORD_ALIGNMENT ||
        raw->size > MIN(RECORD_MAX_ENTRY_BYTES, size - at))
      continue;
    if (raw->checksum == checksum(raw))
      return at;
    ++*bad_checksums;
  }
  return size;
}

// Returns the end of the last readable entry.
static size_t parse_entries(struct record_file *file, const char *bytes, size_t size) {
  g_autoptr(GPtrArray) threads = g_ptr_array_new();
  size_t bad_checksums = 0;
  size_t end = sizeof file->header;
  for (size_t at; (at = record_next_entry(bytes, end, size, record_checksum, &bad_checksums)) < size;) {
    const struct record_entry *raw = (const void *)(bytes + at);
    if (!add_entry(file, raw, threads) || at != end)
      file->state = RECORDS_DAMAGED;
    end = at + raw->size;
  }
  if (bad_checksums)
    file->state = RECORDS_DAMAGED;
  for (guint i = 0; i < threads->len; i++)
    add_thread(file, threads->pdata[i]);
  return end;
}

struct record_file record_file_parse(const char *bytes, size_t size) {
  struct record_file file = {.entries = g_array_new(false, false, sizeof(struct entry)),
                             .running = g_array_new(false, false, sizeof(struct running_call)),
                             .memory = g_ptr_array_new_with_free_func(g_free)};
  bool has_magic = !memcmp(bytes, &(uint64_t){RECORD_MAGIC}, MIN(size, sizeof file.header.magic));
  if (has_magic)
    memcpy(&file.header, bytes, MIN(size, sizeof file.header));
  if (file.header.version > RECORD_VERSION) {
    file.state = RECORDS_TOO_NEW;
    return file;
  }
  if (file.header.version != RECORD_VERSION && size >= sizeof file.header)
    file.state = RECORDS_DAMAGED;
  file.has_exited = file.header.has_exited;
  file.exit_status = (uint8_t)file.header.exit_status;

  // A process that is killed or still running may have written past the size that it has stated.
  size_t end = parse_entries(&file, bytes, size);
  if (file.state == RECORDS_WHOLE && (end < file.header.size || file.header.size <= sizeof file.header))
    file.state = RECORDS_TRUNCATED;
  count_failures(&file);
  if (!has_magic && !file.entries->len)
    file.state = RECORDS_FOREIGN;
  return file;
}

void record_file_clear(struct record_file *file) {
  g_array_unref(file->entries);
  g_array_unref(file->running);
  g_ptr_array_unref(file->memory);
}
