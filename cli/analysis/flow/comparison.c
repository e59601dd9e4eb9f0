#include "cli/analysis/flow/comparison.h"

#include "cli/analysis/binary/cxx_names.h"
#include "cli/analysis/flow/arguments.h"
#include "cli/analysis/flow/call_state.h"
#include "cli/text.h"

#include <string.h>

enum { MAX_STEPS = 300000, MAX_CALLERS_HELD = 8, SMALL_OBJECT_BYTES = 32, MAX_GUESSED_BYTES = 64 };
enum { HAS_CLEARED = 1, HAS_NOT_CLEARED = 2 }; // marks of a path

#define DROP_IT "if it is meant to be dropped, write `(void)` before the call, and keep no copy"

struct comparer {
  struct walk walk;
  bool ignores_copies;
  struct comparison found;
  bool may_point_to_caller; // the result was stored through a pointer that is not known
  bool has_met_read;
};

static const char *or_else(const char *text, const char *other) {
  return text ? text : other;
}

static struct code_address place_of(const struct machine *machine) {
  struct code_address next = machine_recorded_frame(machine)->next;
  return (struct code_address){next.program, next.address - 1};
}

// A use outranks a doubt, and that a return to code that is not followed.
static bool conclude(struct comparer *comparer, enum use use, struct code_address where, const char *reason,
                     const char *advice) {
  static const int ranks[] = {[USE_DROPPED] = 0, [USE_NO_EVIDENCE] = 1, [USE_UNKNOWN] = 2, [USE_USED] = 3};
  struct comparison *found = &comparer->found;
  if (ranks[use] <= ranks[found->use])
    return false;
  found->use = use;
  found->where = where;
  found->reason = intern(reason);
  found->advice = advice ? intern(advice) : NULL;
  return true;
}

static const char *name_of(const struct callee *callee) {
  if (!callee->symbol)
    return callee->address ? "a function" : "a function through a pointer";
  const char *name = short_function_name(callee->symbol), *intercepted = strstr(name, "interceptor_");
  return intercepted ? intercepted + strlen("interceptor_") : name;
}

static const char *variable_at(const struct machine *machine, const struct action *store) {
  const struct program *program = machine_frame(machine)->next.program;
  uint64_t address = 0;
  const char *symbol = program_holds(program, &store->target, &address)
                           ? binary_symbol_at(code_binary(program->code), address)
                           : NULL;
  return symbol ? short_function_name(symbol) : NULL;
}

static const char *describe(const struct machine *machine, const struct action *action) {
  switch (action->kind) {
  case ACTION_CALL: return intern_printf("calls %s", name_of(&action->callee));
  case ACTION_STORE: return intern_printf("writes to %s", or_else(variable_at(machine, action), "memory"));
  case ACTION_THROW: return "throws";
  case ACTION_RETURN: return "returns";
  default: return "stops";
  }
}

// Without its symbol, a counter of gcov looks like any other variable.
static bool may_be_counter(const struct machine *machine, const struct action *action) {
  const struct program *program = machine_frame(machine)->next.program;
  return action->kind == ACTION_STORE && action->size >= 8 &&
         program_holds(program, &action->target, &(uint64_t){0}) && !variable_at(machine, action) &&
         binary_holds_text(code_binary(program->code), ".gcda");
}

// Whether a machine is at a store that may be nothing that the rest of the program can notice.
static bool doubts_store(struct comparer *comparer, const struct machine *machine,
                         const struct action *action) {
  bool is_anywhere = action->kind == ACTION_STORE && !value_is_number(&action->target, 8, &(uint64_t){0});
  comparer->may_point_to_caller |=
      is_anywhere || (action->kind == ACTION_CALL && action->callee.kind == CALLEE_COPIES);
  if (may_be_counter(machine, action))
    conclude(comparer, USE_UNKNOWN, place_of(machine),
             "decides a write to a variable without a name, which may be a counter of coverage",
             "keep the binary's symbols");
  else if (is_anywhere && machine->is_guessed)
    conclude(comparer, USE_UNKNOWN, place_of(machine), "is stored through a pointer that cannot be followed",
             "keep the binary's symbols");
  else
    return false;
  return true;
}

