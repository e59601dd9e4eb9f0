// Two accesses of different waves to one byte race if nothing orders them, and their order would show:
//
// - A read races with an earlier write that changed the byte, unless the reader's own write came after that.
// - A write races with an earlier access that found or left another value than it leaves.
//
// Together these give the same answer whichever wave comes first. Barriers empty the log. Within it, a wave
// acquires what another did before it updated a byte: by polling that byte, by fetching what an atomic left,
// or by reading what a compare-and-swap left.
#include "races.h"

#include "../address_space.h"
#include "polls.h"

// What the later accesses that are ordered before the newest one acquire at a byte.
enum { ACQUIRES_SWAPS = 1, ACQUIRES_ATOMICS = 3, ACQUIRES_ALL = 7 };

// An earlier access that races with the newest, unless one of them is a poll.
struct conflict {
  uint64_t index;
  uint32_t byte;
  unsigned lane, newest_lane;
};

// A search from the newest entry back to the oldest.
struct log_search {
  struct group_shared *group;
  struct lds_log *log;
  const struct log_entry *newest;
  enum direction direction;
  uint32_t ordered_waves; // those whose accesses from here back are ordered before the newest
  struct extent acquired;
  struct conflict conflict;
};

// Sets of hashes, which all threads share. A full one takes no more.
static bool set_has(uint64_t set[KNOWN_SITES], uint64_t hash, bool adds) {
  hash |= 1;
  for (unsigned i = 0; i < KNOWN_SITES; i++) {
    uint64_t *slot = &set[(hash / 4 + i) % KNOWN_SITES], seen = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (!seen &&
        (!adds || __atomic_compare_exchange_n(slot, &seen, hash, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
      return adds;
    if (seen == hash)
      return true;
  }
  return false;
}

static bool has_polls(const struct group_shared *group) {
  return __atomic_load_n(&group->grid->has_polls, __ATOMIC_RELAXED);
}

static bool has_swaps(const struct lds_log *log) {
  return log->kinds >> COMPARE_AND_SWAP & 1;
}

static bool is_poll(const struct group_shared *group, const struct log_entry *entry) {
  return has_polls(group) && set_has(group->grid->polls, entry->site, false);
}

static void ask_about_bytes(struct log_search *search) {
  struct lds_log *log = search->log;
  const struct entry_details *details = &log->details[(log->count - 1) % LOG_LENGTH];
  const uint8_t *lds = (const uint8_t *)search->group->lds;
  FOR_EACH_LANE_OF(details->lanes, lane) {
    for (uint32_t i = 0, byte = details->offsets[lane]; i < search->newest->size; i++, byte++)
      if (log->marks[byte] == MARK_SUSPECT && !log->states[byte].lane)
        log->states[byte] = (struct byte_state){
            lane + 1, search->direction == READ ? lds[byte] : old_byte(search->newest, details, lane, i)};
  }
}

static uint8_t what_it_acquires(const struct group_shared *group, const struct log_entry *entry) {
  if (is_poll(group, entry))
    return ACQUIRES_ALL;
  if (entry->kind >= ATOMIC_FETCH)
    return ACQUIRES_ATOMICS;
  return entry->kind == PLAIN_READ && has_swaps(group->lds_log) ? ACQUIRES_SWAPS : 0;
}

static void follow_synchronization(struct log_search *search, uint64_t index) {
  const struct log_entry *entry = &search->log->entries[index % LOG_LENGTH];
  const struct entry_details *details = &search->log->details[index % LOG_LENGTH];
  static const uint8_t needed[] = {[PLAIN_WRITE] = ACQUIRES_ALL,
                                   [ATOMIC] = ACQUIRES_ATOMICS,
                                   [ATOMIC_FETCH] = ACQUIRES_ATOMICS,
                                   [COMPARE_AND_SWAP] = ACQUIRES_SWAPS};
  uint8_t *acquired = search->log->acquired;
  const uint32_t wave = 1U << entry->wave;
  if (!(search->ordered_waves & wave) && entry->kind != PLAIN_READ &&
      extents_overlap(entry->extent, search->acquired))
    FOR_EACH_LANE_OF(details->lanes, lane) {
      if (acquired[details->offsets[lane]] >= needed[entry->kind])
        search->ordered_waves |= wave;
    }
  const uint8_t acquires = search->ordered_waves & wave ? what_it_acquires(search->group, entry) : 0;
  if (!acquires)
    return;
  search->acquired = extent_of_both(search->acquired, entry->extent);
  FOR_EACH_LANE_OF(details->lanes, lane) {
    for (unsigned i = 0; i < entry->size; i++)
      acquired[details->offsets[lane] + i] |= acquires;
  }
}

// A loop of compare-and-swap starts with a plain read, whose value is only a guess.
static bool kinds_may_race(enum access_kind a, enum access_kind b) {
  const enum access_kind lower = a < b ? a : b, higher = a < b ? b : a;
  return lower < ATOMIC && !(lower == PLAIN_READ && higher == COMPARE_AND_SWAP);
}

// The log of a hash table often has only reads and swaps, and then needs no search.
static bool has_kind_to_race_with(const struct lds_log *log, enum access_kind own) {
  for (enum access_kind kind = PLAIN_READ; kind <= COMPARE_AND_SWAP; kind++)
    if (log->kinds >> kind & 1 && kinds_may_race(kind, own) && (kind != PLAIN_READ || own != PLAIN_READ))
      return true;
  return false;
}

static bool may_race(const struct log_search *search, const struct log_entry *entry) {
  if (search->ordered_waves >> entry->wave & 1 || entry->is_tentative ||
      !kinds_may_race(entry->kind, search->newest->kind))
    return false;
  return search->direction == READ || !is_poll(search->group, entry);
}

// Takes the values of the bytes back to before the entry. Gives whether it conflicts.
static bool compare_with(struct log_search *search, uint64_t index) {
  const struct log_entry *entry = &search->log->entries[index % LOG_LENGTH];
  const struct entry_details *details = &search->log->details[index % LOG_LENGTH];
  const bool writes = entry->kind != PLAIN_READ, is_ordered = search->ordered_waves >> entry->wave & 1;
  const bool races = may_race(search, entry);
  if (!writes && (search->direction == READ || !races))
    return false;
  FOR_EACH_LANE_OF(races ? details->lanes : 0, lane) {
    for (uint32_t i = 0, byte = details->offsets[lane]; i < entry->size; i++, byte++) {
      const struct byte_state state = search->log->states[byte];
      const uint8_t other =
          search->direction == READ ? old_byte(entry, details, lane, i) : (uint8_t)search->group->lds[byte];
      if (state.lane && state.value != other) {
        search->conflict = (struct conflict){index, byte, lane, state.lane - 1};
        return true;
      }
    }
  }
  FOR_EACH_LANE_OF(writes ? details->lanes : 0, lane) {
    for (uint32_t i = 0, byte = details->offsets[lane]; i < entry->size; i++, byte++) {
      search->log->states[byte].value = old_byte(entry, details, lane, i);
      if (is_ordered && search->direction == READ)
        search->log->states[byte].lane = 0;
    }
  }
  return false;
}

static bool find_conflict(struct group_shared *group, enum direction direction, struct conflict *conflict) {
  struct lds_log *log = group->lds_log;
  const struct log_entry *newest = &log->entries[(log->count - 1) % LOG_LENGTH];
  struct log_search search = {group, log, newest, direction, .ordered_waves = 1U << newest->wave};
  const bool skips_reads = direction == READ && !has_polls(group) && !has_swaps(log);
  bool found = false;
  ask_about_bytes(&search);
  for (uint64_t index = log->count - 1; !found;) {
    const uint64_t distance = 1 + (skips_reads ? log->entries[index % LOG_LENGTH].plain_reads : 0);
    if (index - oldest_entry(log) < distance)
      break;
    index -= distance;
    follow_synchronization(&search, index);
    found = extents_overlap(log->entries[index % LOG_LENGTH].extent, newest->extent) &&
            compare_with(&search, index);
  }
  memset(&log->states[newest->extent.low], 0,
         (newest->extent.high - newest->extent.low) * sizeof *log->states);
  memset(&log->acquired[search.acquired.low], 0, search.acquired.high - search.acquired.low);
  *conflict = search.conflict;
  return found;
}

static uint64_t first_update_of(const struct lds_log *log, uint32_t byte) {
  uint64_t index = oldest_entry(log);
  while (log->entries[index % LOG_LENGTH].kind == PLAIN_READ || lane_at_byte(log, index, byte) < 0)
    index++;
  return index;
}

// A lock was held before its last update. A counter may have been too low only before its first.
static bool reader_polls(struct wave *wave, const struct step *step, const struct conflict *conflict) {
  const uint64_t first = first_update_of(wave->group->lds_log, conflict->byte);
  return would_poll(wave, step, conflict->byte, conflict->index) ||
         (first != conflict->index && would_poll(wave, step, conflict->byte, first));
}

static bool earlier_reader_polls(const struct group_shared *group, const struct conflict *conflict) {
  const struct log_entry *earlier = &group->lds_log->entries[conflict->index % LOG_LENGTH];
  const struct wave *reader = &group->waves[earlier->wave];
  return is_reading(earlier->kind) && group->ready >> earlier->wave & 1 &&
         would_poll(reader, reader->at, conflict->byte, group->lds_log->count - 1);
}

static struct kernel_access describe(const struct group_shared *group, uint64_t index, unsigned lane) {
  const struct log_entry *entry = &group->lds_log->entries[index % LOG_LENGTH];
  const struct entry_details *details = &group->lds_log->details[index % LOG_LENGTH];
  struct kernel_access access = {.pc = details->pc,
                                 .caller_count = details->caller_count,
                                 .address = lds_address(details->offsets[lane]),
                                 .size = entry->size,
                                 .is_write = entry->kind != PLAIN_READ};
  memcpy(access.callers, details->callers, details->caller_count * sizeof *access.callers);
  find_thread(group, entry->wave * group->waves->size + lane, access.thread);
  return access;
}

static void report_race(struct wave *wave, const struct step *step, const struct conflict *conflict) {
  struct group_shared *group = wave->group;
  struct kernel_fault race = fault_of_lane(wave, step, conflict->newest_lane, KERNEL_FAULT_RACE);
  race.access = describe(group, group->lds_log->count - 1, conflict->newest_lane);
  race.earlier = describe(group, conflict->index, conflict->lane);
  race.address = lds_address(conflict->byte);
  race.limit = group->lds_size;
  group->lds_log->is_suspect = false;
  group->launch->report(group->launch->context, &race);
}

// Each conflict is a race, or shows one more site to be a poll. The grid remembers both, as trials are slow.
void check_for_race(struct wave *wave, const struct step *step, enum direction direction) {
  struct group_shared *group = wave->group;
  const struct lds_log *log = group->lds_log;
  const struct log_entry *newest = &log->entries[(log->count - 1) % LOG_LENGTH];
  struct conflict conflict;
  if (!has_kind_to_race_with(log, newest->kind))
    return;
  while (!is_poll(group, newest) && find_conflict(group, direction, &conflict)) {
    const struct log_entry *earlier = &log->entries[conflict.index % LOG_LENGTH];
    const uint64_t pair = newest->site * 0x9e3779b97f4a7c15 + earlier->site;
    const bool polls =
        !set_has(group->grid->races, pair, false) &&
        (direction == READ ? reader_polls(wave, step, &conflict) : earlier_reader_polls(group, &conflict));
    load_mxcsr(wave->mxcsr);
    if (!polls) {
      set_has(group->grid->races, pair, true);
      if (!newest->is_tentative)
        report_race(wave, step, &conflict);
      return;
    }
    if (!set_has(group->grid->polls, (direction == READ ? newest : earlier)->site, true))
      return;
    __atomic_store_n(&group->grid->has_polls, true, __ATOMIC_RELAXED);
  }
}
