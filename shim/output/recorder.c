#include "shim/output/recorder.h"

#include <stdio.h>
#include <string.h>

#include "common/hash.h"
#include "common/model.h"
#include "shim/base/map.h"
#include "shim/base/thread.h"
#include "shim/output/launch.h"
#include "shim/records/entries.h"
#include "shim/records/inheritance.h"
#include "shim/records/own_file.h"

__attribute__((cold)) static uint32_t add_failure(const struct record_failure *failure, const char *kernel) {
  char unnamed[32];
  const char *name = error_name(&API_NAMES, failure->error);
  if (!name)
    snprintf(unnamed, sizeof unnamed, "error %d", failure->error);
  return entries_intern(&(struct record_content){.type = RECORD_FAILURE,
                                                 .structure = failure,
                                                 .size = sizeof *failure,
                                                 .identifying_size = offsetof(struct record_failure, bytes),
                                                 .strings = {name ? name : unnamed, kernel ? kernel : ""}});
}

// A failure is noted before it is counted, and a step after. So whenever the process is killed, the node that
// is left unfinished is the last.
static void note_last_node(uint32_t id) {
  struct record_thread *thread = this_thread.record;
  if (thread) {
    thread->last_node_at = thread->calls;
    thread->last_node = id;
  }
}

static struct history count_failure(const struct record_file *file, const struct record_failure *failure,
                                    const char *kernel) {
  uint64_t key = entries_key(RECORD_FAILURE, (uint64_t)failure->site << 32 | (uint32_t)failure->error,
                             (uint64_t)failure->flags << 32 | failure->change);
  key = hash_word(key, (uint64_t)failure->previous_site << 32 | failure->capture_site);
  key = kernel ? hash_bytes(key, kernel, strlen(kernel)) : key;
  uint32_t id = entries_recall(key);
  if (!id && failure->site)
    id = entries_remember(key, add_failure(failure, kernel));
  note_last_node(id);
  entries_raise(id, COUNTER_COUNT);
  return (struct history){.file = file, .node = id};
}

// A failure from before a fork counts in the child only once the child does something with it.
static bool claim(struct history *history, const struct record_file *file) {
  if (history->file == file)
    return true;
  *history = (struct history){.file = file, .node = inherit_history(history->file, history->node)};
  if (!history->node)
    entries_raise(0, COUNTER_COUNT);
  return history->node != 0;
}

static void take_step(struct history *history, uint32_t site, unsigned flags, uint64_t calls_later) {
  uint64_t key = entries_key(RECORD_STEP, (uint64_t)history->node << 32 | site, flags);
  uint32_t id = entries_recall(key);
  if (!id && site) {
    struct record_step step = {
        .parent = history->node, .site = site, .flags = flags, .calls_later = calls_later};
    id = entries_intern(
        &(struct record_content){.type = RECORD_STEP,
                                 .structure = &step,
                                 .size = sizeof step,
                                 .identifying_size = offsetof(struct record_step, calls_later)});
    entries_remember(key, id);
  }
  entries_raise(id, COUNTER_COUNT);
  if (!id)
    entries_raise(history->node, COUNTER_UNTRACKED);
  history->node = id;
  note_last_node(id);
}

// No program has memory below this.
static bool is_near_null(const struct call *call, int argument) {
  return call->registers[argument] < UINT64_C(4) << 20;
}

static unsigned flags_of_arguments(const struct call *call) {
  bool has_null = false;
  switch (call_role(call)) {
  case ROLE_COPY:
  case ROLE_WAIT_COPY: has_null = is_near_null(call, 0) || is_near_null(call, 1); break;
  case ROLE_COPY_APART: has_null = is_near_null(call, 0) || is_near_null(call, 2); break;
  case ROLE_FILL:
  case ROLE_FREE: has_null = is_near_null(call, 0); break;
  default: return role_launches(call_role(call)) ? FAILURE_LAUNCH : 0;
  }
  return has_null ? FAILURE_NULL_POINTER : 0;
}

struct history recorder_failure(const struct call *call, int error, unsigned flags, struct history *replaced,
                                uint64_t calls_later) {
  const struct record_file *file = own_file();
  if (!file)
    return (struct history){0};
  struct record_failure failure = {.site = recorder_site(call),
                                   .error = error,
                                   .flags = flags | call->failure_flags | flags_of_arguments(call),
                                   .change = call->change,
                                   .capture_site = call->capture_site,
                                   .bytes = call->bytes};
  if (replaced && replaced->node && claim(replaced, file))
    take_step(replaced, failure.site, STEP_REPLACED, calls_later);
  return count_failure(file, &failure, launch_kernel_name(call, error));
}

void recorder_read_of_poll(const struct origin *poll, const struct call *read, unsigned flags,
                           uint64_t calls_later) {
  const struct record_file *file = own_file();
  if (!file)
    return;
  struct record_failure failure = {.site = recorder_site_of_caller(poll->caller),
                                   .error = ERROR_NOT_READY,
                                   .flags = FAILURE_NOT_READY | poll->cause};
  struct history history = count_failure(file, &failure, NULL);
  if (history.node)
    take_step(&history, recorder_site(read), flags, calls_later);
}

struct history recorder_unseen_failure(struct caller before, const struct call *after, int error,
                                       unsigned flags) {
  const struct record_file *file = own_file();
  if (!file)
    return (struct history){0};
  struct record_failure failure = {.site = recorder_site(after),
                                   .error = error,
                                   .flags = FAILURE_UNSEEN | flags,
                                   .previous_site = recorder_site_of_caller(before)};
  return count_failure(file, &failure, NULL);
}

// A loop of peeks must not grow the tree, so the thread keeps those of its present history.
static void count_peek(struct history *history, uint32_t site, unsigned flags, uint64_t calls_later) {
  struct map *peeks = thread_memory_take(PEEKS_MEMORY, sizeof *peeks);
  if (peeks && !history->has_peeks) {
    peeks->value_size = sizeof(uint64_t);
    map_clear(peeks);
  }
  history->has_peeks = true;
  uint32_t *earlier =
      peeks && peeks->value_size && site ? map_insert(peeks, (uint64_t)site << 32 | flags) : NULL;
  if (earlier && *earlier) {
    entries_raise(*earlier, COUNTER_REPEATS);
  } else {
    take_step(history, site, flags, calls_later);
    if (earlier)
      *earlier = history->node;
  }
  thread_memory_put(PEEKS_MEMORY, peeks);
}

void recorder_read(struct history *history, const struct call *call, unsigned flags, uint64_t calls_later) {
  const struct record_file *file = history->node ? own_file() : NULL;
  if (!file || !claim(history, file))
    return;
  (flags & STEP_CLEARED ? take_step : count_peek)(history, recorder_site(call), flags, calls_later);
}

void recorder_lose_track(struct history *history) {
  if (history->node && history->file == own_file())
    entries_raise(history->node, COUNTER_UNTRACKED);
  history->node = 0;
}

void recorder_allocation(const struct call *call, uint64_t device_bytes) {
  if (!own_file())
    return;
  struct record_allocation allocation = {.site = recorder_site(call),
                                         .is_overcommit = device_bytes != 0,
                                         .key = site_key(call),
                                         .bytes = call->bytes,
                                         .device_bytes = device_bytes};
  struct record_content content = {.type = RECORD_ALLOCATION,
                                   .structure = &allocation,
                                   .size = sizeof allocation,
                                   .identifying_size = offsetof(struct record_allocation, bytes)};
  entries_raise(allocation.site ? entries_intern(&content) : 0, COUNTER_COUNT);
}
