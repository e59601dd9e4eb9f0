#include "shim/records/stacks.h"

#include <string.h>
#include <sys/stat.h>
#include <unwind.h>

#include "common/hash.h"
#include "shim/base/map.h"
#include "shim/base/system.h"
#include "shim/base/thread.h"
#include "shim/loader/modules.h"
#include "shim/records/entries.h"

enum { WALKS_BYTES = 4 << 20 }; // only what is used takes memory

// Unwinding takes microseconds. A repeat is recognised much faster: the stack pointer is the same, and every
// return address still lies where it did.
struct stack_walk {
  struct stack stack;
  uint32_t depth, max_depth;
  bool can_be_recognised;
  struct return_point points[];
};

// A thread's walks, which it forgets all at once. Those that start alike form a tree: each is found under a
// key made of the return addresses in which it differs from those before it.
struct walks {
  struct map by_key;
  uint64_t unload_count;
  size_t used;
  struct record_frame frames[RECORD_MAX_FRAMES];
  _Alignas(struct stack_walk) char bytes[WALKS_BYTES];
};

static size_t size_of_walk(size_t depth) {
  return sizeof(struct stack_walk) + depth * sizeof(struct return_point);
}

uint32_t stack_record_module(struct module *module) {
  uint64_t key = entries_key(RECORD_MODULE, (uintptr_t)module, 0);
  uint32_t id = entries_recall(key);
  if (id)
    return id;
  struct stat status = {0};
  system_call(SYS_stat, module_path(module), &status);
  struct record_module file = {.file_size = (uint64_t)status.st_size,
                               .modified_seconds = status.st_mtime,
                               .start = module->start,
                               .end = module->end,
                               .bias = module->object.bias};
  struct record_content content = {.type = RECORD_MODULE,
                                   .structure = &file,
                                   .size = sizeof file,
                                   .identifying_size = sizeof file,
                                   .strings = {module_path(module), module->build_id}};
  return entries_remember(key, entries_intern(&content));
}

static struct stack describe(const struct return_point *points, size_t depth, struct record_frame *frames) {
  struct stack stack = {.key = HASH_SEED};
  bool is_recordable = true;
  for (size_t i = 0; i < depth; i++) {
    struct module *module = modules_at(points[i].address);
    frames[i] = (struct record_frame){0};
    if (!module)
      continue; // generated code, whose address differs in each run
    frames[i].offset = points[i].address - module->object.bias;
    is_recordable = is_recordable && (frames[i].module = stack_record_module(module));
    const char *name = module->build_id[0] ? module->build_id : module_path(module);
    stack.key =
        hash_bytes(hash_bytes(stack.key, name, strlen(name)), &frames[i].offset, sizeof frames[i].offset);
  }
  size_t size = depth * sizeof *frames;
  if (is_recordable)
    stack.record_id = entries_intern(&(struct record_content){
        .type = RECORD_STACK, .structure = frames, .size = size, .identifying_size = size});
  return stack;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
  struct stack_walk *walk = argument;
  const uintptr_t *place = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
  int follows_signal = 0;
  uintptr_t address = _Unwind_GetIPInfo(context, &follows_signal);
  bool is_ours_or_first = walk->depth == 1 && place <= walk->points[0].place;
  if (is_ours_or_first || is_in_this_library(address))
    return _URC_NO_REASON;
  if (!address || walk->depth == walk->max_depth)
    return _URC_END_OF_STACK;
  if (follows_signal)
    walk->can_be_recognised = false; // the interrupted address is not where a return address would be
  walk->points[walk->depth++] = (struct return_point){place, address};
  return _URC_NO_REASON;
}

__attribute__((cold)) static struct stack unwind(struct walks *walks, const uintptr_t *first_place,
                                                 uint32_t max_depth, uint64_t key) {
  struct stack_walk *walk = (struct stack_walk *)(walks->bytes + walks->used);
  modules_refresh();
  *walk = (struct stack_walk){.depth = 1, .max_depth = max_depth, .can_be_recognised = true};
  walk->points[0] = (struct return_point){first_place, *first_place};
  _Unwind_Backtrace(add_frame, walk);
  walk->stack = describe(walk->points, walk->depth, walks->frames);
  walks->by_key.value_size = sizeof(struct stack_walk *);
  struct stack_walk **kept = walk->can_be_recognised ? map_insert(&walks->by_key, key) : NULL;
  if (kept) {
    *kept = walk;
    walk->stack.points = walk->points;
    walk->stack.depth = walk->depth;
    walks->used += size_of_walk(walk->depth);
  }
  return walk->stack;
}

static struct stack walk_from(struct walks *walks, const uintptr_t *first_place, uint32_t max_depth) {
  uint64_t unload_count = modules_unload_count();
  if (walks->unload_count != unload_count || walks->used + size_of_walk(max_depth) > WALKS_BYTES) {
    map_clear(&walks->by_key);
    walks->used = 0;
    walks->unload_count = unload_count;
  }
  uint64_t key = hash_word(hash_word(HASH_SEED + max_depth, (uintptr_t)first_place), *first_place);
  for (struct stack_walk **known; (known = map_find(&walks->by_key, key));) {
    const struct stack_walk *walk = *known;
    size_t depth = stack_matching_depth(walk->points, walk->depth);
    if (depth == walk->depth)
      return walk->stack;
    key = hash_word(key, *walk->points[depth].place);
  }
  return unwind(walks, first_place, max_depth, key);
}

struct stack stack_of_call(const struct call *call, uint32_t max_depth) {
  struct walks *walks = thread_memory_take(WALKS_MEMORY, sizeof *walks);
  struct stack stack = walks ? walk_from(walks, call->stack - 1, max_depth) : (struct stack){0};
  thread_memory_put(WALKS_MEMORY, walks);
  return stack;
}

uint32_t stack_of_return_address(uintptr_t return_address) {
  uint64_t key = entries_key(RECORD_STACK, return_address, modules_unload_count());
  uint32_t id = entries_recall(key);
  struct record_frame frame;
  return id ? id
            : entries_remember(key,
                               describe(&(struct return_point){NULL, return_address}, 1, &frame).record_id);
}
