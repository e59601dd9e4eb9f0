#include "cli/analysis/flow/flow.h"

#include "cli/analysis/flow/arguments.h"
#include "cli/analysis/flow/call_state.h"
#include "common/hash.h"

enum {
  MAX_STEPS = 40000,
  MAX_CALLS = 100, // a path that makes more has carried on
  MAX_OUTPUT_BYTES = 64,
};

static struct walk new_walk(struct call_chain chain, enum entering entering,
                            enum walk_order (*visit)(void *, struct path *), void *context) {
  return (struct walk){.stepper = {chain, call_state_at, .context = context},
                       .machine_count = 1,
                       .entering = entering,
                       .steps_left = MAX_STEPS,
                       .visit = visit};
}

static bool walk_after(struct walk *walk, struct machine state, int result) {
  struct value value = value_of_result(result);
  struct path start = path_after_call(walk, state, &value);
  return walk_from(walk, &start);
}

static bool is_call_of(const struct action *action, enum callee_kind kind) {
  return action->kind == ACTION_CALL && action->callee.kind == kind && !action->is_entered;
}

// To exit with success is to go on, as the next test or the next program does.
static enum ending ending_of(const struct machine *machine, const struct action *action) {
  if (action->kind == ACTION_HALT || is_call_of(action, CALLEE_ABORTS))
    return ENDING_STOPS;
  if (is_call_of(action, CALLEE_EXITS))
    return value_is(&machine->registers[RDI], 1, 0) ? ENDING_GOES_ON : ENDING_STOPS;
  return action->kind == ACTION_THROW ||
                 (action->kind == ACTION_CALL && !action->is_entered && !call_returns(machine, action))
             ? ENDING_THROWS
             : ENDING_GOES_ON;
}

struct endings {
  bool goes_on, stops, throws;
};

static enum walk_order find_endings(void *context, struct path *path) {
  struct endings *endings = context;
  enum action_kind kind = path->actions->kind;
  if (is_call_of(path->actions, CALLEE_CHECK_FAILS))
    return END_PATH;
  enum ending ending = ending_of(path->machines, path->actions);
  endings->stops |= ending == ENDING_STOPS;
  endings->throws |= ending == ENDING_THROWS;
  // Of the C library, only the code that gives main's result to exit matters.
  bool is_in_library = machine_frame(path->machines)->next.program->is_c_library && ending == ENDING_GOES_ON;
  endings->goes_on = is_in_library || kind == ACTION_RETURN || kind == ACTION_LOST ||
                     path->calls > MAX_CALLS ||
                     (ending == ENDING_GOES_ON && is_call_of(path->actions, CALLEE_EXITS));
  return endings->goes_on ? END_WALK : ending == ENDING_GOES_ON ? GO_ON : END_PATH;
}

enum ending flow_ending(struct call_chain chain, int result) {
  struct endings endings = {0};
  struct walk walk = new_walk(chain, ENTER_SMALL, find_endings, &endings);
  walk.stepper.needs_known_result = true;
  if (!walk_after(&walk, call_state_at(*chain.frames), result) || endings.goes_on)
    return ENDING_GOES_ON;
  return endings.throws ? ENDING_THROWS : endings.stops ? ENDING_STOPS : ENDING_GOES_ON;
}

// A function that clears the error and then does more is not there to drain: it starts its own work clean.
static enum walk_order follow_clean_up(void *context, struct path *path) {
  enum { HELPER_HAS_DRAINED = 1 };
  struct clean_up *clean_up = context;
  const struct machine *machine = path->machines;
  const struct action *action = path->actions;
  const struct call_frame *frame = machine_recorded_frame(machine);
  bool is_in_helper = (machine->entered || frame->is_tail_called) && action->kind != ACTION_RETURN;
  bool reads = is_call_of(action, CALLEE_READS);
  clean_up->drains |= !is_in_helper && (reads || path->marks);
  clean_up->frames_left = MAX(clean_up->frames_left, machine->recorded + (action->kind == ACTION_RETURN));
  path->marks = is_in_helper && (reads || path->marks) ? HELPER_HAS_DRAINED : 0;
  if (action->kind == ACTION_BRANCH)
    return action->target.bytes[0] & BYTE_IS_WATCHED ? END_PATH : GO_ON;
  if (action->kind != ACTION_CALL || action->is_entered || reads || is_call_of(action, CALLEE_PEEKS))
    return GO_ON;
  if (is_call_of(action, CALLEE_RUNTIME) || is_call_of(action, CALLEE_FREES))
    return path->marks ? END_PATH : GO_ON;
  // A tail call leaves no frame.
  bool has_left = (action->is_tail_call && !machine->entered) || frame->is_tail_called;
  struct code_address call = has_left ? (struct code_address){NULL, machine->recorded + 1} : frame->next;
  g_array_append_val(clean_up->other_calls, call);
  return END_PATH;
}

