#include "cli/analysis/sites/site.h"

#include "cli/analysis/flow/flow.h"
#include "cli/analysis/frameworks/tests.h"
#include "cli/analysis/python/script_use.h"
#include "cli/analysis/sites/handler.h"
#include "cli/analysis/sites/wrappers.h"
#include "cli/text.h"

#include <string.h>

struct site_table {
  const char *sysroot;
  GHashTable *notes;
  struct test_finder *tests;
  char **skipped_globs;
  GHashTable *native_sites; // by the bytes of a struct stack_key
  GHashTable *sites;        // by the bytes of a struct site_key, and then those of the Python frames
  struct site_table *older; // so that a leak checker finds all tables
};

// What was found in the code, for the questions about two sites.
struct site_code {
  const struct stack *stack;
  int error;
  struct comparison comparison;
  struct clean_up clean_up; // if the result is dropped
  GArray *script;           // if the script gets the result
  struct script_use script_use;
};

// Its bytes up to the end of the addresses name a stack and an error.
struct stack_key {
  const char *call;
  int32_t error;
  uint32_t depth; // at least 1
  struct address addresses[RECORD_MAX_FRAMES];
};

struct site_key {
  const struct site *native;
  const char *pytest;
};

struct site_table *site_table_new(const char *sysroot, GHashTable *notes) {
  static struct site_table *newest;
  struct site_table *table = g_new(struct site_table, 1);
  *table = (struct site_table){sysroot,
                               notes,
                               test_finder_new(),
                               .native_sites = g_hash_table_new(g_bytes_hash, g_bytes_equal),
                               .sites = g_hash_table_new(g_bytes_hash, g_bytes_equal),
                               .older = newest};
  return newest = table;
}

void site_table_skip_frames(struct site_table *table, const char *globs) {
  g_strfreev(table->skipped_globs);
  table->skipped_globs = g_strsplit(globs ? globs : "", ",", -1);
  for (char **glob = table->skipped_globs; *glob; glob++)
    g_strstrip(*glob);
}

static struct comparison compare(const struct stack *stack, int one, int other, bool ignores_copies) {
  return stack->chain.depth ? compare_results(stack->chain, one, other, ignores_copies)
                            : (struct comparison){USE_NO_EVIDENCE, .is_returned_as_is = true};
}

// The result has left the last function that can be followed.
static void explain_lack_of_evidence(struct site *site, const struct stack *stack) {
  struct result_use *result = &site->result;
  if (stack->chain.depth == stack->depth) {
    result->use = USE_UNKNOWN;
    result->reason = intern("is returned beyond the frames that were recorded");
    result->advice = intern("keep the program's unwind tables, and test the result closer to the call");
    return;
  }
  const struct module *module = stack->addresses[stack->chain.depth].module;
  for (size_t i = stack->frame_count; i--;)
    if (stack->origins[i] == stack->chain.depth)
      result->where = stack->frames[i];
  site->missing = module ? module->missing : NULL;
  result->reason = site->missing ? intern_printf("cannot be followed, as %s", site->missing)
                   : module      ? intern("goes through libffi to a script whose frames could not be read")
                                 : intern("goes to code that was generated while the program ran");
  result->advice =
      intern(site->missing ? "keep the binaries that ran, and name their folder with --sysroot"
             : module      ? "run the script with a CPython from 3.10 to 3.15 that has a GIL"
                           : "compare the program's outcomes under the two rules with `hiperr compare`");
}

