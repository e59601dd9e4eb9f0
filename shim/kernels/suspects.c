#include "shim/kernels/suspects.h"

#include <stdatomic.h>
#include <string.h>

#include "common/model.h"
#include "shim/base/thread.h"
#include "shim/loader/modules.h"
#include "shim/loader/platform_calls.h"
#include "shim/output/launch.h"
#include "shim/output/sites.h"
#include "shim/records/entries.h"
#include "shim/records/own_file.h"
#include "shim/records/stacks.h"

// Enough to get past a compiler's stubs and a library's helpers. More, or Python's frames, would slow a
// launch.
enum { LAUNCH_FRAMES = 8 };

// No wait covers a launch that has yet to return, and none is newer.
#define UNDER_WAY ((uint64_t)INT64_MAX)

static _Atomic bool launches_block;
static _Atomic uint32_t unloads;

void suspects_begin(void) {
  launches_block = platform_launches_block();
}

bool suspects_launches_block(void) {
  return launches_block;
}

// A launch's number is the count of the waits that have begun, and below that its place among the launches
// since. So it takes no atomic addition, which after a launch would wait for the writes to the device. If
// threads race for a place, only the order of their launches is in doubt.
enum { PLACE_BITS = 24, LAST_PLACE = (1 << PLACE_BITS) - 1 };
static _Atomic uint64_t waits_begun;
static _Atomic uint32_t last_place;

static uint64_t next_number(void) {
  uint32_t place = atomic_load_explicit(&last_place, memory_order_relaxed);
  place += place < LAST_PLACE;
  atomic_store_explicit(&last_place, place, memory_order_relaxed);
  return waits_begun << PLACE_BITS | place;
}

uint64_t suspects_before_wait(void) {
  uint64_t covered = waits_begun++ << PLACE_BITS | LAST_PLACE;
  atomic_store_explicit(&last_place, 0, memory_order_relaxed);
  return covered;
}

void suspects_forget_handles(void) {
  unloads++;
}

// Of a RECORD_LAUNCH or a RECORD_WAIT.
static uint64_t *number_in(uint32_t id) {
  return record_file_structure(own_file(), id);
}

static void set_number(uint32_t id, uint64_t number) {
  __atomic_store_n(number_in(id), number, __ATOMIC_RELAXED);
}

static uint64_t recorded_stream(uint64_t stream) {
  return stream == PER_THREAD_STREAM ? (uintptr_t)&this_thread : stream;
}

static void note_wait(uint64_t stream, uint64_t number) {
  struct record_wait wait = {.stream = recorded_stream(stream), .device = this_thread.device};
  uint64_t key = entries_key(RECORD_WAIT, wait.stream, (uint32_t)wait.device);
  uint32_t id = entries_recall(key);
  if (!id)
    id = entries_remember(
        key,
        entries_intern(&(struct record_content){
            .type = RECORD_WAIT, .structure = &wait, .size = sizeof wait, .identifying_size = sizeof wait}));
  if (id)
    set_number(id, number);
}

void suspects_after_wait(const struct call *call, uint64_t number) {
  enum { DEVICE_TO_HOST = 2 }; // other copies may return before the stream is done
  if (call_role(call) == ROLE_WAIT_DEVICE)
    note_wait(ALL_STREAMS, number);
  else if (call_role(call) == ROLE_WAIT_STREAM)
    note_wait(call_stream(call, call->registers[WAITED_STREAM]), number);
  else if ((int)call->registers[COPY_DIRECTION] == DEVICE_TO_HOST)
    note_wait(call_stream(call, NULL_STREAM), number);
}

struct launch_identity {
  uint32_t site; // if it is 0, there is a short `stack`
  uint64_t stream;
  uint64_t key;
  struct stack stack;
};

static struct launch_identity identify(const struct call *call, const struct launch_arguments *launch,
                                       uint32_t site) {
  struct stack stack = site ? (struct stack){0} : stack_of_call(call, LAUNCH_FRAMES);
  uint64_t stream = recorded_stream(launch->stream);
  uint64_t key = entries_key(RECORD_LAUNCH, (uint64_t)(site | stack.record_id) << 32 | unloads,
                             (uintptr_t)launch->kernel);
  key = hash_word(hash_word(key, stream), (uint64_t)this_thread.device << 32 | (unsigned)call->function);
  return (struct launch_identity){site, stream, key, stack};
}

__attribute__((cold)) static uint32_t add_launch(const struct call *call, struct launch_identity identity,
                                                 const char *name) {
  struct record_launch launch = {
      .stream = identity.stream,
      .device = this_thread.device,
      .site =
          identity.site ? identity.site : recorder_site_of_stack(identity.stack.record_id, call->function)};
  struct record_content content = {.type = RECORD_LAUNCH,
                                   .structure = &launch,
                                   .size = sizeof launch,
                                   .identifying_size = sizeof launch,
                                   .strings = {name ? name : ""}};
  return launch.site ? entries_intern(&content) : 0;
}

