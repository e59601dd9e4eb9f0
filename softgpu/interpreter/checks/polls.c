#include "polls.h"

#include "../turn.h"

#include <sys/mman.h>

// A copy that has run this many instructions twice over, and still reads the byte, is taken to wait for it.
enum { TRIAL_LENGTH = 16384 };

// All that a wave can change, so that its copy harms nothing.
struct trial {
  struct wave wave;
  struct lds_log log;
  struct group_shared group;
  struct grid_shared grid;
  struct launch launch;
  const struct launch *real_launch;
  char lds[MAX_LDS_SIZE];
  _Alignas(64) char scratch[];
};

// A write to global memory is a fault, which ends the trial.
static bool find_range_to_read(void *context, uint64_t address, bool to_write,
                               struct accessible_range *range) {
  const struct launch *real = ((struct trial *)context)->real_launch;
  return !to_write && real->find_range(real->context, address, false, range);
}

static struct decoded_code *find_code(void *context, uint64_t address) {
  const struct launch *real = ((struct trial *)context)->real_launch;
  return real->find_code ? real->find_code(real->context, address) : NULL;
}

static void ignore_interrupt(void *context, uint32_t event) {
  (void)context, (void)event;
}

static void copy_wave(struct trial *trial, const struct wave *wave) {
  const struct group_shared *real = wave->group;
  trial->real_launch = real->launch;
  trial->launch = *real->launch;
  trial->launch.context = trial;
  trial->launch.checks_bounds = false;
  trial->launch.find_range = find_range_to_read;
  trial->launch.find_code = find_code;
  trial->launch.interrupt = ignore_interrupt;

  trial->group = *real;
  memset(&trial->group.windows, 0, sizeof trial->group.windows);
  trial->group.lds = memcpy(trial->lds, real->lds, real->lds_granted);
  trial->group.launch = &trial->launch;
  trial->group.grid = &trial->grid;
  trial->group.lds_log = &trial->log;

  trial->wave = *wave;
  trial->wave.group = &trial->group;
  trial->wave.scratch = memcpy(trial->scratch, wave->scratch, (size_t)real->scratch_size * LANES);
}

static void undo(char *lds, const struct lds_log *log, uint64_t index) {
  const struct entry_details *details = &log->details[index % LOG_LENGTH];
  const struct log_entry *entry = &log->entries[index % LOG_LENGTH];
  FOR_EACH_LANE_OF(details->lanes, lane) {
    for (unsigned i = 0; i < entry->size; i++)
      lds[details->offsets[lane] + i] = (char)old_byte(entry, details, lane, i);
  }
}

static bool keeps_reading(struct trial *trial, uint32_t byte) {
  lds_log_clear(&trial->group);
  for (uint64_t instructions = 0; instructions < TRIAL_LENGTH;) {
    const enum stop stop = take_turn(&trial->wave, &instructions);
    if (stop == STOP_BARRIER || stop == STOP_END || stop == STOP_FAULT)
      return false;
  }
  for (uint64_t i = oldest_entry(&trial->log); i < trial->log.count; i++) {
    if (is_reading(trial->log.entries[i % LOG_LENGTH].kind) && lane_at_byte(&trial->log, i, byte) >= 0)
      return true;
  }
  return false;
}

bool would_poll(const struct wave *wave, const struct step *step, uint32_t byte, uint64_t undone) {
  const size_t size = sizeof(struct trial) + (size_t)wave->group->scratch_size * LANES;
  struct trial *trial =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED)
    return false;
  copy_wave(trial, wave);
  undo(trial->lds, wave->group->lds_log, undone);
  trial->wave.at = step;
  load_mxcsr(wave->mxcsr);
  bool polls = true;
  for (int half = 0; half < 2 && polls; half++)
    polls = keeps_reading(trial, byte);
  munmap(trial, size);
  return polls;
}
