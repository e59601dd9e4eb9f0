#include "cli/analysis/flow/walk.h"

#include "cli/analysis/flow/arguments.h"
#include "cli/numbers.h"
#include "common/hash.h"

enum {
  SMALL_FUNCTION_BYTES = 1024, // a sanitizer makes a getter nearly as large
  MAX_OPTIONAL_DEPTH = 6,
  OUTPUT_BYTES = 64, // how far the runtime is taken to write, without debug information
  STEPS_PER_PATH = 20,
};

// The paths that meet at one position.
struct meeting {
  struct path path;
  bool is_pending;
};

struct search {
  struct walk *walk;
  GHashTable *meetings; // by position
  GSequence *pending;
};

static struct path copy_path(const struct walk *walk, const struct path *path) {
  struct path copy = *path;
  for (unsigned i = 0; i < walk->world_count; i++)
    copy.worlds[i] = machine_copy(&path->worlds[i]);
  return copy;
}

static void clear_path(struct path *path) {
  machine_clear(&path->worlds[0]);
  machine_clear(&path->worlds[1]);
}

static void free_meeting(void *meeting) {
  clear_path(&((struct meeting *)meeting)->path);
  g_free(meeting);
}

// In the order of the code, most paths to a meeting arrive before it is followed.
static int compare_meetings(const void *left, const void *right, void *unused G_GNUC_UNUSED) {
  const struct machine *a = ((const struct meeting *)left)->path.worlds,
                       *b = ((const struct meeting *)right)->path.worlds;
  if (a->recorded != b->recorded)
    return COMPARE(a->recorded, b->recorded);
  for (unsigned i = 0; i <= MIN(a->depth, b->depth); i++)
    if (a->frames[i].next.address != b->frames[i].next.address)
      return COMPARE(a->frames[i].next.address, b->frames[i].next.address);
  return COMPARE(b->depth, a->depth);
}

// A world that waits with an action has done all else of its instruction, so it is part of what is joined.
static uint64_t position_of(const struct walk *walk, const struct path *path) {
  uint64_t position = MIN(path->reads, walk->reads_kept);
  for (unsigned i = 0; i < walk->world_count; i++) {
    const struct action *action = &path->actions[i];
    position = hash_word(hash_word(position, machine_position(&path->worlds[i])), action->kind);
    if (action->kind != ACTION_NONE)
      position = value_hash(value_hash(position, &action->target, 8), &action->data,
                            action->kind == ACTION_STORE ? action->size : 0);
  }
  return position;
}

// Takes over the path.
static void add_path(struct search *search, struct path *path) {
  uint64_t position = position_of(search->walk, path);
  struct meeting *meeting = g_hash_table_lookup(search->meetings, GSIZE_TO_POINTER(position));
  search->walk->steps_left -= STEPS_PER_PATH;
  if (meeting) {
    bool has_changed =
        machines_join(meeting->path.worlds, path->worlds, search->walk->world_count, position) ||
        path->marks & ~meeting->path.marks;
    meeting->path.marks |= path->marks;
    clear_path(path);
    if (!has_changed || meeting->is_pending)
      return;
  } else {
    meeting = g_new(struct meeting, 1);
    meeting->path = *path;
    g_hash_table_insert(search->meetings, GSIZE_TO_POINTER(position), meeting);
  }
  meeting->is_pending = true;
  g_sequence_insert_sorted(search->pending, meeting, compare_meetings, NULL);
}

static bool is_together(const struct walk *walk, const struct path *path) {
  return walk->world_count == 1 || machine_position(&path->worlds[0]) == machine_position(&path->worlds[1]);
}

// Worlds at one instruction go in step, which shows where they part.
static void run_to_actions(struct walk *walk, struct path *path) {
  for (bool moves = true; moves && walk->steps_left > 0;) {
    struct code_address before = machine_recorded_frame(path->worlds)->next;
    before.address -= path->worlds->entered > 0;
    bool was_together =
        walk->world_count > 1 && path->actions[0].kind == path->actions[1].kind && is_together(walk, path);
    moves = false;
    for (unsigned i = 0; i < walk->world_count; i++)
      if (path->actions[i].kind == ACTION_NONE) {
        step(&walk->stepper, &path->worlds[i], &path->actions[i], &path->loops);
        walk->steps_left--;
        moves = true;
      }
    if (was_together && !is_together(walk, path))
      path->parted = before;
  }
  path->is_apart = !is_together(walk, path);
}

