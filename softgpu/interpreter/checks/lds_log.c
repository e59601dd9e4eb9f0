#include "lds_log.h"

// As a float it is small and finite, so that a kernel may multiply it by 0.
enum { JUNK = 0xa5 };

void lds_log_attach(struct group_shared *group, struct lds_log *log) {
  memset(log, 0, offsetof(struct lds_log, marks) + group->lds_size);
  memset(log->states, 0, group->lds_size * sizeof *log->states);
  memset(log->acquired, 0, group->lds_size);
  group->lds_log = log;
}

void lds_fill_with_junk(struct group_shared *group) {
  memset(group->lds, JUNK, group->lds_size);
}

void lds_log_clear_marks(struct lds_log *log) {
  memset(log->marks + log->marked_extent.low, 0, log->marked_extent.high - log->marked_extent.low);
  log->marked = 0;
}

void lds_log_clear(struct group_shared *group) {
  struct lds_log *log = group->lds_log;
  if (!log->count)
    return;
  lds_log_clear_marks(log);
  memset(log, 0, offsetof(struct lds_log, marks));
}

int lane_at_byte(const struct lds_log *log, uint64_t index, uint32_t byte) {
  const struct entry_details *details = &log->details[index % LOG_LENGTH];
  FOR_EACH_LANE_OF(details->lanes, lane) {
    if (byte - details->offsets[lane] < log->entries[index % LOG_LENGTH].size)
      return (int)lane;
  }
  return -1;
}
