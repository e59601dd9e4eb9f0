#include "shim/records/entries.h"

#include <string.h>

#include "common/hash.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/process.h"
#include "shim/base/scratch.h"
#include "shim/records/own_file.h"

// The maps only save work and space, so they start afresh when they are full: the reader accepts equal
// entries.
enum { PROCESS_REMEMBERS = 1 << 17, THREAD_REMEMBERS = 1 << 14, RAISES_BEFORE_A_SHARE = 64 };

// What a thread knows. A key of its own has the top bit set; any other is the id of an entry that it counts
// in.
struct memo {
  uint32_t id; // for an entry that it counts in: the thread's share of it, once it has one
  uint32_t raises;
};
#define OWN_KEY (UINT64_C(1) << 63)

struct thread_entries {
  struct map memos;
  uint32_t owner;
};

static _Atomic uint32_t owners;

static struct thread_entries *take_thread_entries(void) {
  struct thread_entries *entries = scratch_take(SCRATCH_ENTRIES, sizeof *entries);
  if (entries && !entries->owner)
    *entries = (struct thread_entries){.memos.value_size = sizeof(struct memo), .owner = ++owners};
  return entries;
}

static struct memo *memo_of(struct thread_entries *entries, uint64_t key) {
  struct memo *memo = entries ? map_find(&entries->memos, key) : NULL;
  if (memo || !entries)
    return memo;
  if (entries->memos.count == THREAD_REMEMBERS)
    map_clear(&entries->memos);
  return map_insert(&entries->memos, key);
}

uint32_t entries_recall(uint64_t key) {
  struct thread_entries *entries = take_thread_entries();
  const struct memo *memo = entries ? map_find(&entries->memos, key | OWN_KEY) : NULL;
  uint32_t id = memo ? memo->id : 0;
  scratch_put(SCRATCH_ENTRIES, entries);
  return id;
}

uint32_t entries_remember(uint64_t key, uint32_t id) {
  struct thread_entries *entries = take_thread_entries();
  struct memo *memo = memo_of(entries, key | OWN_KEY);
  if (memo)
    memo->id = id;
  scratch_put(SCRATCH_ENTRIES, entries);
  return id;
}

static uint64_t identity_of(const struct record_content *content) {
  uint64_t hash = hash_bytes(HASH_SEED + content->type, content->structure, content->identifying_size);
  for (size_t i = 0; i < RECORD_MAX_STRINGS && content->strings[i]; i++)
    hash = hash_bytes(hash, content->strings[i], strlen(content->strings[i]) + 1);
  return hash | OWN_KEY;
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

// Nothing is lost without it, so there is no complaint.
__attribute__((cold)) static uint32_t add_share(struct record_file *file, uint32_t entry, uint32_t owner) {
  struct record_share share = {.entry = entry, .owner = owner};
  struct record_content content = {.type = entry ? RECORD_SHARE : RECORD_THREAD,
                                   .structure = &share,
                                   .size = sizeof share,
                                   .identifying_size = offsetof(struct record_share, apart),
                                   .references = REFERENCE(struct record_share, entry)};
  uint32_t id = 0;
  find_or_append(file, &content, identity_of(&content), &id);
  return id;
}

void entries_raise(uint32_t id, enum counter counter) {
  struct record_file *file = own_file();
  if (!file)
    return;
  if (!id) {
    __atomic_add_fetch(&file->header->dropped, 1, __ATOMIC_RELAXED);
    return;
  }
  struct thread_entries *entries = take_thread_entries();
  struct memo *memo = memo_of(entries, id);
  if (memo && !memo->id && ++memo->raises == RAISES_BEFORE_A_SHARE)
    memo->id = add_share(file, id, entries->owner);
  bool has_share = memo && memo->id;
  uint64_t *value = (uint64_t *)&record_file_entry(file, has_share ? memo->id : id)->counters + counter;
  if (has_share)
    ++*value;
  else
    __atomic_add_fetch(value, 1, __ATOMIC_RELAXED);
  scratch_put(SCRATCH_ENTRIES, entries);
}

uint32_t entries_count(const struct record_content *content) {
  uint32_t id = entries_intern(content);
  entries_raise(id, COUNTER_COUNT);
  return id;
}

struct record_tally *entries_add_tally(void) {
  struct record_file *file = own_file();
  uint32_t id = file ? add_share(file, 0, ++owners) : 0;
  return id ? (struct record_tally *)&record_file_entry(file, id)->counters : NULL;
}
