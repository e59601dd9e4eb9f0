// An old file is rewritten in memory, entry by entry.
#include "cli/analysis/records/old_formats.h"

#include "cli/numbers.h"
#include "common/hash.h"
#include "common/python_code.h"

#include <string.h>

enum { OLD_SHARE = 10 }; // version 2 had one thread's part of another entry's counters in an entry of its own

// A Python frame had no code, but said whether its next instruction drops or returns the call's value.
enum { OLD_PYTHON_DROPS = 1, OLD_PYTHON_RETURNS = 2 };

struct old_failure {
  uint32_t site;
  int32_t error;
  uint32_t flags;
  uint32_t change_or_previous_site;
  uint64_t bytes;
};

// Version 1 did not state the sizes. The others were what they are now.
static size_t old_size_of(uint32_t type) {
  switch (type) {
  case RECORD_MODULE: return offsetof(struct record_module, start);
  case RECORD_FAILURE: return sizeof(struct old_failure);
  default: return record_layout_of(type).size;
  }
}

struct conversion {
  GByteArray *bytes;
  GHashTable *offsets; // of each converted entry, by its id
  struct record_header header;
};

// No part of a structure was mutable, and the field that says so now meant something else.
static uint32_t old_checksum(const struct record_entry *entry) {
  size_t start = offsetof(struct record_entry, size);
  uint64_t hash = hash_bytes(HASH_SEED, (const char *)entry + start, entry->size - start);
  return (uint32_t)(hash ^ (hash >> 32));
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

static void append(GByteArray *bytes, const void *data, size_t size) {
  g_byte_array_append(bytes, data, (guint)size);
}

static void append_zeros(GByteArray *bytes, size_t size) {
  g_byte_array_set_size(bytes, bytes->len + (guint)size);
  memset(bytes->data + bytes->len - size, 0, size);
}

static void append_structure(GByteArray *bytes, const struct record_entry *old, size_t old_size) {
  if (old->type == RECORD_FAILURE) {
    const struct old_failure *from = (const void *)(old + 1);
    struct record_failure failure = {
        .site = from->site, .error = from->error, .flags = from->flags, .bytes = from->bytes};
    *(from->flags & FAILURE_UNSEEN ? &failure.previous_site : &failure.change) =
        from->change_or_previous_site;
    append(bytes, &failure, sizeof failure);
  } else if (old->type == RECORD_THREAD) { // its numbers stood in the counters
    struct record_thread thread = {.calls = old->counters.count,
                                   .reads = old->counters.repeats,
                                   .running = (uint32_t)old->counters.untracked};
    append(bytes, &thread, sizeof thread);
  } else {
    append(bytes, old + 1, old_size);
    append_zeros(bytes, MAX(old_size, record_layout_of(old->type).size) - old_size);
  }
}

static void append_strings(GByteArray *bytes, uint32_t type, const char *text, size_t size) {
  if (type == RECORD_NOTE) {
    g_autofree char *sentence = g_strndup(text, size);
    size_t length = strlen(sentence) + 1;
    if (length >= size || !text[length]) {
      const char *cause = cause_in_version_1(sentence);
      append(bytes, sentence, length);
      append(bytes, cause, strlen(cause) + 1);
      return;
    }
  }
  append(bytes, text, size);
}

static bool add_share(struct conversion *conversion, const struct record_entry *share) {
  uint32_t id = share->size > sizeof *share ? *(const uint32_t *)(share + 1) : 0;
  size_t offset = GPOINTER_TO_SIZE(g_hash_table_lookup(conversion->offsets, GUINT_TO_POINTER(id)));
  if (!offset)
    return false;
  struct record_counters *whole = &((struct record_entry *)(conversion->bytes->data + offset))->counters;
  whole->count = add_counts(whole->count, share->counters.count);
  whole->repeats = add_counts(whole->repeats, share->counters.repeats);
  whole->untracked = add_counts(whole->untracked, share->counters.untracked);
  return true;
}

// False if the entry is damaged.
static bool convert_entry(struct conversion *conversion, const struct record_entry *old) {
  size_t size = old->size - sizeof *old;
  size_t old_size = old->type == RECORD_STACK ? size : MAX(old->structure_size, old_size_of(old->type));
  if (old->type == OLD_SHARE)
    return add_share(conversion, old);
  if (old_size > size)
    return false;
  if (old->type == RECORD_PROCESS) { // from version 2 on, its counters told of the exit
    conversion->header.has_exited = conversion->header.version == 1 || old->counters.count;
    conversion->header.exit_status = (uint8_t)old->counters.repeats;
  }

  GByteArray *bytes = conversion->bytes;
  size_t start = bytes->len;
  append(bytes, old, sizeof *old);
  append_structure(bytes, old, old_size);
  size_t structure_size = bytes->len - start - sizeof *old;
  append_strings(bytes, old->type, (const char *)(old + 1) + old_size, size - old_size);
  append_zeros(bytes, -bytes->len % RECORD_ALIGNMENT);

  struct record_entry *entry = (struct record_entry *)(bytes->data + start);
  entry->size = bytes->len - (uint32_t)start;
  entry->structure_size = (uint16_t)structure_size;
  entry->mutable_size = 0;
  entry->checksum = record_checksum(entry);
  g_hash_table_insert(conversion->offsets, GUINT_TO_POINTER(entry->id), GSIZE_TO_POINTER(start));
  return true;
}

static uint32_t add_python_code(struct record_file *file, enum python_operation after_call) {
  const struct python_instruction code[] = {{0, .operation = PYTHON_OTHER_CALL},
                                            {1, .operation = (uint8_t)after_call}};
  return record_file_derive_entry(file, RECORD_PYTHON_CODE, code, sizeof code, "");
}

static void give_frames_their_code(struct record_file *file) {
  guint count = file->entries->len;
  uint32_t codes[OLD_PYTHON_RETURNS + 1] = {0};
  for (guint i = 0; i < count; i++) {
    const struct entry *entry = &g_array_index(file->entries, struct entry, i);
    if (entry->type != RECORD_PYTHON_FRAME)
      continue;
    struct record_python_frame *frame =
        (struct record_python_frame *)entry->python_frame; // in the converted bytes
    unsigned flag = frame->flags & OLD_PYTHON_DROPS ? OLD_PYTHON_DROPS : frame->flags & OLD_PYTHON_RETURNS;
    if (!codes[flag])
      codes[flag] = add_python_code(file, flag == OLD_PYTHON_DROPS ? PYTHON_POP
                                          : flag                   ? PYTHON_RETURN
                                                                   : PYTHON_OTHER);
    *frame = (struct record_python_frame){.caller = frame->caller, .line = frame->line, .code = codes[flag]};
  }
}

struct record_file record_file_parse_any_version(const char *bytes, size_t size) {
  struct record_header old = {0};
  memcpy(&old, bytes, MIN(size, offsetof(struct record_header, has_exited)));
  if (old.magic != RECORD_MAGIC || (old.version != 1 && old.version != 2))
    return record_file_parse(bytes, size);
  size_t end =
      old.version == 1 ? offsetof(struct record_header, size) : offsetof(struct record_header, has_exited);
  size_t stated_size = old.version == 1 ? size : old.size;

  g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
  struct conversion conversion = {g_byte_array_new(), offsets, old};
  append_zeros(conversion.bytes, sizeof old);
  bool is_damaged = false;
  size_t bad_checksums = 0;
  for (size_t at; (at = record_next_entry(bytes, end, size, old_checksum, &bad_checksums)) < size &&
                  conversion.bytes->len < RECORD_MAX_BYTES;) {
    const struct record_entry *entry = (const void *)(bytes + at);
    is_damaged |= !convert_entry(&conversion, entry) || at != end;
    end = at + entry->size;
  }

  size_t new_size = conversion.bytes->len;
  conversion.header.version = RECORD_VERSION;
  conversion.header.size = new_size + (end < stated_size);
  char *converted = memcpy(g_byte_array_free(conversion.bytes, false), &conversion.header, sizeof old);
  struct record_file file = record_file_parse(converted, new_size);
  g_ptr_array_add(file.memory, converted);
  give_frames_their_code(&file);
  if (is_damaged || bad_checksums)
    file.state = RECORDS_DAMAGED;
  file.coverage.launches = COUNT_UNKNOWN;
  if (old.version == 1)
    file.coverage.calls = file.coverage.reads = COUNT_UNKNOWN;
  return file;
}
