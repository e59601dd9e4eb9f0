#include "cli/analysis/python/script_use.h"

#include "cli/analysis/python/script_machine.h"
#include "cli/text.h"

#include <string.h>

enum { MAX_STEPS = 50000 };

#define DROP_IT "if it is meant to be dropped, make the call a statement, or assign it to _"

// The script after each of the two results. Without padding, as it is compared by its bytes.
struct script_path {
  struct script_machine machines[2];
  uint32_t reads; // that both made
  uint16_t has_cleared, has_branched;
};

struct script_walk {
  struct script_question question;
  bool ignores_copies, has_met_read;
  unsigned reads_kept;
  long steps_left;
  GHashTable *seen;
  GQueue pending;
  struct script_use found;
};

static const struct script_frame *frame_of(const struct script_walk *walk,
                                           const struct script_machine *machine) {
  return script_frame_at(walk->question.frames, machine->frame);
}

static const struct python_instruction *next_of(const struct script_walk *walk,
                                                const struct script_machine *machine) {
  return &frame_of(walk, machine)->code->instructions[machine->index];
}

static void conclude(struct script_walk *walk, enum use use, size_t frame, const char *reason) {
  if (walk->found.use == USE_USED || (walk->found.use == USE_UNKNOWN && use != USE_USED))
    return;
  walk->found.use = use;
  walk->found.frame = frame;
  walk->found.reason = intern(reason);
  walk->found.advice = use == USE_UNKNOWN ? intern(DROP_IT) : NULL;
}

static bool differ(const struct script_walk *walk, const struct script_value *one,
                   const struct script_value *other) {
  return script_values_differ(one, other, walk->ignores_copies);
}

// Only what differs is kept, so that a loop soon comes to a path that was seen.
static void forget_what_agrees(struct script_path *path) {
  struct script_machine *one = &path->machines[0], *other = &path->machines[1];
  for (size_t i = one->variable_count; one->frame == other->frame && i--;)
    if (one->variables[i].value == script_variable(other, one->variables[i].name)) {
      script_forget(other, one->variables[i].name);
      script_forget(one, one->variables[i].name);
    }
}

static void add_path(struct script_walk *walk, const struct script_path *path) {
  g_autoptr(GBytes) bytes = g_bytes_new(path, sizeof *path);
  if (g_hash_table_contains(walk->seen, bytes))
    return;
  g_queue_push_tail(&walk->pending, (void *)g_bytes_get_data(bytes, NULL));
  g_hash_table_add(walk->seen, g_steal_pointer(&bytes));
}

static bool stacks_differ(const struct script_walk *walk, struct script_machine one,
                          struct script_machine other, size_t count) {
  for (; count && (one.height || other.height); count--)
    if (differ(walk, script_pop(&one), script_pop(&other)))
      return true;
  return false;
}

static bool is_together(const struct script_path *path) {
  return path->machines[0].frame == path->machines[1].frame &&
         path->machines[0].index == path->machines[1].index;
}

// A call of the function that gave the result is another read of the same kind.
static enum callee_kind kind_of_call(const struct script_walk *walk, const struct script_machine *machine) {
  const struct script_frame *frame = frame_of(walk, machine);
  const struct python_instruction *function = script_function_of(frame->code, machine->index);
  const struct python_instruction *origin = script_function_of(frame->code, script_call_of(frame));
  if (!function || walk->question.origin == CALLEE_RUNTIME)
    return CALLEE_UNKNOWN;
  if (function->detail == PYTHON_NAMES_READ || function->detail == PYTHON_NAMES_PEEK)
    return function->detail == PYTHON_NAMES_READ ? CALLEE_READS : CALLEE_PEEKS;
  return origin && origin->operation == function->operation && origin->argument == function->argument
             ? walk->question.origin
             : CALLEE_UNKNOWN;
}

static void finish_call(const struct script_walk *walk, struct script_machine *machine,
                        const struct script_value *result) {
  for (int32_t count = next_of(walk, machine)->argument; count > 0 && machine->height; count--)
    script_pop(machine);
  script_push(machine, result);
  machine->index++;
}