// What a thread needs to tell a repeat in one look. A launch pushes out any other that has its index.
struct recent_launch {
  const void *kernel;
  uint64_t stream, unloads;
  uint64_t *number;
  uint32_t id, depth;
  int function, device;
  struct return_point points[LAUNCH_FRAMES];
};

enum { RECENT_BITS = 11, RECENT_BYTES = sizeof(struct recent_launch) << RECENT_BITS };

static struct recent_launch *recent_launch_for(struct recent_launch *all, const struct call *call,
                                               const void *kernel) {
  uint64_t hash = hash_word(hash_word((uintptr_t)kernel, (uintptr_t)call->stack), call_return_address(call));
  return &all[hash >> (64 - RECENT_BITS)];
}

static void remember_launch(const struct call *call, const struct launch_arguments *launch,
                            struct stack stack, uint32_t id) {
  struct recent_launch *all = thread_memory_take(LAUNCHES_MEMORY, RECENT_BYTES);
  if (!all)
    return;
  struct recent_launch *recent = recent_launch_for(all, call, launch->kernel);
  *recent = (struct recent_launch){.kernel = launch->kernel,
                                   .stream = launch->stream,
                                   .unloads = unloads + modules_unload_count(),
                                   .number = number_in(id),
                                   .id = id,
                                   .depth = stack.depth,
                                   .function = call->function,
                                   .device = this_thread.device};
  memcpy(recent->points, stack.points, stack.depth * sizeof *stack.points);
  thread_memory_put(LAUNCHES_MEMORY, all);
}

// The entry is set before the call, as the kernel may end the process before that returns.
static struct suspect begin_launch(struct suspect suspect, uint64_t *number) {
  suspect.number = number;
  suspect.earlier_number = __atomic_load_n(number, __ATOMIC_RELAXED);
  __atomic_store_n(number, UNDER_WAY, __ATOMIC_RELAXED);
  return suspect;
}

struct suspect suspects_before_repeat(const struct call *call) {
  struct recent_launch *all = thread_memory_take(LAUNCHES_MEMORY, RECENT_BYTES);
  if (!all)
    return (struct suspect){0};
  struct launch_arguments launch = launch_arguments_of(call);
  const struct recent_launch *recent = recent_launch_for(all, call, launch.kernel);
  bool is_repeat = recent->points[0].place == call->stack - 1 && recent->kernel == launch.kernel &&
                   recent->stream == launch.stream && recent->function == call->function &&
                   recent->device == this_thread.device &&
                   recent->unloads == unloads + modules_unload_count() &&
                   stack_matching_depth(recent->points, recent->depth) == recent->depth;
  struct suspect suspect =
      is_repeat ? begin_launch((struct suspect){.id = recent->id}, recent->number) : (struct suspect){0};
  thread_memory_put(LAUNCHES_MEMORY, all);
  return suspect;
}

void suspects_after_repeat(struct suspect suspect) {
  __atomic_store_n(suspect.number, next_number(), __ATOMIC_RELAXED);
}

struct suspect suspects_before_launch(const struct call *call, uint32_t site) {
  site = !site && launches_block ? recorder_site(call) : site;
  struct launch_arguments launch = launch_arguments_of(call);
  struct launch_identity identity = identify(call, &launch, site);
  struct suspect suspect = {.id = entries_recall(identity.key), .site = site};
  if (suspect.id && identity.stack.points)
    remember_launch(call, &launch, identity.stack, suspect.id);
  if (!suspect.id) {
    suspect.lacks_name = launch.kernel && !platform_names_before_launch(launch.is_handle);
    bool can_name = launch.kernel && !suspect.lacks_name;
    suspect.id =
        add_launch(call, identity, can_name ? platform_kernel_name(launch.kernel, launch.is_handle) : NULL);
    if (!suspect.lacks_name)
      entries_remember(identity.key, suspect.id);
  }
  return suspect.id ? begin_launch(suspect, number_in(suspect.id)) : suspect;
}

__attribute__((cold)) static uint32_t replace_by_named(const struct call *call, struct suspect suspect,
                                                       int result) {
  struct launch_arguments launch = launch_arguments_of(call);
  struct launch_identity identity = identify(call, &launch, suspect.site);
  uint32_t named = add_launch(call, identity, launch_kernel_name(call, result));
  if (!named)
    return suspect.id;
  set_number(named, UNDER_WAY);
  if (named != suspect.id)
    set_number(suspect.id, 0);
  return entries_remember(identity.key, named);
}

void suspects_after_launch(const struct call *call, struct suspect suspect, int result) {
  if (!suspect.id)
    return;
  // A launch that gives the error of a fault may have caused it.
  bool may_have_run = result == ERROR_NONE || call->failure_flags & FAILURE_FAULT;
  if (!may_have_run && suspect.earlier_number != UNDER_WAY) {
    set_number(suspect.id, suspect.earlier_number);
    return;
  }
  uint64_t number = next_number();
  set_number(suspect.lacks_name && may_have_run ? replace_by_named(call, suspect, result) : suspect.id,
             number);
  if (launches_block && result == ERROR_NONE && call_role(call) != ROLE_LAUNCH_GRAPH)
    note_wait(launch_arguments_of(call).stream, suspects_before_wait());
}