static enum walk_order conclude_used(struct comparer *comparer, const struct path *path, const char *reason) {
  if (doubts_store(comparer, &path->machines[0], &path->actions[0]) ||
      doubts_store(comparer, &path->machines[1], &path->actions[1]))
    return END_WALK;
  const char *with = describe(&path->machines[0], &path->actions[0]),
             *without = describe(&path->machines[1], &path->actions[1]);
  if (path->is_apart && path->deciding_branch.program)
    conclude(comparer, USE_USED, path->deciding_branch,
             with == without
                 ? intern_printf("decides a branch, and with that how the program %s", with)
                 : intern_printf("decides a branch: with the error the program next %s, and without it %s",
                                 with, without),
             NULL);
  else
    conclude(comparer, USE_USED, place_of(path->machines),
             or_else(reason, intern_printf("decides how the program %s", with)), NULL);
  return END_WALK;
}

static bool differ(const struct comparer *comparer, const struct value *one, const struct value *other,
                   unsigned size) {
  return values_differ(one, other, size, comparer->ignores_copies);
}

static bool escaped_memory_differs(const struct comparer *comparer, const struct machine *machines) {
  // Once one of them has returned, the same addresses are those of different frames.
  for (int side = 0; side < 2 && machines[0].recorded == machines[1].recorded; side++)
    for (guint i = 0; i < machines[side].escaped->len; i++)
      if (machines_differ_at(&machines[0], &machines[1],
                             g_array_index(machines[side].escaped, struct extent, i),
                             comparer->ignores_copies))
        return true;
  return false;
}

static bool is_same_callee(const struct comparer *comparer, const struct action *one,
                           const struct action *other) {
  if (one->callee.address || one->callee.symbol)
    return one->callee.address == other->callee.address &&
           !g_strcmp0(one->callee.symbol, other->callee.symbol);
  return !other->callee.address && !other->callee.symbol &&
         !differ(comparer, &one->target, &other->target, 8);
}

// No function of the runtime takes an error code, so a register that was not set for it is not its argument.
static enum use compare_arguments(struct comparer *comparer, const struct path *path) {
  const struct machine *machines = path->machines;
  struct arguments one = arguments_of(&machines[0], &path->actions[0]),
                   other = arguments_of(&machines[1], &path->actions[1]);
  bool is_runtime = path->actions->callee.kind == CALLEE_RUNTIME, may_differ = false;
  for (int i = 0; i < REGISTER_COUNT; i++) {
    const struct value *value = &machines[0].registers[i];
    if (!(one.registers & other.registers & REGISTER_BIT(i)))
      continue;
    if (!differ(comparer, value, &machines[1].registers[i], 8))
      continue;
    if ((one.certain | other.certain) & REGISTER_BIT(i)) {
      comparer->found.receiver =
          value_is_result(value) && !path->is_apart ? path->actions->callee.symbol : NULL;
      return USE_USED;
    }
    may_differ = true;
  }
  bool stack_differs =
      machines_differ_at(&machines[0], &machines[1], one.stack, comparer->ignores_copies || is_runtime);
  return stack_differs && one.is_stack_certain          ? USE_USED
         : stack_differs || (may_differ && !is_runtime) ? USE_UNKNOWN
                                                        : USE_DROPPED;
}

static bool is_written(const struct machine *machine, struct extent range) {
  while (range.start < range.end && !machine_byte(machine, range.start))
    range.start++;
  return range.start < range.end;
}