// False if neither machine is at a read of the stored error.
static bool read_stored_error(struct script_walk *walk, struct script_path *path) {
  bool has_read = false, is_shared = is_together(path);
  for (int i = 0; i < 2; i++) {
    struct script_machine *machine = &path->machines[i];
    enum callee_kind kind = kind_of_call(walk, machine);
    if (kind == CALLEE_UNKNOWN)
      continue;
    if (!i && is_shared && path->reads < MAX_PAIRED_READS &&
        machine->stored_error != path->machines[1].stored_error) {
      walk->found.paired[path->reads].code = frame_of(walk, machine)->code;
      walk->found.paired[path->reads].call = machine->index;
    }
    has_read = true;
    path->has_cleared |= !i && !is_shared && kind == CALLEE_READS;
    finish_call(walk, machine, machine->stored_error);
    machine->stored_error = kind == CALLEE_READS ? script_integer(0, false) : machine->stored_error;
  }
  walk->has_met_read |= has_read && is_shared;
  path->reads += has_read && is_shared && path->reads < MAX_PAIRED_READS;
  return has_read;
}

static bool is_branch(const struct python_instruction *instruction) {
  return instruction->operation == PYTHON_JUMP_IF_FALSE || instruction->operation == PYTHON_JUMP_IF_TRUE;
}

static void take_arm(const struct script_walk *walk, struct script_machine *machine, bool truth) {
  script_pop(machine);
  script_push(machine, script_integer(truth, false));
  script_step(machine, frame_of(walk, machine)->code);
}

static void fork_path(struct script_walk *walk, const struct script_path *path) {
  const struct script_machine *machines = path->machines;
  bool branches[] = {is_branch(next_of(walk, &machines[0])), is_branch(next_of(walk, &machines[1]))};
  if (branches[0] && branches[1] && stacks_differ(walk, machines[0], machines[1], 1))
    branches[machines[0].index <= machines[1].index] = false;
  for (int truth = 0; truth < 2; truth++) {
    struct script_path arm = *path;
    for (int i = 0; i < 2; i++)
      if (branches[i])
        take_arm(walk, &arm.machines[i], truth);
    add_path(walk, &arm);
  }
}

static void empty_stack(struct script_machine *machine) {
  memset(machine->stack, 0, sizeof machine->stack);
  machine->height = 0;
}

// The innermost range comes last.
static bool go_to_handler(const struct script_walk *walk, struct script_machine *machine) {
  const struct script_code *code = frame_of(walk, machine)->code;
  uint16_t position = next_of(walk, machine)->position;
  for (const struct python_instruction *end = &code->instructions[code->count - 2];
       end->operation == PYTHON_END_TRY; end -= 2) {
    if (end[-1].operation != PYTHON_TRY)
      break;
    if (end[-1].position <= position && position < end->position) {
      empty_stack(machine);
      machine->index = script_index_of(code, end[-1].argument);
      return true;
    }
  }
  return false;
}

static void end_path(struct script_walk *walk, const struct script_path *path) {
  walk->found.clears &= path->has_cleared;
  if (walk->found.use == USE_DROPPED)
    conclude(walk, USE_DROPPED, path->machines->frame,
             path->has_branched ? "is tested, and the script goes on in the same way with either answer"
                                : "is never read");
}

static enum python_operation call_of(const struct script_frame *frame) {
  return frame->code->instructions[script_call_of(frame)].operation;
}

static void follow_return(struct script_walk *walk, struct script_path *path) {
  size_t index = path->machines->frame;
  const struct script_frame *frame = frame_of(walk, path->machines),
                            *caller = index + 1 < walk->question.frames->len ? frame + 1 : NULL;
  if (!stacks_differ(walk, path->machines[0], path->machines[1], 1)) {
    end_path(walk, path);
    return;
  }
  if (caller && call_of(caller) == PYTHON_UNREADABLE) {
    conclude(walk, USE_UNKNOWN, index, "is returned to a function whose bytecode was not recorded");
    return;
  }
  bool awaits = caller && call_of(caller) == PYTHON_AWAIT;
  if (!caller || !script_after_call(caller) || (frame->flags & PYTHON_RETURNS_TO_C && !awaits)) {
    conclude(walk, USE_USED, index, "is returned to the compiled code that has called the function");
    return;
  }
  for (int i = 0; i < 2; i++) {
    struct script_machine *machine = &path->machines[i];
    const struct script_value *result = script_pop(machine);
    *machine =
        (struct script_machine){index + 1, script_after_call(caller), .stored_error = machine->stored_error};
    script_push(machine, result);
  }
  add_path(walk, path);
}

