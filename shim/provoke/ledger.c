#include "shim/provoke/ledger.h"

#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/provoke/devices.h"

struct mapping {
  uint64_t bytes;
  uint64_t handle;
};

static struct map allocations = {.value_size = sizeof(struct ledger_entry)};
static struct map mappings = {.value_size = sizeof(struct mapping)};
static _Atomic uint64_t live_bytes[MAX_DEVICES];

uint64_t ledger_live_bytes(int device) {
  return live_bytes[device];
}

bool ledger_add(uint64_t key, uint64_t bytes, int device, uint64_t limit) {
  process_lock();
  bool fits = bytes <= limit && live_bytes[device] <= limit - bytes;
  struct ledger_entry *entry = fits && key ? map_insert(&allocations, key) : NULL;
  if (entry) {
    live_bytes[entry->device] -= entry->bytes; // not 0 only if the address was freed in a way that we missed
    *entry = (struct ledger_entry){.bytes = bytes, .device = device, .references = 1};
    live_bytes[device] += bytes;
  }
  process_unlock();
  return fits;
}

struct ledger_entry ledger_begin_release(uint64_t key) {
  process_lock();
  struct ledger_entry *entry = map_find(&allocations, key);
  struct ledger_entry before = entry ? *entry : (struct ledger_entry){0};
  if (entry && --entry->references == 0)
    map_remove(&allocations, key);
  process_unlock();
  return before;
}

void ledger_end_release(uint64_t key, struct ledger_entry entry, bool has_succeeded) {
  if (has_succeeded && entry.references == 1)
    live_bytes[entry.device] -= entry.bytes;
  if (has_succeeded || !entry.references)
    return;
  process_lock();
  struct ledger_entry *restored = map_insert(&allocations, key);
  if (restored)
    *restored = (struct ledger_entry){entry.bytes, entry.device, restored->references + 1};
  process_unlock();
}

void ledger_retain(uint64_t handle) {
  process_lock();
  struct ledger_entry *entry = map_find(&allocations, handle);
  if (entry)
    entry->references++;
  process_unlock();
}

void ledger_map(uint64_t address, uint64_t bytes, uint64_t handle) {
  process_lock();
  struct mapping *mapping = map_insert(&mappings, address);
  if (mapping) {
    *mapping = (struct mapping){.bytes = bytes, .handle = handle};
    ledger_retain(handle);
  }
  process_unlock();
}

// One call may undo several adjacent mappings.
void ledger_unmap(uint64_t address, uint64_t bytes) {
  process_lock();
  const struct mapping *found = NULL;
  for (uint64_t at = address; at - address < bytes && (found = map_find(&mappings, at));) {
    struct mapping mapping = *found;
    map_remove(&mappings, at);
    ledger_end_release(mapping.handle, ledger_begin_release(mapping.handle), true);
    at += mapping.bytes;
  }
  process_unlock();
}

static bool release_if_on_device(void *value, void *device) {
  const struct ledger_entry *entry = value;
  if (entry->device != *(int *)device)
    return false;
  live_bytes[entry->device] -= entry->bytes;
  return true;
}

void ledger_reset(int device) {
  process_lock();
  map_remove_if(&allocations, release_if_on_device, &device);
  process_unlock();
}