// A compiler gives the place of an object that has ended to another, so only what was just written is
// certainly meant for the call. Where the object's end is not known, it has no gap, and no variable lies
// within it.
static bool is_certainly_given(const struct comparer *comparer, const struct path *path,
                               struct object object) {
  const struct machine *machines = path->machines;
  bool is_known = object.is_exact && !object.may_be_reused;
  uint64_t start = object.extent.start,
           size = path->actions->callee.kind == CALLEE_UNKNOWN ? MAX_GUESSED_BYTES : !object.is_exact;
  uint64_t end = is_known ? object.extent.end : MIN(object.extent.end, start + size);
  uint64_t variables = machines[0].new_variables | machines[1].new_variables,
           others = machines[0].new_words | machines[1].new_words;
  for (struct extent word = {start, start}; word.end < end; word.start = word.end) {
    word.end = MIN(end, word.start - word.start % 8 + 8);
    uint64_t bit = UINT64_C(1) << word.start / 8 % 64;
    if (!is_known && !is_written(&machines[0], word) && !is_written(&machines[1], word))
      break;
    struct extent certain =
        others & bit || is_known ? word : (struct extent){start, start + (word.start == start)};
    if ((others | variables) & bit &&
        machines_differ_at(&machines[0], &machines[1], certain, comparer->ignores_copies))
      return true;
  }
  return false;
}

// `may_be_overwritten` is set if what differs may not outlast the call, so that no later use of it is
// certain.
static enum use compare_objects(const struct comparer *comparer, const struct path *path,
                                bool *may_be_overwritten) {
  const struct machine *machines = path->machines;
  enum use use = USE_DROPPED;
  if (!callee_may_read_objects(&path->actions->callee))
    return use;
  for (int side = 0; side < 2 && machines[0].recorded == machines[1].recorded; side++) {
    g_autoptr(GArray) given = objects_given(&machines[side], &path->actions[side]);
    for (guint i = 0; i < given->len; i++) {
      struct object object = g_array_index(given, struct object, i);
      if (!machines_differ_at(&machines[0], &machines[1], object.extent, comparer->ignores_copies))
        continue;
      if (object.is_argument && is_certainly_given(comparer, path, object))
        return USE_USED;
      if (path->actions->callee.kind == CALLEE_RUNTIME && !object.is_argument)
        continue;
      use = USE_UNKNOWN;
      *may_be_overwritten |=
          object.is_argument && object.may_be_reused &&
          (object.is_exact || path->actions->callee.kind == CALLEE_STANDARD) &&
          machines_differ_at(
              &machines[0], &machines[1],
              (struct extent){object.extent.start,
                              MIN(object.extent.end, object.extent.start + SMALL_OBJECT_BYTES)},
              false);
    }
  }
  return use;
}

static enum walk_order compare_calls(struct comparer *comparer, struct path *path) {
  const struct callee *callee = &path->actions->callee;
  if (!is_same_callee(comparer, &path->actions[0], &path->actions[1]))
    return conclude_used(comparer, path, "decides which function is called");
  if (callee->kind == CALLEE_READS || callee->kind == CALLEE_PEEKS || callee->kind == CALLEE_ABORTS)
    return GO_ON;
  bool may_be_overwritten = false;
  enum use directly = compare_arguments(comparer, path),
           in_memory = compare_objects(comparer, path, &may_be_overwritten);
  if ((directly == USE_USED || in_memory == USE_USED) && !callee->address)
    return conclude_used(comparer, path, intern_printf("is passed to %s", name_of(callee)));
  if (directly != USE_DROPPED)
    conclude(comparer, USE_UNKNOWN, place_of(path->machines),
             intern_printf(callee->address ? "is passed to %s, which is nested too deeply to be followed"
                                           : "lies where %s may take an argument from",
                           name_of(callee)),
             DROP_IT);
  if (in_memory != USE_DROPPED ||
      (callee->kind == CALLEE_LEAVES && machines_differ(&path->machines[0], &path->machines[1], 0)))
    conclude(comparer, USE_UNKNOWN, place_of(path->machines),
             intern_printf("is kept on the stack, where %s may be able to read it", name_of(callee)),
             "build with -g, which tells the variables apart; or " DROP_IT);
  return may_be_overwritten ? END_PATH : GO_ON;
}