// A list that both machines have on their stacks may be changed by what they do.
static void forget_lists(struct script_path *path, const struct script_value *unknown) {
  struct script_machine *one = &path->machines[0], *other = &path->machines[1];
  for (size_t depth = 1; depth <= MIN(one->height, other->height); depth++)
    if (one->stack[one->height - depth]->kind == SCRIPT_TUPLE &&
        one->stack[one->height - depth] == other->stack[other->height - depth])
      one->stack[one->height - depth] = other->stack[other->height - depth] = unknown;
}

// Both machines do the same, and hiperr does not know what.
static void follow_other(struct script_walk *walk, struct script_path *path) {
  enum python_operation operation = next_of(walk, path->machines)->operation;
  const struct script_value *result = script_symbol((path->machines->index + 1) << 32);
  forget_lists(path, result);
  for (int i = 0; i < 2 && path->reads >= walk->reads_kept; i++)
    path->machines[i].stored_error = result;
  struct script_path raised = *path, jumped = *path;
  if (go_to_handler(walk, &raised.machines[0]) && go_to_handler(walk, &raised.machines[1]))
    add_path(walk, &raised);
  for (int i = 0; i < 2; i++) {
    struct script_machine *machine = &path->machines[i];
    jumped.machines[i].index =
        script_index_of(frame_of(walk, machine)->code, next_of(walk, machine)->argument);
    if (operation == PYTHON_CALL) {
      finish_call(walk, machine, result);
      continue;
    }
    if (operation != PYTHON_OTHER_JUMP && operation != PYTHON_AWAIT)
      empty_stack(machine);
    machine->index++;
  }
  if (operation == PYTHON_OTHER_JUMP || operation == PYTHON_AWAIT)
    add_path(walk, &jumped);
  if (operation != PYTHON_RAISE)
    add_path(walk, path);
}

// How many values of the stack it certainly takes.
static size_t count_taken(const struct python_instruction *instruction) {
  bool has_count = instruction->operation == PYTHON_CALL || instruction->operation == PYTHON_RAISE;
  return has_count                                     ? (size_t)instruction->argument
         : instruction->operation == PYTHON_OTHER_CALL ? 2
                                                       : instruction->operation != PYTHON_OTHER_JUMP;
}

static bool is_unreadable(const struct python_instruction *instruction) {
  return instruction->operation == PYTHON_UNREADABLE || instruction->operation >= PYTHON_TRY ||
         instruction->operation == PYTHON_STORE;
}

static void act(struct script_walk *walk, struct script_path *path) {
  const struct python_instruction *one = next_of(walk, &path->machines[0]),
                                  *other = next_of(walk, &path->machines[1]);
  size_t frame = path->machines->frame;
  if (read_stored_error(walk, path))
    add_path(walk, path);
  else if (is_branch(one) || is_branch(other))
    fork_path(walk, path);
  else if (is_unreadable(one) || is_unreadable(other))
    conclude(walk, USE_UNKNOWN, frame, "is kept through more code than hiperr follows");
  else if (one->operation != other->operation || one->argument != other->argument)
    conclude(walk, USE_USED, frame, "decides a branch, after which the script goes on in another way");
  else if (one->operation == PYTHON_RETURN)
    follow_return(walk, path);
  else if (stacks_differ(walk, path->machines[0], path->machines[1], count_taken(one)))
    conclude(walk, USE_USED, frame,
             !is_together(path) ? "decides a branch, after which the script goes on in another way"
             : one->operation == PYTHON_CALL && one->detail != PYTHON_IS_OPERATOR
                 ? "is passed to a function"
                 : "is computed with, or stored in an object");
  else if ((one->operation == PYTHON_OTHER || one->operation == PYTHON_OTHER_CALL) &&
           stacks_differ(walk, path->machines[0], path->machines[1], SIZE_MAX))
    conclude(walk, USE_UNKNOWN, frame, "waits on the stack during an operation that hiperr does not follow");
  else
    follow_other(walk, path);
}

