#include "shim/records/stacks.h"

#include <string.h>
#include <sys/stat.h>
#include <unwind.h>

#include "common/hash.h"
#include "shim/base/system.h"
#include "shim/base/thread.h"
#include "shim/loader/modules.h"
#include "shim/records/entries.h"

// Calls from one place and depth, as through a helper, compete for one set.
enum { WALK_SETS = 32, WALKS_IN_A_SET = 8 };

struct return_point {
  const uintptr_t *place; // on the stack
  uintptr_t address;
};

// Unwinding takes microseconds. A repeat is recognised much faster: the stack pointer is the same, and every
// return address still lies where it did.
struct walk {
  const uintptr_t *first_place; // NULL if the walk cannot be recognised
  uint64_t unload_count;
  struct stack stack;
  size_t depth;
  struct return_point points[RECORD_MAX_FRAMES];
};

struct walks {
  struct record_frame frames[RECORD_MAX_FRAMES];
  uint8_t next_to_go[WALK_SETS];
  struct walk ways[WALKS_IN_A_SET][WALK_SETS];
};

static uint32_t record_module(struct module *module) {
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
    is_recordable = is_recordable && (frames[i].module = record_module(module));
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
  struct walk *walk = argument;
  const uintptr_t *place = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
  int follows_signal = 0;
  uintptr_t address = _Unwind_GetIPInfo(context, &follows_signal);
  bool is_ours_or_first = walk->depth == 1 && place <= walk->points[0].place;
  if (is_ours_or_first || is_in_this_library(address))
    return _URC_NO_REASON;
  if (!address || walk->depth == RECORD_MAX_FRAMES)
    return _URC_END_OF_STACK;
  if (follows_signal)
    walk->first_place = NULL; // that address lies in no such place
  walk->points[walk->depth++] = (struct return_point){place, address};
  return _URC_NO_REASON;
}

// From the inside out: each match vouches that the next place is still part of the stack.
static bool is_repeat(const struct walk *walk, const uintptr_t *first_place, uint64_t unload_count) {
  if (walk->first_place != first_place || walk->unload_count != unload_count)
    return false;
  for (size_t i = 0; i < walk->depth; i++)
    if (*walk->points[i].place != walk->points[i].address)
      return false;
  return true;
}

static const struct walk *walk_from(struct walks *walks, const uintptr_t *first_place) {
  size_t set = (hash_word(hash_word(HASH_SEED, (uintptr_t)first_place), *first_place) >> 32) % WALK_SETS;
  uint64_t unload_count = modules_unload_count();
  for (size_t way = 0; way < WALKS_IN_A_SET; way++)
    if (is_repeat(&walks->ways[way][set], first_place, unload_count))
      return &walks->ways[way][set];

  struct walk *walk = &walks->ways[walks->next_to_go[set]++ % WALKS_IN_A_SET][set];
  modules_refresh();
  walk->unload_count = unload_count;
  walk->first_place = first_place;
  walk->points[0] = (struct return_point){first_place, *first_place};
  walk->depth = 1;
  _Unwind_Backtrace(add_frame, walk);
  walk->stack = describe(walk->points, walk->depth, walks->frames);
  return walk;
}

struct stack stack_of_call(const struct call *call) {
  struct walks *walks = thread_memory_take(WALKS_MEMORY, sizeof *walks);
  struct stack stack = walks ? walk_from(walks, call->stack - 1)->stack : (struct stack){0};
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
