#include "common/record.h"

#include "common/changes.h"
#include "common/hash.h"
#include "common/kernel_records.h"

#define SIZE(name) sizeof(struct record_##name)
#define ID(name, field) (1U << offsetof(struct record_##name, field) / sizeof(uint32_t))

static const struct record_layout layouts[RECORD_TYPE_LIMIT] = {
    [RECORD_PROCESS] = {SIZE(process), 0, 4, 0},
    [RECORD_MODULE] = {SIZE(module), 0, 2, 0},
    [RECORD_SITE] = {SIZE(site), 0, 2, ID(site, stack) | ID(site, python)},
    [RECORD_FAILURE] = {SIZE(failure), 0, 2,
                        ID(failure, site) | ID(failure, change) | ID(failure, previous_site) |
                            ID(failure, capture_site)},
    [RECORD_STEP] = {SIZE(step), 0, 0, ID(step, parent) | ID(step, site)},
    [RECORD_ALLOCATION] = {SIZE(allocation), 0, 0, ID(allocation, site)},
    [RECORD_NOTE] = {0, 0, 2, 0},
    [RECORD_THREAD] = {SIZE(thread), SIZE(thread), 0, 0},
    [RECORD_CHANGE] = {SIZE(change), 0, 1, ID(change, site) | ID(change, related_site)},
    [RECORD_PYTHON_FRAME] = {SIZE(python_frame), 0, 2, ID(python_frame, caller) | ID(python_frame, code)},
    [RECORD_KERNEL_EVENT] = {SIZE(kernel_event), 0, 2,
                             ID(kernel_event, launch_site) | ID(kernel_event, stack) |
                                 ID(kernel_event, earlier_stack) | ID(kernel_event, allocation_site) |
                                 ID(kernel_event, free_site)},
    [RECORD_FAULT] = {SIZE(fault), 0, 1, ID(fault, site)},
    [RECORD_LAUNCH] = {SIZE(launch), sizeof(uint64_t), 1, ID(launch, site)},
    [RECORD_WAIT] = {SIZE(wait), sizeof(uint64_t), 0, 0},
    [RECORD_REFUSAL] = {SIZE(refusal), 0, 1, ID(refusal, failure)},
};

struct record_layout record_layout_of(uint32_t type) {
  return layouts[type < RECORD_TYPE_LIMIT ? type : 0];
}

uint32_t record_checksum(const struct record_entry *entry) {
  size_t start = offsetof(struct record_entry, size);
  size_t resume = sizeof *entry + entry->mutable_size;
  uint64_t hash = hash_bytes(HASH_SEED, (const char *)entry + start, sizeof *entry - start);
  if (resume < entry->size)
    hash = hash_bytes(hash, (const char *)entry + resume, entry->size - resume);
  return (uint32_t)(hash ^ (hash >> 32));
}
