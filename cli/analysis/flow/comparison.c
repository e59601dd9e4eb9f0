#include "cli/analysis/flow/comparison.h"

#include "cli/analysis/binary/cxx_names.h"
#include "cli/analysis/flow/arguments.h"
#include "cli/analysis/flow/call_state.h"
#include "cli/text.h"

#include <string.h>

enum { MAX_STEPS = 300000, MAX_CALLERS_HELD = 8, MAX_POINTERS_FOLLOWED = 64 };
enum { HAS_CLEARED = 1, HAS_NOT_CLEARED = 2 }; // marks of a path

#define DROP_IT "if it is meant to be dropped, write `(void)` before the call, and keep no copy"

struct inquiry {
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
static bool conclude(struct inquiry *inquiry, enum use use, struct code_address where, const char *reason,
                     const char *advice) {
  static const int ranks[] = {[USE_DROPPED] = 0, [USE_NO_EVIDENCE] = 1, [USE_UNKNOWN] = 2, [USE_USED] = 3};
  struct comparison *found = &inquiry->found;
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

static void note_stores(struct inquiry *inquiry, const struct path *path) {
  for (int i = 0; i < 2; i++) {
    const struct action *action = &path->actions[i];
    inquiry->may_point_to_caller |=
        (action->kind == ACTION_STORE && !value_is_number(&action->target, 8, &(uint64_t){0})) ||
        (action->kind == ACTION_CALL && action->callee.kind == CALLEE_COPIES);
    if (may_be_counter(&path->worlds[i], action))
      conclude(inquiry, USE_UNKNOWN, place_of(&path->worlds[i]),
               "decides a write to a variable without a name, which may be a counter of coverage",
               "keep the binary's symbols");
  }
}

static enum walk_order part(struct inquiry *inquiry, const struct path *path, const char *reason) {
  note_stores(inquiry, path);
  if (may_be_counter(&path->worlds[0], &path->actions[0]) ||
      may_be_counter(&path->worlds[1], &path->actions[1]))
    return END_WALK;
  const char *with = describe(&path->worlds[0], &path->actions[0]),
             *without = describe(&path->worlds[1], &path->actions[1]);
  if (path->is_apart && path->parted.program)
    conclude(inquiry, USE_USED, path->parted,
             with == without
                 ? intern_printf("decides a branch, and with that how the program %s", with)
                 : intern_printf("decides a branch: with the error the program next %s, and without it %s",
                                 with, without),
             NULL);
  else
    conclude(inquiry, USE_USED, place_of(path->worlds),
             or_else(reason, intern_printf("decides how the program %s", with)), NULL);
  return END_WALK;
}

static bool differ(const struct inquiry *inquiry, const struct value *one, const struct value *other,
                   unsigned size) {
  return values_differ(one, other, size, inquiry->ignores_copies);
}

// Whether what certainly belongs to the object at an address differs, or to one that it points to.
static bool object_differs(const struct inquiry *inquiry, const struct machine *worlds, uint64_t address) {
  uint64_t objects[MAX_POINTERS_FOLLOWED] = {address};
  for (size_t next = 0, count = 1; next < count; next++) {
    bool is_exact = false;
    struct extent object = machine_object_at(worlds, objects[next], &is_exact);
    if (machines_differ_at(&worlds[0], &worlds[1],
                           (struct extent){object.start, is_exact ? object.end : object.start + 4},
                           inquiry->ignores_copies))
      return true;
    for (uint64_t at = object.start; at + 8 <= object.end && count < MAX_POINTERS_FOLLOWED; at += 8) {
      struct value word = machine_load(worlds, at, 8);
      if (private_address(&word))
        objects[count++] = private_address(&word);
      else if (!is_exact)
        break;
    }
  }
  return false;
}

static bool escaped_memory_differs(const struct inquiry *inquiry, const struct machine *worlds) {
  // Once one of them has returned, the same addresses are those of different frames.
  for (int world = 0; world < 2 && worlds[0].recorded == worlds[1].recorded; world++)
    for (guint i = 0; i < worlds[world].escaped->len; i++)
      if (machines_differ_at(&worlds[0], &worlds[1], g_array_index(worlds[world].escaped, struct extent, i),
                             inquiry->ignores_copies))
        return true;
  return false;
}

static bool is_same_callee(const struct inquiry *inquiry, const struct action *one,
                           const struct action *other) {
  if (one->callee.address || one->callee.symbol)
    return one->callee.address == other->callee.address &&
           !g_strcmp0(one->callee.symbol, other->callee.symbol);
  return !other->callee.address && !other->callee.symbol && !differ(inquiry, &one->target, &other->target, 8);
}

// The runtime has no function that takes an error code, so for it a register that may be left over is.
static enum use compare_arguments(struct inquiry *inquiry, const struct path *path) {
  const struct machine *worlds = path->worlds;
  struct arguments one = arguments_of(&worlds[0], &path->actions[0]),
                   other = arguments_of(&worlds[1], &path->actions[1]);
  bool is_runtime = path->actions->callee.kind == CALLEE_RUNTIME, may_differ = false;
  for (int i = 0; i < REGISTER_COUNT; i++) {
    const struct value *value = &worlds[0].registers[i];
    if (!(one.registers & other.registers & REGISTER_BIT(i)))
      continue;
    bool is_copy = differ(inquiry, value, &worlds[1].registers[i], 8);
    if (!is_copy && !(private_address(value) && object_differs(inquiry, worlds, private_address(value))))
      continue;
    if ((one.certain | other.certain) & REGISTER_BIT(i) || (!is_copy && i == RDI)) {
      inquiry->found.receiver =
          is_copy && value_is_result(value) && !path->is_apart ? path->actions->callee.symbol : NULL;
      return USE_USED;
    }
    may_differ = true;
  }
  bool stack_differs =
      machines_differ_at(&worlds[0], &worlds[1], one.stack, inquiry->ignores_copies || is_runtime);
  return stack_differs && one.is_stack_certain          ? USE_USED
         : stack_differs || (may_differ && !is_runtime) ? USE_UNKNOWN
                                                        : USE_DROPPED;
}

static enum walk_order compare_calls(struct inquiry *inquiry, struct path *path) {
  const struct callee *callee = &path->actions->callee;
  if (!is_same_callee(inquiry, &path->actions[0], &path->actions[1]))
    return part(inquiry, path, "decides which function is called");
  bool takes_none = callee->kind == CALLEE_READS || callee->kind == CALLEE_PEEKS;
  enum use use = takes_none ? USE_DROPPED : compare_arguments(inquiry, path);
  if (use == USE_USED && !callee->address)
    return part(inquiry, path, intern_printf("is passed to %s", name_of(callee)));
  if (use != USE_DROPPED)
    conclude(inquiry, USE_UNKNOWN, place_of(path->worlds),
             intern_printf(callee->address ? "is passed to %s, which is nested too deeply to be followed"
                                           : "lies where %s may take an argument from",
                           name_of(callee)),
             DROP_IT);
  if (callee->kind != CALLEE_UNKNOWN && callee->kind != CALLEE_LEAVES && callee->kind != CALLEE_COPIES)
    return GO_ON;
  for (int world = 0; world < 2; world++) {
    struct machine *machine = &path->worlds[world];
    struct arguments arguments = arguments_of(machine, &path->actions[world]);
    for (int i = 0; i < FLAGS; i++)
      if (arguments.registers & REGISTER_BIT(i))
        machine_escape(machine, &machine->registers[i]);
    machine_spread_escapes(machine);
  }
  if (escaped_memory_differs(inquiry, path->worlds) ||
      (callee->kind == CALLEE_LEAVES && machines_differ(&path->worlds[0], &path->worlds[1], 0)))
    conclude(inquiry, USE_UNKNOWN, place_of(path->worlds),
             intern_printf("is kept on the stack, where %s may be able to read it", name_of(callee)),
             "build with -g, which tells the variables apart; or " DROP_IT);
  return GO_ON;
}

static enum walk_order compare_returns(struct inquiry *inquiry, const struct path *path) {
  const struct machine *worlds = path->worlds;
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (RESULT_REGISTERS & REGISTER_BIT(i) &&
        differ(inquiry, &worlds[0].registers[i], &worlds[1].registers[i], 8) &&
        conclude(inquiry, USE_NO_EVIDENCE, place_of(worlds), "is returned", NULL))
      inquiry->found.is_returned_as_is = value_is_result(&worlds->registers[RAX]);
  return END_PATH;
}

static enum walk_order compare_actions(struct inquiry *inquiry, struct path *path) {
  const struct action *one = &path->actions[0], *other = &path->actions[1];
  if (one->kind == ACTION_LOST || other->kind == ACTION_LOST) {
    conclude(inquiry, USE_UNKNOWN, place_of(&path->worlds[one->kind != ACTION_LOST]),
             "is still kept at a jump that cannot be followed", DROP_IT);
    return END_PATH;
  }
  if (one->kind != other->kind)
    return part(inquiry, path, NULL);
  struct extent exception = {EXCEPTION_OBJECT, EXCEPTION_OBJECT + EXCEPTION_BYTES};
  switch (one->kind) {
  case ACTION_CALL: return compare_calls(inquiry, path);
  case ACTION_RETURN: return compare_returns(inquiry, path);
  case ACTION_THROW:
    return differ(inquiry, &path->worlds[0].thrown_type, &path->worlds[1].thrown_type, 8) ||
                   machines_differ_at(&path->worlds[0], &path->worlds[1], exception, inquiry->ignores_copies)
               ? part(inquiry, path, "is thrown")
               : END_PATH;
  case ACTION_STORE:
    if (one->size != other->size || differ(inquiry, &one->target, &other->target, 8))
      return part(inquiry, path, "decides where the program writes");
    return differ(inquiry, &one->data, &other->data, one->size)
               ? part(inquiry, path,
                      intern_printf("is stored in %s", or_else(variable_at(path->worlds, one),
                                                               "memory that outlasts the function")))
               : GO_ON;
  default: return END_PATH;
  }
}

static void note_read(struct inquiry *inquiry, struct path *path) {
  if (path->is_apart && path->actions->callee.kind == CALLEE_READS)
    path->marks = HAS_CLEARED;
  if (path->is_apart)
    return;
  inquiry->has_met_read = true;
  if (values_differ(&path->worlds[0].stored_error, &path->worlds[1].stored_error, 4, false) &&
      path->reads < MAX_PAIRED_READS)
    inquiry->found.paired[path->reads] = machine_recorded_frame(path->worlds)->next;
}

static enum walk_order visit(void *context, struct path *path) {
  struct inquiry *inquiry = context;
  const struct machine *worlds = path->worlds;
  const struct action *actions = path->actions;
  bool reads =
      actions->kind == ACTION_CALL && !actions->is_entered && walk_takes_alone(&inquiry->walk, actions);
  bool is_alike =
      !path->is_apart && actions[0].kind == actions[1].kind && actions->kind != ACTION_STORE &&
      !values_differ(&actions[0].target, &actions[1].target, actions->kind == ACTION_CALL ? 8 : 0, false);
  if (is_alike && !machines_differ(&worlds[0], &worlds[1], reads ? PRESERVED_REGISTERS : ALL_REGISTERS)) {
    inquiry->found.clears &= !(path->marks & HAS_NOT_CLEARED);
    if (inquiry->found.use == USE_DROPPED && !inquiry->found.reason) {
      inquiry->found.where = path->parted.program ? path->parted : place_of(worlds);
      inquiry->found.reason = intern(
          path->parted.program ? "is tested, and the program goes on in the same way with either answer"
                               : "is overwritten or forgotten before anything reads it");
    }
    return END_PATH;
  }
  if (reads)
    note_read(inquiry, path);
  if ((worlds[0].has_read_elsewhere || worlds[1].has_read_elsewhere) &&
      escaped_memory_differs(inquiry, worlds))
    conclude(inquiry, USE_UNKNOWN, place_of(worlds),
             "is kept on the stack, where a pointer that is not known may lead",
             "build with -g, which tells the variables apart; or " DROP_IT);
  if (walk_takes_alone(&inquiry->walk, &actions[0]) || walk_takes_alone(&inquiry->walk, &actions[1]))
    return GO_ON;
  enum walk_order order = compare_actions(inquiry, path);
  inquiry->found.clears &= order != END_PATH || !(path->marks & HAS_NOT_CLEARED);
  return order;
}

// What a walk is asked, and how much it is given to answer that.
struct attempt {
  struct call_chain chain;
  struct value results[2];
  bool ignores_copies;
  unsigned reads_kept;
};

static struct inquiry inquire(const struct attempt *attempt, const struct machine *state) {
  struct inquiry inquiry;
  for (int entering = ENTER_SMALL;; entering = ENTER_NO_OTHERS) {
    struct code_address call = {attempt->chain.frames->program, attempt->chain.frames->address - 1};
    inquiry = (struct inquiry){
        .walk = {.stepper = {attempt->chain, call_state_at, .follows_throws = true, .context = &inquiry},
                 .world_count = 2,
                 .entering = entering,
                 .follows_handlers = true,
                 .hides_reads = attempt->chain.origin != CALLEE_RUNTIME,
                 .reads_kept = attempt->reads_kept,
                 .steps_left = MAX_STEPS,
                 .visit = visit},
        .ignores_copies = attempt->ignores_copies,
        .found = {.where = call, .clears = attempt->chain.origin == CALLEE_PEEKS}};
    struct path start = path_after_call(&inquiry.walk, machine_copy(state), attempt->results);
    start.marks = HAS_NOT_CLEARED;
    if (walk_from(&inquiry.walk, &start))
      return inquiry;
    if (entering == ENTER_NO_OTHERS) {
      conclude(&inquiry, USE_UNKNOWN, call, "is kept through more code than hiperr follows", DROP_IT);
      return inquiry;
    }
  }
}

// A Peek may be there to be compared with the next reads, which then get what it got unless something new
// fails.
static struct inquiry inquire_with_later_reads(struct attempt attempt, const struct machine *state) {
  struct inquiry alone = inquire(&attempt, state);
  while (alone.found.use != USE_DROPPED && alone.has_met_read && attempt.chain.origin == CALLEE_PEEKS &&
         ++attempt.reads_kept <= MAX_PAIRED_READS) {
    struct inquiry paired = inquire(&attempt, state);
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
  struct attempt attempt = {
      chain, {value_of_result(one), value_of_result(other)}, .ignores_copies = ignores_copies};
  struct inquiry inquiry = {.may_point_to_caller = true};
  for (size_t callers = 0; inquiry.may_point_to_caller && callers < MIN(chain.depth, MAX_CALLERS_HELD);
       callers++) {
    struct machine state;
    if (call_state_within(chain, callers, &state)) {
      inquiry = inquire_with_later_reads(attempt, &state);
      machine_clear(&state);
    }
  }
  struct comparison found = inquiry.found;
  if (found.use != USE_DROPPED)
    memset(found.paired, 0, sizeof found.paired);
  found.clears &= found.use == USE_DROPPED;
  found.reason = or_else(found.reason, intern("is never read"));
  return found;
}