static void judge_machine_code(struct site *site, struct site_code *code) {
  const struct stack *stack = code->stack;
  struct comparison *found = &code->comparison;
  *found = compare(stack, code->error, 0, false);
  site->result = (struct result_use){
      found->use, found->use == USE_USED, found->reason,
      found->where.program ? stack_frame_at(stack, found->where) : *site->frames, found->advice};
  if (found->use == USE_NO_EVIDENCE) {
    explain_lack_of_evidence(site, stack);
  } else if (found->use == USE_USED) {
    enum ending ending = flow_ending(stack->chain, code->error);
    ending = ending != ENDING_GOES_ON && ending != flow_ending(stack->chain, 0) ? ending : ENDING_GOES_ON;
    site->stops_program = ending == ENDING_STOPS;
    site->may_raise = ending == ENDING_THROWS;
  } else if (found->use == USE_DROPPED) {
    site->result.is_tested = compare(stack, UNASSIGNED_ERROR, 0, false).use == USE_USED;
    code->clean_up = flow_clean_up(stack->chain, code->error);
    site->outputs_examined = flow_tests_outputs(stack->chain, code->error);
  }
  site->drained = stack->chain.origin == CALLEE_RUNTIME ? code->clean_up.drains : found->clears;
}

static struct machine_frame new_machine_frame(struct address address) {
  size_t count = 0;
  const struct source_position *positions = address_positions(address, &count);
  const char **functions = g_new0(const char *, count + 1);
  for (size_t i = 0, named = 0; i < count; i++)
    if (positions[i].function)
      functions[named++] = positions[i].function;
  struct program *program = address_program(address);
  return (struct machine_frame){program ? program->code : NULL, address.offset, functions};
}

static void name_compiled_test(struct site_table *table, struct site *site, const struct stack *stack) {
  struct machine_frame frames[RECORD_MAX_FRAMES];
  for (size_t i = 0; i < stack->depth; i++)
    frames[i] = new_machine_frame(stack->addresses[i]);
  g_autoptr(GArray) no_script = g_array_new(false, false, sizeof(struct script_frame));
  struct found_test test =
      test_finder_find(table->tests, &(struct call_stack){frames, stack->depth, no_script, ""});
  site->test = test.name;
  site->test_type = test.type;
  for (size_t i = 0; i < stack->frame_count; i++) {
    struct frame *frame = &stack->frames[i];
    if (frame->function)
      frame->test = test_of_function(table->tests, frames[stack->origins[i]].code, frame->function);
    else if (stack->origins[i] == test.frame)
      frame->test = test.name;
  }
  for (size_t i = 0; i < stack->depth; i++)
    g_free((void *)frames[i].functions);
}

static struct site *new_native_site(struct site_table *table, const struct stack_key *key) {
  const struct stack *stack = stack_new(key->call, key->addresses, key->depth);
  struct site_code *code = g_new(struct site_code, 1);
  *code = (struct site_code){stack, .error = key->error};
  struct site *site = g_new(struct site, 1);
  *site = (struct site){.call = key->call,
                        .frame_count = stack->frame_count - stack->wrapper_count,
                        .frames = stack->frames + stack->wrapper_count,
                        .handler = stack->frames + find_handler(stack, key->error, table->skipped_globs),
                        .written_in_cuda = is_written_in_cuda(stack->frames, stack->wrapper_count, key->call),
                        .code = code};
  name_compiled_test(table, site, stack);
  judge_machine_code(site, code);
  for (size_t i = 0; i < stack->depth; i++)
    if (stack->addresses[i].module && stack->addresses[i].module->missing)
      text_set_add(
          table->notes,
          intern_printf("%s: its frames have no names; --sysroot names a folder with the binaries that ran",
                        stack->addresses[i].module->missing));
  return site;
}

static const struct site *find_native_site(struct site_table *table, const struct record_file *file,
                                           const struct entry *entry, int error) {
  const struct entry *recorded = record_file_entry(file, entry->site->stack, RECORD_STACK);
  size_t depth = recorded ? recorded->frame_count : 0;
  struct stack_key key = {intern(entry->text[SITE_CALL]), error, MAX(depth, 1), {{0}}};
  struct module *module = NULL;
  for (size_t i = 0; i < depth; i++) {
    const struct record_frame *frame = &recorded->frames[i];
    if (!i || frame->module != frame[-1].module) {
      const struct entry *named = record_file_entry(file, frame->module, RECORD_MODULE);
      module = named ? module_of_entry(named, table->sysroot) : NULL;
    }
    key.addresses[i] = (struct address){module, module ? frame->offset : 0};
  }
  g_autoptr(GBytes) bytes =
      g_bytes_new(&key, offsetof(struct stack_key, addresses) + key.depth * sizeof *key.addresses);
  struct site *site = g_hash_table_lookup(table->native_sites, bytes);
  if (!site)
    g_hash_table_insert(table->native_sites, g_steal_pointer(&bytes), site = new_native_site(table, &key));
  return site;
}

