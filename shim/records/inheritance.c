#include "shim/records/inheritance.h"

#include <string.h>

#include "shim/base/map.h"
#include "shim/base/memory.h"
#include "shim/records/entries.h"

// A history can be many thousand steps long, so this does not recurse.
struct work {
  const struct record_file *source;
  struct map copies;  // from an id there to the id here
  struct map waiting; // from an id there to the one that waits for it
  uint32_t words[RECORD_MAX_ENTRY_BYTES / sizeof(uint32_t)];
};

// Anyone may have written to the file since.
static bool is_sound(const struct work *work, uint32_t id) {
  const struct record_entry *entry = record_file_entry(work->source, id);
  return entry->id == id && entry->structure_size <= sizeof work->words &&
         entry->size >= sizeof *entry + entry->structure_size &&
         entry->size <= work->source->size - (size_t)id * RECORD_ALIGNMENT &&
         entry->checksum == record_checksum(entry);
}

static bool is_reference(const struct record_entry *entry, size_t word) {
  if (entry->type == RECORD_STACK)
    return word % (sizeof(struct record_frame) / sizeof(uint32_t)) == 0;
  return word < 32 && record_layout_of(entry->type).references >> word & 1;
}

// Leaves the structure in `words` with our own ids. Returns an id that has yet to be copied, or 0.
static uint32_t translate(struct work *work, const struct record_entry *entry) {
  memcpy(work->words, entry + 1, entry->structure_size);
  for (size_t word = 0; word < entry->structure_size / sizeof(uint32_t); word++) {
    if (!is_reference(entry, word) || !work->words[word])
      continue;
    const uint32_t *copy = map_find(&work->copies, work->words[word]);
    if (!copy)
      return work->words[word];
    work->words[word] = *copy;
  }
  return 0;
}

static uint32_t copy(const struct work *work, const struct record_entry *entry) {
  struct record_content content = {.type = entry->type,
                                   .structure = work->words,
                                   .size = entry->structure_size,
                                   .identifying_size = entry->structure_size};
  const char *text = (const char *)(entry + 1) + entry->structure_size;
  for (size_t i = 0; i < RECORD_MAX_STRINGS && text < (const char *)entry + entry->size; i++) {
    content.strings[i] = text;
    text += strlen(text) + 1;
  }
  bool is_history = entry->type == RECORD_FAILURE || entry->type == RECORD_STEP;
  uint32_t id = is_history ? entries_count(&content) : entries_intern(&content);
  if (id && entry->type == RECORD_FAILURE)
    entries_raise(id, COUNTER_INHERITED);
  return id;
}

static bool note(struct map *map, uint32_t key, uint32_t value) {
  uint32_t *noted = value ? map_insert(map, key) : NULL;
  if (noted)
    *noted = value;
  return noted != NULL;
}

static uint32_t copy_all(struct work *work, uint32_t node) {
  for (uint32_t id = node; is_sound(work, id);) {
    const struct record_entry *entry = record_file_entry(work->source, id);
    uint32_t needed = translate(work, entry);
    if (needed) {
      if (needed >= id || !note(&work->waiting, needed, id))
        return 0;
      id = needed;
      continue;
    }
    uint32_t copied = copy(work, entry);
    if (id == node)
      return copied;
    if (!note(&work->copies, id, copied))
      return 0;
    id = *(uint32_t *)map_find(&work->waiting, id);
  }
  return 0;
}

uint32_t inherit_history(const struct record_file *ancestors, uint32_t node) {
  struct work *work = memory_map(sizeof *work);
  if (!work)
    return 0;
  work->source = ancestors;
  work->copies.value_size = work->waiting.value_size = sizeof(uint64_t);
  uint32_t copied = copy_all(work, node);
  map_clear(&work->copies);
  map_clear(&work->waiting);
  memory_unmap(work, sizeof *work);
  return copied;
}