static bool gets_the_result(const struct machine *machine, const struct machine *other,
                            const struct action *call) {
  struct arguments arguments = arguments_of(machine, call);
  bool gets = machines_depend_at(machine, other, arguments.stack);
  for (int i = 0; i < REGISTER_COUNT && !gets; i++) {
    const struct value *value = &machine->registers[i];
    if (PRESERVED_REGISTERS & REGISTER_BIT(i) || i == FLAGS)
      continue;
    gets = values_differ(value, &other->registers[i], i < XMM0 ? 8 : VALUE_BYTES, false) ||
           (arguments.registers & REGISTER_BIT(i) &&
            (byte_is_marked(value->bytes[0]) ||
             (private_address(value) &&
              machines_depend_at(machine, other, (struct extent){private_address(value), STACK_TOP}))));
  }
  return gets;
}

static bool passes_pointer(const struct machine *machine) {
  for (int i = 0; i < ARGUMENT_REGISTERS; i++)
    if (private_address(&machine->registers[argument_registers[i]]))
      return true;
  return false;
}

static bool is_running(const struct machine *machine, struct extent function) {
  for (unsigned i = 0; i <= machine->depth; i++)
    if (extent_holds(function, machine->frames[i].next.address - 1))
      return true;
  return false;
}

static bool should_enter(const struct walk *walk, const struct path *path, unsigned world) {
  const struct machine *machine = &path->worlds[world], *other = &path->worlds[walk->world_count - 1 - world];
  const struct action *action = &path->actions[world],
                      *others = &path->actions[walk->world_count - 1 - world];
  struct program *program = machine_frame(machine)->next.program;
  if (action->kind != ACTION_CALL || action->callee.kind != CALLEE_UNKNOWN || !action->callee.address ||
      machine->depth + 1 == MAX_CALL_FRAMES)
    return false;
  struct extent function = binary_function_at(code_binary(program->code), action->callee.address);
  if (is_running(machine, function))
    return false;
  if (others->kind != ACTION_CALL || others->callee.address != action->callee.address ||
      gets_the_result(machine, other, action) || gets_the_result(other, machine, others))
    return true;
  if (machine->entered >= MAX_OPTIONAL_DEPTH || program->is_c_library)
    return false;
  bool is_small = function.end - function.start <= SMALL_FUNCTION_BYTES;
  switch (walk->entering) {
  case ENTER_NO_OTHERS: return false;
  case ENTER_SMALL_WITH_POINTERS: return is_small && passes_pointer(machine);
  case ENTER_SMALL: return is_small || !callee_may_return(program, &action->callee);
  default: return true;
  }
}

static void enter(struct machine *machine, struct action *call) {
  struct call_frame *frame = &machine->frames[machine->depth];
  call->kind = ACTION_NONE;
  if (call->is_tail_call) {
    frame->next.address = call->callee.address;
    frame->is_tail_called = true;
    frame->clobbered &= ~REGISTER_BIT(RAX);
  } else if (!machine_enter(machine, (struct code_address){frame->next.program, call->callee.address})) {
    call->kind = ACTION_LOST;
  }
}

static bool is_read(const struct action *action) {
  return action->kind == ACTION_CALL &&
         (action->callee.kind == CALLEE_READS || action->callee.kind == CALLEE_PEEKS);
}

bool walk_takes_alone(const struct walk *walk, const struct action *action) {
  return action->is_entered || action->kind == ACTION_BRANCH || action->kind == ACTION_LOOP ||
         (walk->hides_reads && is_read(action));
}

static void finish_call(const struct walk *walk, struct machine *machine, struct action *call) {
  call->kind = call->is_tail_call ? step_return(&walk->stepper, machine) : ACTION_NONE;
}

static void read_stored_error(struct machine *machine, const struct action *read) {
  machine_clobber(machine, 0);
  machine->registers[RAX] = machine->stored_error;
  if (read->callee.kind == CALLEE_READS)
    machine->stored_error = value_of_number(0);
}

// Constants that a callee can overwrite. What tells of the result stays, as a callee need not overwrite it.
static void forget(const struct walk *walk, struct path *path, struct extent range) {
  struct machine *one = path->worlds, *other = &path->worlds[walk->world_count - 1];
  for (guint i = 0; i < one->memory->len; i++) {
    struct memory_line *line = &g_array_index(one->memory, struct memory_line, i);
    for (uint64_t at = MAX(line->address, range.start); at < MIN(line->address + VALUE_BYTES, range.end);
         at++) {
      uint32_t byte = line->value.bytes[at % VALUE_BYTES];
      if (byte & BYTE_IS_SYMBOL || !byte || byte_is_marked(byte) || byte != machine_byte(other, at))
        continue;
      struct value word = machine_load(one, at - at % 8, 8),
                   symbol = {{byte_of_symbol(hash_word(one->epoch, at), 0)}};
      for (unsigned world = 0; world < walk->world_count && !private_address(&word); world++)
        machine_store(&path->worlds[world], at, 1, &symbol);
    }
  }
}