// Whether the machine code hands the result to the script: through libffi, or as an int that an extension
// makes. A binding that is named for the read returns its value in whatever form.
static bool script_gets_result(const struct site_code *code, const GArray *script) {
  const struct comparison *found = &code->comparison;
  const char *receiver = found->use == USE_USED ? found->receiver : NULL;
  return (found->use == USE_NO_EVIDENCE && code->stack->ends_in_libffi) ||
         (receiver && (g_str_has_prefix(receiver, "PyLong_From") || strstr(receiver, "Py_BuildValue"))) ||
         (found->use != USE_DROPPED && code->stack->chain.origin != CALLEE_RUNTIME &&
          script_calls_a_read(script));
}

static void judge_script(struct site *site, GArray *script) {
  struct site_code *code = g_new(struct site_code, 1);
  *code = *site->code;
  site->code = code;
  code->script = g_array_ref(script);
  const struct comparison *native = &code->comparison;
  struct script_question question = {script, code->stack->chain.origin, code->error,
                                     native->use != USE_NO_EVIDENCE || native->is_returned_as_is};
  struct script_use *found = &code->script_use;
  *found = script_use_of(question);
  question.error = UNASSIGNED_ERROR;
  bool is_tested =
      found->use == USE_USED || (found->use == USE_DROPPED && script_use_of(question).use == USE_USED);
  site->result = (struct result_use){found->use, is_tested, found->reason, site->script_frames[found->frame],
                                     found->advice};
  site->missing = NULL;
  site->drained = found->clears;
  site->stops_program = false;
}

// The innermost line of the user's from `first` on. Failing that, the user's function may have returned the
// result to a package, as a thread's function does.
static const struct frame *find_script_handler(const struct site *site, size_t first, char **skipped_globs) {
  const struct frame *frames = site->script_frames, *handler = NULL;
  for (size_t i = first; !handler && i < site->script_frame_count; i++)
    handler = frames[i].owner == FRAME_OF_USER ? &frames[i] : NULL;
  for (size_t i = first; !handler && i--;)
    handler = frames[i].owner == FRAME_OF_USER ? &frames[i] : NULL;
  handler = handler ? handler : &frames[first];
  while (handler + 1 < frames + site->script_frame_count && is_skipped(skipped_globs, handler))
    handler++;
  return handler;
}

static void add_script(struct site *site, GArray *script, char **skipped_globs) {
  site->script_frame_count = script->len;
  site->script_frames = g_new(struct frame, script->len);
  for (guint i = 0; i < script->len; i++) {
    const struct script_frame *frame = &g_array_index(script, struct script_frame, i);
    site->script_frames[i] = frame_of_script(frame->function, frame->file, frame->line);
  }
  bool gets_result = script_gets_result(site->code, script);
  if (gets_result)
    judge_script(site, script);
  if (!gets_result && site->handler->line && site->handler->owner != FRAME_OF_BINDING)
    return;
  site->handler = find_script_handler(site, gets_result ? script_count_returning(script) : 0, skipped_globs);
  site->may_raise = true;
}

static const struct frame *first_of_user(const struct frame *frames, size_t count,
                                         const struct frame *handler) {
  size_t first = 0;
  while (first < count && &frames[first] != handler)
    first++;
  for (size_t i = first < count ? first : 0; i < count; i++)
    if (frames[i].owner == FRAME_OF_USER)
      return &frames[i];
  return NULL;
}

static const struct frame *find_user_frame(const struct site *site) {
  const struct frame *in_script = first_of_user(site->script_frames, site->script_frame_count, site->handler);
  const struct frame *in_code = first_of_user(site->frames, site->frame_count, site->handler);
  return in_script && (!site->handler->module || !in_code || !in_code->line) ? in_script : in_code;
}