struct clean_up flow_clean_up(struct call_chain chain, int result) {
  struct clean_up clean_up = {.other_calls = g_array_new(false, false, sizeof(struct code_address))};
  struct walk walk = new_walk(chain, ENTER_ALL, follow_clean_up, &clean_up);
  walk.runtime_marks = BYTE_IS_WATCHED;
  walk_after(&walk, call_state_at(*chain.frames), result);
  for (guint i = 0; i < clean_up.other_calls->len; i++) {
    struct code_address *call = &g_array_index(clean_up.other_calls, struct code_address, i);
    if (!call->program && call->address < chain.depth)
      *call = chain.frames[call->address];
  }
  return clean_up;
}

static void note_test_of_output(void *is_tested, const struct machine *machine G_GNUC_UNUSED,
                                const struct effect *effect) {
  uint64_t number = 0;
  *(bool *)is_tested |= (value_is_watched(&effect->data, effect->size) &&
                         value_is_number(&effect->other, effect->size, &number)) ||
                        (value_is_watched(&effect->other, effect->size) &&
                         value_is_number(&effect->data, effect->size, &number));
}

static enum walk_order follow_outputs(void *is_tested, struct path *path) {
  return *(bool *)is_tested ? END_WALK
         : is_call_of(path->actions, CALLEE_RUNTIME) || path->calls > MAX_CALLS ||
                 path->machines->recorded > 1
             ? END_PATH
             : GO_ON;
}

// Nobody presets an output to the address of a variable or a function, so there another object has begun.
static bool may_be_output(const struct machine *machine, uint64_t address) {
  struct value word = machine_load(machine, address - address % 8, 8);
  struct program *program = machine_frame(machine)->next.program;
  uint64_t in_file = 0;
  return machine_byte(machine, address) && !private_address(&word) &&
         !(program_holds(program, &word, &in_file) &&
           binary_is_constant(code_binary(program->code), in_file));
}

// A pointer in a register beyond the last that was set for the call is left over from something else.
static bool watch_outputs(struct machine *machine) {
  struct arguments arguments = arguments_of(machine, &(struct action){0});
  int count = ARGUMENT_REGISTERS;
  while (count > 1 && !(arguments.certain & REGISTER_BIT(argument_registers[count - 1])))
    count--;
  bool has_outputs = false;
  for (int i = 0; i < count; i++) {
    uint64_t address = private_address(&machine->registers[argument_registers[i]]);
    uint64_t end = address ? machine_object_at(machine, address).extent.end : 0;
    for (uint64_t at = address; at < MIN(end, address + MAX_OUTPUT_BYTES) && may_be_output(machine, at);
         at++) {
      machine_store(machine, at, 1, &(struct value){{byte_of_symbol(at, BYTE_IS_WATCHED)}});
      has_outputs = true;
    }
  }
  return has_outputs;
}

bool flow_tests_outputs(struct call_chain chain, int result) {
  bool is_tested = false;
  struct machine state = call_state_at(*chain.frames);
  struct walk walk = new_walk(chain, ENTER_NO_OTHERS, follow_outputs, &is_tested);
  walk.stepper.compared = note_test_of_output;
  if (chain.origin == CALLEE_RUNTIME && watch_outputs(&state))
    walk_after(&walk, state, result);
  else
    machine_clear(&state);
  return is_tested;
}