// The runtime keeps no pointer that it is given.
static void let_callee_write(const struct walk *walk, struct path *path) {
  for (unsigned world = 0; world < walk->world_count; world++) {
    struct machine *machine = &path->worlds[world];
    struct arguments arguments = arguments_of(machine, &path->actions[world]);
    bool is_runtime = path->actions[world].callee.kind == CALLEE_RUNTIME, is_exact = false;
    for (uint64_t i = 0; i < FLAGS + (arguments.stack.end - arguments.stack.start) / 8; i++) {
      struct value value = i < FLAGS ? machine->registers[i]
                                     : machine_load(machine, arguments.stack.start + 8 * (i - FLAGS), 8);
      if ((i < FLAGS && !(arguments.registers & REGISTER_BIT(i))) || !private_address(&value))
        continue;
      struct extent object = machine_object_at(machine, private_address(&value), &is_exact);
      if (is_runtime)
        forget(walk, path,
               (struct extent){object.start,
                               is_exact ? object.end : MIN(object.end, object.start + OUTPUT_BYTES)});
      else
        machine_escape(machine, &value);
    }
    if (!is_runtime)
      machine_spread_escapes(machine);
  }
  const GArray *escaped = path->worlds->escaped;
  for (guint i = 0; path->actions->callee.kind != CALLEE_RUNTIME && i < escaped->len; i++)
    forget(walk, path, g_array_index(escaped, struct extent, i));
}

static void begin_epoch(const struct walk *walk, struct path *path) {
  uint64_t epoch = machine_position(path->worlds);
  for (unsigned world = 0; world < walk->world_count; world++)
    path->worlds[world].epoch = epoch;
}

void walk_over_call(const struct walk *walk, struct path *path) {
  begin_epoch(walk, path);
  let_callee_write(walk, path);
  path->calls++;
  for (unsigned world = 0; world < walk->world_count; world++) {
    struct machine *machine = &path->worlds[world];
    const struct callee *callee = &path->actions[world].callee;
    machine_clobber(machine, 0);
    machine_erase(machine, (struct extent){0, machine_stack_pointer(machine)});
    // gcc may count on a function of the same binary to leave any register alone.
    uint64_t defined = callee->address                  ? ~PRESERVED_REGISTERS
                       : callee->kind == CALLEE_RUNTIME ? REGISTER_BIT(RAX)
                                                        : RESULT_REGISTERS;
    for (int i = 0; i < XMM0 + 2; i++)
      if (defined & REGISTER_BIT(i))
        machine->registers[i] = value_of_symbol(hash_word(machine->epoch, i),
                                                callee->kind == CALLEE_RUNTIME ? walk->runtime_marks : 0);
    if (path->reads >= walk->reads_kept)
      machine->stored_error = value_of_symbol(hash_word(machine->epoch, REGISTER_COUNT), 0);
    machine->has_read_elsewhere = false;
  }
}

static void add_handler_path(struct search *search, const struct path *path) {
  struct path thrown = copy_path(search->walk, path);
  bool is_handled = true;
  for (unsigned i = 0; i < search->walk->world_count; i++) {
    struct machine *machine = &thrown.worlds[i];
    is_handled = is_handled &&
                 (!thrown.actions[i].is_tail_call || (machine->depth && (machine_leave(machine), true))) &&
                 step_to_any_handler(machine);
    thrown.actions[i].kind = ACTION_NONE;
  }
  if (is_handled)
    add_path(search, &thrown);
  else
    clear_path(&thrown);
}

static bool has_landing_pad(const struct machine *machine) {
  for (unsigned i = 0; i <= machine->depth; i++)
    if (program_landing_pad(machine->frames[i].next.program, machine->frames[i].next.address)->address)
      return true;
  return false;
}

static bool make_call(struct search *search, struct path *path) {
  const struct walk *walk = search->walk;
  bool returns = call_returns(path->worlds, path->actions), reads = is_read(path->actions);
  if (!reads)
    walk_over_call(walk, path);
  if (walk->follows_handlers && path->actions->callee.kind == CALLEE_UNKNOWN && has_landing_pad(path->worlds))
    add_handler_path(search, path);
  for (unsigned i = 0; returns && i < walk->world_count; i++) {
    if (reads)
      read_stored_error(&path->worlds[i], &path->actions[i]);
    finish_call(walk, &path->worlds[i], &path->actions[i]);
  }
  return returns;
}

// Of two worlds at unlike branches, the one that is behind may catch up with the other.
static unsigned world_behind(const struct path *path) {
  const struct machine *a = &path->worlds[0], *b = &path->worlds[1];
  if (path->actions[0].kind != path->actions[1].kind)
    return path->actions[1].kind == ACTION_BRANCH;
  if (a->recorded != b->recorded || a->entered != b->entered)
    return a->recorded != b->recorded ? b->recorded < a->recorded : b->entered > a->entered;
  return machine_frame(b)->next.address < machine_frame(a)->next.address;
}

