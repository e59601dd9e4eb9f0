// Turns failures and what becomes of them into the entries of common/record.h. Without HIPERR_RECORD_DIR,
// each function does nothing.
#pragma once

#include "shim/base/call.h"
#include "shim/output/sites.h"

// Where one occurrence of a failure stands in that failure's tree.
struct history {
  const struct record_file *file; // after a fork, an ancestor's
  uint32_t node;                  // 0 if it is not followed
  bool has_peeks;                 // reads after which the failure was still there
};

// Starts a history. If the failure takes the place of an earlier one, that comes with the calls since.
struct history recorder_failure(const struct call *call, int error, unsigned flags, struct history *replaced,
                                uint64_t calls_later);
struct history recorder_unseen_failure(struct caller before, const struct call *after, int error,
                                       unsigned flags);

void recorder_read(struct history *history, const struct call *call, unsigned flags, uint64_t calls_later);
void recorder_read_of_poll(const struct origin *poll, const struct call *read, unsigned flags,
                           uint64_t calls_later);
void recorder_lose_track(struct history *history);

// `device_bytes` is 0 unless the allocation exceeds it.
void recorder_allocation(const struct call *call, uint64_t device_bytes);