static enum walk_order compare_returns(struct comparer *comparer, const struct path *path) {
  const struct machine *machines = path->machines;
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (RESULT_REGISTERS & REGISTER_BIT(i) &&
        differ(comparer, &machines[0].registers[i], &machines[1].registers[i], 8) &&
        conclude(comparer, USE_NO_EVIDENCE, place_of(machines), "is returned", NULL))
      comparer->found.is_returned_as_is = value_is_result(&machines->registers[RAX]);
  return END_PATH;
}

static enum walk_order compare_actions(struct comparer *comparer, struct path *path) {
  const struct action *one = &path->actions[0], *other = &path->actions[1];
  if (one->kind == ACTION_LOST || other->kind == ACTION_LOST) {
    conclude(comparer, USE_UNKNOWN, place_of(&path->machines[one->kind != ACTION_LOST]),
             "is still kept at a jump that cannot be followed", DROP_IT);
    return END_PATH;
  }
  if (one->kind != other->kind)
    return conclude_used(comparer, path, NULL);
  struct extent exception = {EXCEPTION_OBJECT, EXCEPTION_OBJECT + EXCEPTION_BYTES};
  switch (one->kind) {
  case ACTION_CALL: return compare_calls(comparer, path);
  case ACTION_RETURN: return compare_returns(comparer, path);
  case ACTION_THROW:
    return differ(comparer, &path->machines[0].thrown_type, &path->machines[1].thrown_type, 8) ||
                   machines_differ_at(&path->machines[0], &path->machines[1], exception,
                                      comparer->ignores_copies)
               ? conclude_used(comparer, path, "is thrown")
               : END_PATH;
  case ACTION_STORE:
    if (one->size != other->size || differ(comparer, &one->target, &other->target, 8))
      return conclude_used(comparer, path, "decides where the program writes");
    return differ(comparer, &one->data, &other->data, one->size)
               ? conclude_used(comparer, path,
                               intern_printf("is stored in %s", or_else(variable_at(path->machines, one),
                                                                        "memory that outlasts the function")))
               : GO_ON;
  default: return END_PATH;
  }
}

static void note_read(struct comparer *comparer, struct path *path) {
  if (path->is_apart && path->actions->callee.kind == CALLEE_READS)
    path->marks = HAS_CLEARED;
  if (path->is_apart)
    return;
  comparer->has_met_read = true;
  if (values_differ(&path->machines[0].stored_error, &path->machines[1].stored_error, 4, false) &&
      path->reads < MAX_PAIRED_READS)
    comparer->found.paired[path->reads] = machine_recorded_frame(path->machines)->next;
}

static enum walk_order visit(void *context, struct path *path) {
  struct comparer *comparer = context;
  const struct machine *machines = path->machines;
  const struct action *actions = path->actions;
  bool reads =
      actions->kind == ACTION_CALL && !actions->is_entered && walk_takes_alone(&comparer->walk, actions);
  bool is_alike =
      !path->is_apart && actions[0].kind == actions[1].kind && actions->kind != ACTION_STORE &&
      !values_differ(&actions[0].target, &actions[1].target, actions->kind == ACTION_CALL ? 8 : 0, false);
  if (is_alike && !machines_differ(&machines[0], &machines[1], reads ? PRESERVED_REGISTERS : ALL_REGISTERS)) {
    comparer->found.clears &= !(path->marks & HAS_NOT_CLEARED);
    if (comparer->found.use == USE_DROPPED && !comparer->found.reason) {
      comparer->found.where = path->deciding_branch.program ? path->deciding_branch : comparer->found.where;
      comparer->found.reason =
          intern(path->deciding_branch.program
                     ? "is tested, and the program goes on in the same way with either answer"
                     : "is overwritten or forgotten before anything reads it");
    }
    return END_PATH;
  }
  if (reads)
    note_read(comparer, path);
  if ((machines[0].has_read_elsewhere || machines[1].has_read_elsewhere) &&
      escaped_memory_differs(comparer, machines))
    conclude(comparer, USE_UNKNOWN, place_of(machines),
             "is kept on the stack, where a pointer that is not known may lead",
             "build with -g, which tells the variables apart; or " DROP_IT);
  if (walk_takes_alone(&comparer->walk, &actions[0]) || walk_takes_alone(&comparer->walk, &actions[1]))
    return GO_ON;
  enum walk_order order = compare_actions(comparer, path);
  comparer->found.clears &= order != END_PATH || !(path->marks & HAS_NOT_CLEARED);
  return order;
}

