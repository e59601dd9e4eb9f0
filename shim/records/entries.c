#include "shim/records/entries.h"

#include <string.h>

#include "common/hash.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/process.h"
#include "shim/base/thread.h"
#include "shim/records/own_file.h"

// The maps only save work and space, so they start afresh when they are full: the reader accepts equal
// entries.
enum { PROCESS_REMEMBERS = 1 << 17, THREAD_REMEMBERS = 1 << 14 };

uint32_t entries_recall(uint64_t key) {
  struct map *ids = thread_memory_take(ENTRIES_MEMORY, sizeof *ids);
  const uint32_t *known = ids ? map_find(ids, key) : NULL;
  uint32_t id = known ? *known : 0;
  thread_memory_put(ENTRIES_MEMORY, ids);
  return id;
}

uint32_t entries_remember(uint64_t key, uint32_t id) {
  struct map *ids = thread_memory_take(ENTRIES_MEMORY, sizeof *ids);
  if (!ids)
    return id;
  ids->value_size = sizeof(uint64_t);
  if (ids->count == THREAD_REMEMBERS)
    map_clear(ids);
  uint32_t *known = map_insert(ids, key);
  if (known)
    *known = id;
  thread_memory_put(ENTRIES_MEMORY, ids);
  return id;
}

static uint64_t identity_of(const struct record_content *content) {
  uint64_t hash = hash_bytes(HASH_SEED + content->type, content->structure, content->identifying_size);
  for (size_t i = 0; i < RECORD_MAX_STRINGS && content->strings[i]; i++)
    hash = hash_bytes(hash, content->strings[i], strlen(content->strings[i]) + 1);
  return hash;
}

// Returns 0 or why it could not.
static int find_or_append(struct record_file *file, const struct record_content *content, uint64_t identity,
                          uint32_t *id) {
  static struct map ids = {.value_size = sizeof(uint64_t)};
  static const struct record_file *ids_are_of;
  process_lock();
  if (ids_are_of != file || ids.count == PROCESS_REMEMBERS)
    map_clear(&ids);
  ids_are_of = file;
  uint32_t *known = map_insert(&ids, identity);
  *id = known ? *known : 0;
  int error = *id ? 0 : record_file_append(file, content, id);
  if (known)
    *known = *id;
  process_unlock();
  return error;
}

uint32_t entries_intern(const struct record_content *content) {
  struct record_file *file = own_file();
  if (!file)
    return 0;
  uint64_t identity = identity_of(content);
  uint32_t id = entries_recall(identity);
  if (id)
    return id;
  int error = find_or_append(file, content, identity, &id);
  if (error)
    own_file_complain(file, error);
  return entries_remember(identity, id);
}

void entries_add(uint32_t id, enum counter counter, uint64_t amount) {
  struct record_file *file = own_file();
  if (file)
    __atomic_add_fetch(id ? (uint64_t *)&record_file_entry(file, id)->counters + counter
                          : &file->header->dropped,
                       amount, __ATOMIC_RELAXED);
}

uint32_t entries_count(const struct record_content *content) {
  uint32_t id = entries_intern(content);
  entries_raise(id, COUNTER_COUNT);
  return id;
}

static struct record_thread *add_thread(void) {
  struct record_file *file = own_file();
  if (!file)
    return NULL;
  struct record_content content = {
      .type = RECORD_THREAD, .structure = &(struct record_thread){0}, .size = sizeof(struct record_thread)};
  uint32_t id = 0;
  process_lock();
  record_file_append(file, &content, &id); // no event is lost without it, so there is no complaint
  process_unlock();
  return id ? record_file_structure(file, id) : NULL;
}

void entries_begin_thread(void) {
  static THREAD_LOCAL struct record_thread unrecorded;
  struct record_thread **kept =
      settings.record_dir[0] ? thread_memory_take(RECORD_MEMORY, sizeof(void *)) : NULL;
  if (kept && !*kept)
    *kept = add_thread();
  thread_set_record(kept && *kept ? *kept : &unrecorded);
  thread_memory_put(RECORD_MEMORY, kept);
}
