#include "shim/kernels/suspects.h"

#include "common/model.h"
#include "shim/base/thread.h"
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
static _Atomic uint64_t last_number;
static _Atomic uint32_t unloads;

void suspects_begin(void) {
  launches_block = platform_launches_block();
}

bool suspects_launches_block(void) {
  return launches_block;
}

uint64_t suspects_last_number(void) {
  return last_number;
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
  uint32_t site, short_stack; // one of the two
  uint64_t stream;
  uint64_t key;
};

static struct launch_identity identify(const struct call *call, const struct launch_arguments *launch,
                                       uint32_t site) {
  uint32_t short_stack = site ? 0 : stack_of_call(call, LAUNCH_FRAMES).record_id;
  uint64_t stream = recorded_stream(launch->stream);
  uint64_t key =
      entries_key(RECORD_LAUNCH, (uint64_t)(site | short_stack) << 32 | unloads, (uintptr_t)launch->kernel);
  key = hash_word(hash_word(key, stream), (uint64_t)this_thread.device << 32 | (unsigned)call->function);
  return (struct launch_identity){site, short_stack, stream, key};
}

__attribute__((cold)) static uint32_t add_launch(const struct call *call, struct launch_identity identity,
                                                 const char *name) {
  struct record_launch launch = {
      .stream = identity.stream,
      .device = this_thread.device,
      .site = identity.site ? identity.site : recorder_site_of_stack(identity.short_stack, call->function)};
  struct record_content content = {.type = RECORD_LAUNCH,
                                   .structure = &launch,
                                   .size = sizeof launch,
                                   .identifying_size = sizeof launch,
                                   .strings = {name ? name : ""}};
  return launch.site ? entries_intern(&content) : 0;
}

// The entry is set before the call, as the kernel may end the process before that returns.
struct suspect suspects_before_launch(const struct call *call, uint32_t site) {
  site = !site && launches_block ? recorder_site(call) : site;
  struct launch_arguments launch = launch_arguments_of(call);
  struct launch_identity identity = identify(call, &launch, site);
  struct suspect suspect = {.id = entries_recall(identity.key), .site = site};
  if (!suspect.id) {
    suspect.lacks_name = launch.kernel && !platform_names_before_launch(launch.is_handle);
    bool can_name = launch.kernel && !suspect.lacks_name;
    suspect.id = add_launch(call, identity,
                            can_name ? platform_kernel_name(launch.kernel, launch.is_handle, false) : NULL);
    if (!suspect.lacks_name)
      entries_remember(identity.key, suspect.id);
  }
  if (suspect.id) {
    suspect.earlier_number = __atomic_load_n(number_in(suspect.id), __ATOMIC_RELAXED);
    set_number(suspect.id, UNDER_WAY);
  }
  return suspect;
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
  uint64_t number = ++last_number;
  set_number(suspect.lacks_name && may_have_run ? replace_by_named(call, suspect, result) : suspect.id,
             number);
  if (launches_block && result == ERROR_NONE && call_role(call) != ROLE_LAUNCH_GRAPH)
    note_wait(launch_arguments_of(call).stream, number);
}