// What a walk is asked, and how much it is given to answer that.
struct question {
  struct call_chain chain;
  struct value results[2];
  bool ignores_copies;
  unsigned reads_kept;
};

static struct comparer answer(const struct question *question, const struct machine *state) {
  struct comparer comparer;
  for (int entering = ENTER_SMALL;; entering = ENTER_NO_OTHERS) {
    struct code_address call = {question->chain.frames->program, question->chain.frames->address - 1};
    comparer = (struct comparer){.walk = {.stepper = {question->chain, call_state_at, .follows_throws = true,
                                                      .branches_at_moves = true, .context = &comparer},
                                          .machine_count = 2,
                                          .entering = entering,
                                          .follows_handlers = true,
                                          .hides_reads = question->chain.origin != CALLEE_RUNTIME,
                                          .reads_kept = question->reads_kept,
                                          .steps_left = MAX_STEPS,
                                          .visit = visit},
                                 .ignores_copies = question->ignores_copies,
                                 .found = {.where = call, .clears = question->chain.origin == CALLEE_PEEKS}};
    struct path start = path_after_call(&comparer.walk, machine_copy(state), question->results);
    start.marks = HAS_NOT_CLEARED;
    if (walk_from(&comparer.walk, &start))
      return comparer;
    if (entering == ENTER_NO_OTHERS) {
      conclude(&comparer, USE_UNKNOWN, call, "is kept through more code than hiperr follows", DROP_IT);
      return comparer;
    }
  }
}

// A Peek may be there to be compared with the next reads, which then get what it got unless something new
// fails.
static struct comparer compare_with_later_reads(struct question question, const struct machine *state) {
  struct comparer alone = answer(&question, state);
  while (alone.found.use != USE_DROPPED && alone.has_met_read && question.chain.origin == CALLEE_PEEKS &&
         ++question.reads_kept <= MAX_PAIRED_READS) {
    struct comparer paired = answer(&question, state);
    if (paired.found.use == USE_DROPPED) {
      paired.found.reason =
          intern("is only compared with that of a later read, so that an old error changes nothing");
      return paired;
    }
  }
  return alone;
}

// A result that is stored through a pointer may go to a caller's variable, which shows once that caller is
// held.
struct comparison compare_results(struct call_chain chain, int one, int other, bool ignores_copies) {
  struct question question = {
      chain, {value_of_result(one), value_of_result(other)}, .ignores_copies = ignores_copies};
  struct comparer comparer = {.may_point_to_caller = true};
  for (size_t callers = 0; comparer.may_point_to_caller && callers < MIN(chain.depth, MAX_CALLERS_HELD);
       callers++) {
    struct machine state;
    if (call_state_within(chain, callers, &state)) {
      comparer = compare_with_later_reads(question, &state);
      machine_clear(&state);
    }
  }
  struct comparison found = comparer.found;
  if (found.use != USE_DROPPED)
    memset(found.paired, 0, sizeof found.paired);
  found.clears &= found.use == USE_DROPPED || found.use == USE_UNKNOWN;
  found.reason = or_else(found.reason, intern("is never read"));
  return found;
}
