#include "cli/analysis/sites/site.h"

#include "cli/analysis/frameworks/tests.h"
#include "cli/analysis/python/script.h"
#include "cli/analysis/sites/handler.h"
#include "cli/analysis/sites/plumbing.h"
#include "cli/analysis/sites/trace.h"
#include "cli/intern.h"
#include "cli/text.h"

#include <string.h>

enum { OUT_OF_MEMORY = 2 }; // in HIP and in CUDA

struct site_table {
  struct module_table *modules;
  struct test_finder *tests;
  char **skipped_globs;
  GHashTable *stacks; // by the bytes of a struct trace_key
  GHashTable *sites;  // by the bytes of a struct site_key, and then those of the Python frames
};

// What the sites of one trace have in common.
struct stack {
  struct trace *trace;
  struct site site;
};

struct site_key {
  const struct stack *stack;
  const char *pytest;
};

static void free_stack(void *data) {
  struct stack *stack = data;

  g_free(stack->site.frames);
  trace_free(stack->trace);
  g_free(stack);
}

static void free_site(void *site) {
  g_free(((struct site *)site)->script_frames);
  g_free(site);
}

struct site_table *site_table_new(const char *sysroot, GHashTable *notes) {
  struct site_table *table = g_new(struct site_table, 1);
  *table = (struct site_table){
      .modules = module_table_new(sysroot, notes),
      .tests = test_finder_new(),
      .stacks = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, free_stack),
      .sites = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, free_site),
  };
  return table;
}

void site_table_free(struct site_table *table) {
  g_hash_table_unref(table->sites);
  g_hash_table_unref(table->stacks);
  g_strfreev(table->skipped_globs);
  test_finder_free(table->tests);
  module_table_free(table->modules);
  g_free(table);
}

void site_table_skip_frames(struct site_table *table, const char *globs) {
  g_strfreev(table->skipped_globs);
  table->skipped_globs = g_strsplit(globs ? globs : "", ",", -1);
  for (char **glob = table->skipped_globs; *glob; glob++)
    g_strstrip(*glob);
}

static struct frame frame_at(const struct source_position *position, struct address address) {
  const struct module *module = address.module;
  return frame_of_code(position, module ? module->path : NULL, module ? module->binary : NULL,
                       address.offset);
}

static const char *identity_at(const char *call, const struct frame *frame) {
  return intern_take(g_strjoin("\n", call, frame->place, frame->file, NULL));
}

static struct site new_native_site(struct site_table *table, const struct trace *trace) {
  const struct source_position *positions = &g_array_index(trace->positions, struct source_position, 0);
  const struct fate *fate = &trace->fate;
  struct site site = {
      .call = trace->key.call,
      .written_in_cuda = is_written_in_cuda(positions, trace->own, trace->key.call),
      .frame_count = trace->positions->len - trace->own,
      .result_used = fate->used,
      .outputs_examined = !fate->used && fate->examines_outputs,
      .drained = !fate->used && fate->drains,
      .stops_program = fate->stops,
      .may_raise = fate->throws,
      .dropping_frame = -1,
      .missing = fate->user.module ? fate->user.module->missing : NULL,
      .trace = trace,
  };
  site.frames = g_new(struct frame, site.frame_count);
  for (size_t i = 0; i < site.frame_count; i++) {
    const struct source_position *position = &positions[trace->own + i];
    struct address address = trace->key.stack[g_array_index(trace->origins, size_t, trace->own + i)];
    site.frames[i] = frame_at(position, address);
    if (position->function)
      site.frames[i].test = test_of_function(table->tests, address.module->code, position->function);
  }
  site.handler = &site.frames[trace->handler - trace->own];
  site.identity = identity_at(site.call, site.handler);
  site.call_identity = identity_at(site.call, site.frames);
  return site;
}

static struct machine_frame new_machine_frame(struct address address) {
  size_t count = 0;
  const struct source_position *positions = address_positions(address, &count);
  const char **functions = g_new0(const char *, count + 1);
  for (size_t i = 0, named = 0; i < count; i++)
    if (positions[i].function)
      functions[named++] = positions[i].function;
  return (struct machine_frame){address.module ? address.module->code : NULL, address.offset, functions};
}

static void name_compiled_test(struct site_table *table, struct site *site) {
  const struct trace *trace = site->trace;
  struct machine_frame frames[RECORD_MAX_FRAMES];
  for (size_t i = 0; i < trace->key.depth; i++)
    frames[i] = new_machine_frame(trace->key.stack[i]);
  g_autoptr(GArray) no_script = g_array_new(false, false, sizeof(struct script_frame));
  struct found_test test =
      test_finder_find(table->tests, &(struct call_stack){frames, trace->key.depth, no_script, ""});
  site->test = test.name;
  site->test_type = test.type;
  site->fingerprint_test = test.fingerprint_name;
  for (size_t i = 0; i < site->frame_count; i++)
    if (!site->frames[i].function && g_array_index(trace->origins, size_t, trace->own + i) == test.frame)
      site->frames[i].test = test.name;
  for (size_t i = 0; i < trace->key.depth; i++)
    g_free((void *)frames[i].functions);
}