struct summing {
  struct summary *summary;
  uint64_t return_address;
  int result;
  bool returns, leaves;
};

static void add_event(struct summary *summary, enum event_kind kind, const struct machine *machine) {
  struct event event = {kind, machine_recorded_frame(machine)->next.address};
  summary->uses |= kind == EVENT_USE;
  for (guint i = 0; i < summary->events->len; i++)
    if (g_array_index(summary->events, struct event, i).kind == kind &&
        g_array_index(summary->events, struct event, i).after == event.after)
      return;
  g_array_append_val(summary->events, event);
}

static void note_test_of_result(void *context, const struct machine *machine, const struct effect *effect) {
  struct summary *summary = ((struct summing *)context)->summary;
  if (value_is_result(&effect->data) || value_is_result(&effect->other))
    add_event(summary, EVENT_USE, machine);
  if (value_is_result(&effect->data) != value_is_result(&effect->other) &&
      !values_differ(&effect->data, &effect->other, MIN(effect->size, 4), false))
    add_event(summary, EVENT_MATCH, machine);
}

static bool passes_result(const struct machine *machine, const struct action *call) {
  uint64_t registers = arguments_of(machine, call).certain;
  for (int i = 0; i < FLAGS; i++)
    if (registers & REGISTER_BIT(i) && value_is_result(&machine->registers[i]))
      return true;
  return false;
}

static enum walk_order summarise(void *context, struct path *path) {
  struct summing *summing = context;
  struct summary *summary = summing->summary;
  const struct machine *machine = path->machines;
  const struct action *action = path->actions;
  if (action->kind == ACTION_CALL &&
      machine_recorded_frame(machine)->next.address == summing->return_address) {
    summing->leaves = true; // it tries again, or goes on to the next round of a loop
    return END_PATH;
  }
  if (is_call_of(action, CALLEE_RUNTIME))
    add_event(summary, EVENT_NEXT_CALL, machine);
  if ((action->kind == ACTION_STORE && value_is_result(&action->data)) ||
      (action->kind == ACTION_CALL && !action->is_entered && action->callee.kind != CALLEE_RUNTIME &&
       passes_result(machine, action)))
    add_event(summary, EVENT_USE, machine);
  if (action->kind == ACTION_RETURN) {
    uint64_t number = 0;
    summing->returns = true;
    summary->returns_error &= value_is(&machine->registers[RAX], 4, (uint32_t)summing->result);
    summary->returns_failure &= value_is_number(&machine->registers[RAX], 4, &number) && number;
  }
  bool leaves =
      !is_call_of(action, CALLEE_CHECK_FAILS) &&
      (ending_of(machine, action) == ENDING_THROWS || action->kind == ACTION_LOST || path->calls > MAX_CALLS);
  summing->leaves |= leaves;
  return leaves ? END_PATH : GO_ON;
}

const struct summary *flow_summary(struct code_address call, enum callee_kind origin, int result) {
  void *key = GSIZE_TO_POINTER(hash_word(hash_word(call.address, origin), (uint32_t)result));
  struct summary *summary = g_hash_table_lookup(call.program->summaries, key);
  if (summary)
    return summary;
  summary = g_new(struct summary, 1);
  *summary = (struct summary){.returns_error = true,
                              .returns_failure = true,
                              .events = g_array_new(false, false, sizeof(struct event))};
  g_hash_table_insert(call.program->summaries, key, summary);
  struct summing summing = {summary, call.address, .result = result};
  struct walk walk = new_walk((struct call_chain){&call, 1, origin}, ENTER_NO_OTHERS, summarise, &summing);
  walk.stepper.compared = note_test_of_result;
  summary->always_returns =
      walk_after(&walk, call_state_at(call), result) && summing.returns && !summing.leaves;
  return summary;
}

bool flow_constant_argument(struct code *code, uint64_t return_address, int index, uint32_t *value) {
  struct machine state = call_state_at((struct code_address){program_of_code(code), return_address});
  uint64_t number = 0;
  bool is_constant = value_is_number(&state.registers[argument_registers[index]], 4, &number);
  machine_clear(&state);
  *value = (uint32_t)number;
  return is_constant;
}
