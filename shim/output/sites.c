#include "shim/output/sites.h"

#include "common/hash.h"
#include "shim/base/environment.h"
#include "shim/base/thread.h"
#include "shim/output/notes.h"
#include "shim/python/stack.h"
#include "shim/records/entries.h"
#include "shim/records/own_file.h"
#include "shim/records/stacks.h"

static void record_python_frame(const struct python_frame *frame, void *innermost) {
  struct record_python_frame entry = {.caller = *(uint32_t *)innermost,
                                      .line = frame->line,
                                      .flags = (uint16_t)frame->flags,
                                      .position = (uint16_t)frame->position};
  if (frame->code)
    entry.code = entries_intern(&(struct record_content){.type = RECORD_PYTHON_CODE,
                                                         .structure = frame->code,
                                                         .size = frame->code_size,
                                                         .identifying_size = frame->code_size});
  *(uint32_t *)innermost =
      entries_intern(&(struct record_content){.type = RECORD_PYTHON_FRAME,
                                              .structure = &entry,
                                              .size = sizeof entry,
                                              .identifying_size = sizeof entry,
                                              .strings = {frame->file, frame->function}});
}

static uint32_t record_python_stack(uint64_t key) {
  if (python_complaint())
    notice(CAUSE_PYTHON, "%s", python_complaint());
  uint32_t innermost = key ? entries_recall(key) : 0;
  if (!key || innermost)
    return innermost;
  python_stack_visit(record_python_frame, &innermost);
  return entries_remember(key, innermost);
}

static uint32_t intern_site(struct record_site site, int function, const char *test) {
  return entries_intern(&(struct record_content){.type = RECORD_SITE,
                                                 .structure = &site,
                                                 .size = sizeof site,
                                                 .identifying_size = sizeof site,
                                                 .strings = {function_name(function), test}});
}

__attribute__((cold)) static uint32_t add_site(uint32_t stack, int function, uint64_t python_key) {
  struct record_site site = {.stack = stack, .python = record_python_stack(python_key)};
  char *test = thread_memory_take(TEXT_MEMORY, TEXT_MEMORY_SIZE);
  if (!test)
    return 0;
  environment_copy(VARIABLE_TEST, test, TEXT_MEMORY_SIZE);
  uint32_t id = intern_site(site, function, test);
  thread_memory_put(TEXT_MEMORY, test);
  return id;
}

static uint32_t site_of(uint32_t stack, int function, uint64_t python_key) {
  if (!stack)
    return 0;
  uint64_t key = entries_key(RECORD_SITE, (uint64_t)stack << 32 | (unsigned)function, python_key);
  key = hash_word(key, environment_stamp(VARIABLE_TEST));
  uint32_t id = entries_recall(key);
  return id ? id : entries_remember(key, add_site(stack, function, python_key));
}

uint32_t recorder_site(const struct call *call) {
  return site_of(stack_of_call(call, RECORD_MAX_FRAMES).record_id, call->function, python_stack_key());
}

uint32_t recorder_site_of_stack(uint32_t stack, int function) {
  return stack ? intern_site((struct record_site){.stack = stack}, function, "") : 0;
}

uint32_t recorder_site_of_caller(struct caller caller) {
  return caller.return_address ? site_of(stack_of_return_address(caller.return_address), caller.function, 0)
                               : 0;
}

uint64_t site_key(const struct call *call) {
  uint64_t key = stack_of_call(call, RECORD_MAX_FRAMES).key;
  uint64_t python_key = python_stack_key();
  return python_key ? hash_word(key, python_key) : key;
}

struct past_call past_call_of(const struct call *call) {
  const struct record_file *file = own_file();
  return (struct past_call){call_caller(call), file ? recorder_site(call) : 0, file};
}

uint32_t past_call_site(struct past_call past) {
  return past.site && past.file == own_file() ? past.site : recorder_site_of_caller(past.caller);
}