static const struct stack *find_stack(struct site_table *table, const struct record_file *file,
                                      const struct entry *site, int error) {
  const struct entry *recorded = record_file_entry(file, site->site->stack, RECORD_STACK);
  size_t depth = recorded ? recorded->frame_count : 0;
  struct trace_key key = {intern(site->text[SITE_CALL]), error, MAX(depth, 1), {{0}}};
  struct module *module = NULL;
  for (size_t i = 0; i < depth; i++) {
    const struct record_frame *frame = &recorded->frames[i];
    if (!i || frame->module != frame[-1].module) {
      const struct entry *entry = record_file_entry(file, frame->module, RECORD_MODULE);
      module = entry ? module_table_find(table->modules, entry) : NULL;
    }
    key.stack[i] = (struct address){module, module ? frame->offset : 0};
  }

  g_autoptr(GBytes) bytes =
      g_bytes_new(&key, offsetof(struct trace_key, stack) + key.depth * sizeof *key.stack);
  struct stack *stack = g_hash_table_lookup(table->stacks, bytes);
  if (!stack) {
    stack = g_new(struct stack, 1);
    stack->trace = trace_new(&key, table->skipped_globs);
    stack->site = new_native_site(table, stack->trace);
    name_compiled_test(table, &stack->site);
    g_hash_table_insert(table->stacks, g_steal_pointer(&bytes), stack);
  }
  return stack;
}

// The machine code has the say unless it hands the result to the script.
static void add_script(struct site *site, const GArray *script, char **skipped_globs) {
  site->script_frame_count = script->len;
  site->script_frames = g_new(struct frame, script->len);
  for (guint i = 0; i < script->len; i++) {
    const struct script_frame *frame = &g_array_index(script, struct script_frame, i);
    site->script_frames[i] = frame_of_script(frame->function, frame->file, frame->line);
  }
  struct address address = site->trace->fate.user;
  bool receives =
      address.module && (script_reads_by_name(script, site->call) ||
                         script_receives_result(address.module->path, address.module->code, address.offset));
  if (receives) {
    site->dropping_frame = script_dropping_frame(script);
    site->result_used = site->dropping_frame < 0;
    site->missing = NULL;
  }
  if (!receives && site->handler->line)
    return;
  site->handler = &site->script_frames[script_handler(script, receives)];
  while (site->handler + 1 < site->script_frames + script->len &&
         is_skipped(skipped_globs, site->handler->function, site->handler->file, NULL))
    site->handler++;
  site->identity = identity_at(site->call, site->handler);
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

static struct site *new_site(struct site_table *table, struct site_key key, const GArray *script) {
  struct site *site = g_new(struct site, 1);
  *site = key.stack->site;
  if (!site->fingerprint_test) {
    struct found_test test =
        test_finder_find(table->tests, &(struct call_stack){NULL, 0, script, key.pytest});
    site->test = site->test ? site->test : test.name;
    site->fingerprint_test = test.fingerprint_name;
  }
  if (script->len)
    add_script(site, script, table->skipped_globs);
  site->lacks_script = !script->len && site->frames->module && script_calls_directly(site->frames->module);
  site->user_frame = find_user_frame(site);
  site->result = (struct result_use){.where = *site->handler, .reason = intern("is dropped")};
  if (site->missing) {
    site->result.use = USE_NO_EVIDENCE;
    site->result.reason = intern_printf("cannot be followed, as %s", site->missing);
    site->result.advice = intern("keep the binaries that ran, and name their folder with --sysroot");
  } else if (site->result_used && !site_is_reference(site)) {
    site->result.use = USE_USED;
    site->result.is_tested = true;
    site->result.reason = intern("is used");
  }
  return site;
}

const struct site *site_table_find(struct site_table *table, const struct record_file *file, uint32_t site_id,
                                   int error) {
  const struct entry *entry = record_file_entry(file, site_id, RECORD_SITE);
  struct site_key key = {find_stack(table, file, entry, error), intern(entry->text[SITE_PYTEST])};
  g_autoptr(GArray) script = script_frames(file, entry);
  GByteArray *name = g_byte_array_append(g_byte_array_new(), (const void *)&key, sizeof key);
  if (script->len)
    g_byte_array_append(name, (const void *)script->data, script->len * sizeof(struct script_frame));
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(name);
  struct site *site = g_hash_table_lookup(table->sites, bytes);
  if (!site) {
    site = new_site(table, key, script);
    g_hash_table_insert(table->sites, g_steal_pointer(&bytes), site);
  }
  return site;
}

const struct site *site_table_resolve(struct site_table *table, const struct record_file *file,
                                      uint32_t site_id) {
  return site_table_find(table, file, site_id, OUT_OF_MEMORY);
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

bool site_goes_straight_to(const struct site *site, const struct site *next, uint64_t calls_later) {
  if (site->drained || site->result_used || calls_later != 1)
    return site->drained;
  return site->dropping_frame < 0 ? is_first_call_after(site->trace->callers, next->trace->callers)
                                  : shares_script_frame(site, site->dropping_frame, next);
}

bool site_is_paired_with(const struct site *first, const struct site *later) {
  return trace_is_reference_for(first->trace, later->trace);
}

bool site_is_reference(const struct site *first) {
  return trace_is_reference(first->trace);
}

bool site_is_reference_for(const struct site *first, const struct site *second) {
  return trace_is_reference_for(first->trace, second->trace);
}

bool site_tells_apart(const struct site *site, int other) {
  return trace_tells_apart(site->trace, other);
}