// A global variable that differs can be read by any code that runs from now on.
static void check_globals(struct script_walk *walk, const struct script_path *path) {
  const struct script_code *code = frame_of(walk, path->machines)->code;
  for (const struct python_instruction *at = code->instructions; at < code->instructions + code->count; at++)
    if (at->operation == PYTHON_STORE && at->detail == PYTHON_IS_SHARED &&
        differ(walk, script_variable(&path->machines[0], at->argument),
               script_variable(&path->machines[1], at->argument)))
      conclude(walk, USE_USED, path->machines->frame,
               "is stored in a global variable, which other code can read");
}

static void follow(struct script_walk *walk, struct script_path path) {
  for (int i = 0; i < 2; i++)
    while (--walk->steps_left > 0 && script_step(&path.machines[i], frame_of(walk, &path.machines[i])->code))
      continue;
  forget_what_agrees(&path);
  const struct script_machine *machines = path.machines;
  path.has_branched |= !is_together(&path);
  if (is_together(&path) && !machines[0].variable_count && !machines[1].variable_count &&
      !stacks_differ(walk, machines[0], machines[1], SIZE_MAX)) {
    end_path(walk, &path);
    return;
  }
  if (is_together(&path) || next_of(walk, machines)->operation == PYTHON_RETURN)
    check_globals(walk, &path);
  act(walk, &path);
}

static struct script_walk walk_script(struct script_question question, int other, bool ignores_copies,
                                      unsigned reads_kept) {
  g_autoptr(GHashTable) seen =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  struct script_walk walk = {
      question,
      ignores_copies,
      .reads_kept = reads_kept,
      .steps_left = MAX_STEPS,
      .seen = seen,
      .found = {.reason = intern("is never read"), .clears = question.origin == CALLEE_PEEKS}};
  const struct script_frame *frame = script_frame_at(question.frames, 0);
  struct script_path start = {0};
  for (int i = 0; i < 2; i++) {
    int code = i ? other : question.error;
    const struct script_value *result =
        question.gets_code ? script_integer(code, true) : script_symbol(UINT64_MAX - code);
    start.machines[i] = (struct script_machine){
        .index = script_after_call(frame),
        .stored_error = question.origin == CALLEE_PEEKS ? result : script_integer(0, false)};
    script_push(&start.machines[i], result);
  }
  if (call_of(frame) == PYTHON_UNREADABLE)
    conclude(&walk, USE_UNKNOWN, 0, "goes to a function whose bytecode was not recorded");
  else if (frame->flags & PYTHON_HAS_CHECKER || !start.machines->index)
    conclude(&walk, USE_USED, 0,
             start.machines->index ? "is passed to the function's errcheck or restype"
                                   : "goes to an operator of the script");
  else
    add_path(&walk, &start);
  for (const struct script_path *path;
       walk.found.use != USE_USED && walk.steps_left > 0 && (path = g_queue_pop_head(&walk.pending));)
    follow(&walk, *path);
  g_queue_clear(&walk.pending);
  if (walk.steps_left <= 0)
    conclude(&walk, USE_UNKNOWN, 0, "is kept through more code than hiperr follows");
  if (walk.found.use != USE_DROPPED) {
    walk.found.clears = false;
    memset(walk.found.paired, 0, sizeof walk.found.paired);
  }
  return walk;
}

struct script_use script_use_of(struct script_question question) {
  struct script_walk alone = walk_script(question, 0, false, 0);
  for (unsigned reads = 1; alone.found.use != USE_DROPPED && alone.has_met_read &&
                           question.origin == CALLEE_PEEKS && reads <= MAX_PAIRED_READS;
       reads++) {
    struct script_use paired = walk_script(question, 0, false, reads).found;
    paired.reason =
        intern("is only compared with that of a later read, so that an old error changes nothing");
    if (paired.use == USE_DROPPED)
      return paired;
  }
  return alone.found;
}

bool script_is_paired(const struct script_use *first, const GArray *frames) {
  for (guint i = 0; i < frames->len; i++)
    for (size_t read = 0; read < MAX_PAIRED_READS; read++)
      if (first->paired[read].code == script_frame_at(frames, i)->code &&
          first->paired[read].call == script_call_of(script_frame_at(frames, i)))
        return true;
  return false;
}

bool script_tells_apart(const GArray *frames, int error, int other, int usual) {
  struct script_question one = {frames, CALLEE_RUNTIME, error, true},
                         another = {frames, CALLEE_RUNTIME, other, true};
  return walk_script(one, usual, true, 0).found.use == USE_USED &&
         walk_script(another, usual, true, 0).found.use != USE_USED;
}