static struct site *new_site(struct site_table *table, struct site_key key, GArray *script) {
  struct site *site = g_new(struct site, 1);
  *site = *key.native;
  if (!site->test)
    site->test = test_finder_find(table->tests, &(struct call_stack){NULL, 0, script, key.pytest}).name;
  if (script->len)
    add_script(site, script, table->skipped_globs);
  site->lacks_script = !script->len && site->code->stack->ends_in_libffi && !site->code->stack->chain.depth;
  site->identity = intern_take(g_strjoin("\n", site->call, site->handler->place, site->handler->file, NULL));
  site->user_frame = find_user_frame(site);
  return site;
}

const struct site *site_table_find(struct site_table *table, const struct record_file *file, uint32_t site_id,
                                   int error) {
  const struct entry *entry = record_file_entry(file, site_id, RECORD_SITE);
  struct site_key key = {find_native_site(table, file, entry, error), intern(entry->text[SITE_PYTEST])};
  g_autoptr(GArray) script = script_frames(file, entry);
  GByteArray *name = g_byte_array_append(g_byte_array_new(), (const void *)&key, sizeof key);
  if (script->len)
    g_byte_array_append(name, (const void *)script->data, script->len * sizeof(struct script_frame));
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(name);
  struct site *site = g_hash_table_lookup(table->sites, bytes);
  if (!site)
    g_hash_table_insert(table->sites, g_steal_pointer(&bytes), site = new_site(table, key, script));
  return site;
}

// Whether `other` lies within the same call of that function, as far as two stacks can tell.
static bool shares_script_frame(const struct site *site, size_t index, const struct site *other) {
  size_t count = site->script_frame_count - index;
  if (other->script_frame_count < count)
    return false;
  const struct frame *own = site->script_frames + index;
  const struct frame *its = other->script_frames + other->script_frame_count - count;
  for (size_t i = 0; i < count; i++)
    if (own[i].function != its[i].function || own[i].file != its[i].file || (i && own[i].line != its[i].line))
      return false;
  return true;
}

// The index in the chain of a return address; its depth if that is not there.
static size_t index_in(struct call_chain chain, struct code_address call) {
  size_t index = 0;
  while (index < chain.depth &&
         (chain.frames[index].program != call.program || chain.frames[index].address != call.address))
    index++;
  return index;
}

// The machine code alone cannot tell where a call through a pointer or into another binary leads. The next
// site's stack shows it, and that site's own code whether the function does anything more.
static bool is_first_call_after(const struct site_code *code, const struct site_code *next) {
  const GArray *calls = code->clean_up.other_calls;
  for (guint i = 0; calls && i < calls->len; i++) {
    size_t index = index_in(next->stack->chain, g_array_index(calls, struct code_address, i));
    if (index < next->stack->chain.depth && index <= next->clean_up.frames_left)
      return true;
  }
  return false;
}

bool site_goes_straight_to(const struct site *site, const struct site *next, uint64_t calls_later) {
  if (site->drained || site->result.use != USE_DROPPED || calls_later != 1)
    return site->drained;
  return site->code->script ? shares_script_frame(site, site->code->script_use.frame, next)
                            : is_first_call_after(site->code, next->code);
}

bool site_is_paired_with(const struct site *first, const struct site *later) {
  if (first->code->script)
    return later->code->script && script_is_paired(&first->code->script_use, later->code->script);
  struct call_chain chain = later->code->stack->chain;
  for (size_t i = 0; i < MAX_PAIRED_READS; i++)
    if (index_in(chain, first->code->comparison.paired[i]) < chain.depth)
      return true;
  return false;
}

bool site_tells_apart(const struct site *site, int other) {
  const struct site_code *code = site->code;
  if (code->script)
    return script_tells_apart(code->script, code->error, other, UNASSIGNED_ERROR);
  return compare(code->stack, code->error, UNASSIGNED_ERROR, true).use == USE_USED &&
         compare(code->stack, other, UNASSIGNED_ERROR, true).use != USE_USED;
}