static void fork_path(struct search *search, const struct path *path) {
  const struct action *actions = path->actions;
  unsigned last = search->walk->world_count - 1;
  bool is_table = actions[0].kind == ACTION_BRANCH && actions[0].instruction->operation == OP_JUMP;
  bool is_shared = actions[0].kind == actions[last].kind &&
                   !values_differ(&actions[0].target, &actions[last].target, is_table ? 8 : 1, false) &&
                   (!is_table || !path->is_apart);
  unsigned first = is_shared ? 0 : world_behind(path);
  last = is_shared ? last : first;
  g_autoptr(GArray) firsts = branch_targets(&path->worlds[first], &actions[first]);
  g_autoptr(GArray) lasts = branch_targets(&path->worlds[last], &actions[last]);
  for (guint i = 0; i < MIN(firsts->len, lasts->len); i++) {
    struct path arm = copy_path(search->walk, path);
    if (!is_shared && !path->is_apart)
      arm.parted = (struct code_address){machine_recorded_frame(path->worlds)->next.program,
                                         machine_recorded_frame(path->worlds)->next.address - 1};
    machine_go_to(&arm.worlds[first], g_array_index(firsts, uint64_t, i));
    machine_go_to(&arm.worlds[last], g_array_index(lasts, uint64_t, i));
    arm.actions[first].kind = arm.actions[last].kind = ACTION_NONE;
    add_path(search, &arm);
  }
}

static bool has_action(const struct walk *walk, const struct path *path, enum action_kind kind) {
  return path->actions[0].kind == kind || path->actions[walk->world_count - 1].kind == kind;
}

// Does the calls that a world can make alone. False if there are none.
static bool call_alone(const struct walk *walk, struct path *path) {
  bool has_called = false;
  path->reads += walk->hides_reads && is_read(path->actions) && !path->is_apart;
  for (unsigned i = 0; i < walk->world_count; i++) {
    struct action *action = &path->actions[i];
    if (action->kind != ACTION_CALL || !walk_takes_alone(walk, action))
      continue;
    has_called = true;
    if (action->is_entered) {
      enter(&path->worlds[i], action);
    } else {
      read_stored_error(&path->worlds[i], action);
      finish_call(walk, &path->worlds[i], action);
    }
  }
  return has_called;
}

// Whether the path goes on, and not only in paths that it has added.
static bool act(struct search *search, struct path *path) {
  const struct walk *walk = search->walk;
  if (call_alone(walk, path))
    return true;
  if (has_action(walk, path, ACTION_LOOP)) {
    struct path again = copy_path(walk, path);
    for (unsigned i = 0; i < walk->world_count; i++)
      again.actions[i].kind = again.actions[i].kind == ACTION_LOOP ? ACTION_NONE : again.actions[i].kind;
    add_path(search, &again);
    return false;
  }
  if (has_action(walk, path, ACTION_BRANCH)) {
    fork_path(search, path);
    return false;
  }
  if (path->actions->kind == ACTION_CALL)
    return make_call(search, path);
  if (path->actions->kind != ACTION_STORE)
    return false;
  begin_epoch(walk, path);
  for (unsigned i = 0; i < walk->world_count; i++) {
    machine_escape(&path->worlds[i], &path->actions[i].data);
    path->actions[i].kind = ACTION_NONE;
  }
  return true;
}

static enum walk_order follow(struct search *search, struct path *path) {
  struct walk *walk = search->walk;
  enum walk_order order = GO_ON;
  do {
    run_to_actions(walk, path);
    if (walk->steps_left <= 0)
      return END_WALK;
    for (unsigned i = 0; i < walk->world_count; i++)
      path->actions[i].is_entered = should_enter(walk, path, i);
    order = walk->visit(walk->stepper.context, path);
  } while (order == GO_ON && act(search, path));
  return order;
}

bool walk_from(struct walk *walk, struct path *start) {
  g_autoptr(GHashTable) meetings = g_hash_table_new_full(NULL, NULL, NULL, free_meeting);
  g_autoptr(GSequence) pending = g_sequence_new(NULL);
  struct search search = {walk, meetings, pending};
  add_path(&search, start);
  for (enum walk_order order = GO_ON; order != END_WALK && !g_sequence_is_empty(pending);) {
    GSequenceIter *first = g_sequence_get_begin_iter(pending);
    struct meeting *meeting = g_sequence_get(first);
    g_sequence_remove(first);
    meeting->is_pending = false;
    struct path path = copy_path(walk, &meeting->path);
    order = follow(&search, &path);
    clear_path(&path);
  }
  return walk->steps_left > 0;
}
