#include "cli/analysis/flow/walk.h"

#include "cli/analysis/flow/arguments.h"
#include "cli/numbers.h"
#include "common/hash.h"

enum {
  SMALL_FUNCTION_BYTES = 1024, // a sanitizer makes a getter nearly as large
  MAX_OPTIONAL_DEPTH = 6,
  OUTPUT_BYTES = 64, // how far the runtime is taken to write, without debug information
  STEPS_PER_PATH = 20,
  MAX_VARIANTS = 6,
};

// The paths that meet at one position.
struct join_point {
  struct path path;
  bool is_pending;
};

struct worklist {
  struct walk *walk;
  GHashTable *join_points; // by position, and by how the machines differ
  GHashTable *variants;    // by position, how many such join_points there are
  GSequence *pending;
};

static struct path copy_path(const struct walk *walk, const struct path *path) {
  struct path copy = *path;
  for (unsigned i = 0; i < walk->machine_count; i++)
    copy.machines[i] = machine_copy(&path->machines[i]);
  return copy;
}

static void clear_path(struct path *path) {
  machine_clear(&path->machines[0]);
  machine_clear(&path->machines[1]);
}

static void free_join_point(void *point) {
  clear_path(&((struct join_point *)point)->path);
  g_free(point);
}

// In the order of the code, most paths to a join point arrive before it is followed.
static int compare_join_points(const void *left, const void *right, void *unused G_GNUC_UNUSED) {
  const struct machine *a = ((const struct join_point *)left)->path.machines,
                       *b = ((const struct join_point *)right)->path.machines;
  if (a->recorded != b->recorded)
    return COMPARE(a->recorded, b->recorded);
  for (unsigned i = 0; i <= MIN(a->depth, b->depth); i++)
    if (a->frames[i].next.address != b->frames[i].next.address)
      return COMPARE(a->frames[i].next.address, b->frames[i].next.address);
  return COMPARE(b->depth, a->depth);
}

// A machine that waits with an action has done all else of its instruction, so it is part of what is joined.
static uint64_t position_of(const struct walk *walk, const struct path *path) {
  uint64_t position = MIN(path->reads, walk->reads_kept);
  for (unsigned i = 0; i < walk->machine_count; i++) {
    const struct action *action = &path->actions[i];
    position = hash_word(hash_word(position, machine_position(&path->machines[i])), action->kind);
    if (action->kind != ACTION_NONE)
      position = value_hash(value_hash(position, &action->target, 8), &action->data,
                            action->kind == ACTION_STORE ? action->size : 0);
  }
  return position;
}

// A join keeps that the machines differ, but not how. So paths on which they differ in unlike ways stay
// apart, if few.
static uint64_t variant_of(struct worklist *worklist, const struct path *path, uint64_t position) {
  if (worklist->walk->machine_count == 1)
    return position;
  uint64_t variant = hash_word(position, machines_hash_differences(&path->machines[0], &path->machines[1]));
  unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(worklist->variants, GSIZE_TO_POINTER(position)));
  if (g_hash_table_contains(worklist->join_points, GSIZE_TO_POINTER(variant)))
    return variant;
  g_hash_table_insert(worklist->variants, GSIZE_TO_POINTER(position), GUINT_TO_POINTER(count + 1));
  return count < MAX_VARIANTS ? variant : position;
}

// Takes over the path.
static void add_path(struct worklist *worklist, struct path *path) {
  uint64_t position = variant_of(worklist, path, position_of(worklist->walk, path));
  struct join_point *point = g_hash_table_lookup(worklist->join_points, GSIZE_TO_POINTER(position));
  worklist->walk->steps_left -= STEPS_PER_PATH;
  if (point) {
    bool has_changed =
        machines_join(point->path.machines, path->machines, worklist->walk->machine_count, position) ||
        path->marks & ~point->path.marks;
    point->path.marks |= path->marks;
    clear_path(path);
    if (!has_changed || point->is_pending)
      return;
  } else {
    point = g_new(struct join_point, 1);
    point->path = *path;
    g_hash_table_insert(worklist->join_points, GSIZE_TO_POINTER(position), point);
  }
  point->is_pending = true;
  g_sequence_insert_sorted(worklist->pending, point, compare_join_points, NULL);
}

static bool is_together(const struct walk *walk, const struct path *path) {
  return walk->machine_count == 1 ||
         machine_position(&path->machines[0]) == machine_position(&path->machines[1]);
}

// Machines at one instruction go in step, which shows where they part.
static void run_to_actions(struct walk *walk, struct path *path) {
  for (bool moves = true; moves && walk->steps_left > 0;) {
    struct code_address before = machine_recorded_frame(path->machines)->next;
    before.address -= path->machines->entered > 0;
    bool was_together =
        walk->machine_count > 1 && path->actions[0].kind == path->actions[1].kind && is_together(walk, path);
    moves = false;
    for (unsigned i = 0; i < walk->machine_count; i++)
      if (path->actions[i].kind == ACTION_NONE) {
        step(&walk->stepper, &path->machines[i], &path->actions[i], &path->loops);
        walk->steps_left--;
        moves = true;
      }
    if (was_together && !is_together(walk, path))
      path->deciding_branch = before;
  }
  path->is_apart = !is_together(walk, path);
}

// A callee can reach the stack above a pointer through other pointers. A comparison that must save steps
// counts only the object itself, and so leaves the rest to its judgement of a call that is not entered.
static struct extent reach_of(const struct walk *walk, const struct machine *machine, uint64_t address) {
  bool saves_steps = walk->machine_count > 1 && walk->entering == ENTER_NO_OTHERS;
  return saves_steps ? machine_object_at(machine, address).extent : (struct extent){address, STACK_TOP};
}

static bool gets_the_result(const struct walk *walk, const struct machine *machine,
                            const struct machine *other, const struct action *call) {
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
              machines_depend_at(machine, other, reach_of(walk, machine, private_address(value))))));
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

static bool should_enter(const struct walk *walk, const struct path *path, unsigned side) {
  const struct machine *machine = &path->machines[side],
                       *other = &path->machines[walk->machine_count - 1 - side];
  const struct action *action = &path->actions[side],
                      *others = &path->actions[walk->machine_count - 1 - side];
  struct program *program = machine_frame(machine)->next.program;
  if (action->kind != ACTION_CALL || action->callee.kind != CALLEE_UNKNOWN || !action->callee.address ||
      machine->depth + 1 == MAX_CALL_FRAMES)
    return false;
  struct extent function = binary_function_at(code_binary(program->code), action->callee.address);
  if (is_running(machine, function))
    return false;
  if (others->kind != ACTION_CALL || others->callee.address != action->callee.address ||
      gets_the_result(walk, machine, other, action) || gets_the_result(walk, other, machine, others))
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
  struct machine *one = path->machines, *other = &path->machines[walk->machine_count - 1];
  for (guint i = 0; i < one->memory->len; i++) {
    struct memory_line *line = &g_array_index(one->memory, struct memory_line, i);
    for (uint64_t at = MAX(line->address, range.start); at < MIN(line->address + VALUE_BYTES, range.end);
         at++) {
      uint32_t byte = line->value.bytes[at % VALUE_BYTES];
      if (byte & BYTE_IS_SYMBOL || byte <= BYTE_INSTRUMENTATION || byte_is_marked(byte) ||
          byte != machine_byte(other, at))
        continue;
      struct value word = machine_load(one, at - at % 8, 8),
                   symbol = {{byte_of_symbol(hash_word(one->epoch, at), 0)}};
      for (unsigned side = 0; side < walk->machine_count && !private_address(&word); side++)
        machine_store(&path->machines[side], at, 1, &symbol);
    }
  }
}

static void let_callee_write(const struct walk *walk, struct path *path) {
  const struct callee *callee = &path->actions->callee;
  for (unsigned side = 0; side < walk->machine_count; side++) {
    struct machine *machine = &path->machines[side];
    g_autoptr(GArray) given = objects_given(machine, &path->actions[side]);
    for (guint i = 0; i < given->len; i++) {
      struct object object = g_array_index(given, struct object, i);
      struct extent output = {object.extent.start,
                              object.is_exact ? object.extent.end : object.extent.start + 4};
      if (callee_shares_memory(callee))
        machine_escape_object(machine, object.extent);
      else if (object.is_argument && callee->kind == CALLEE_RUNTIME &&
               machines_differ_at(path->machines, &path->machines[walk->machine_count - 1], output, false))
        for (int each = 0; each < 2; each++)
          machine_erase(&path->machines[each], output);
      else if (object.is_exact || callee->kind != CALLEE_RUNTIME)
        forget(walk, path, object.extent);
      else
        forget(
            walk, path,
            (struct extent){object.extent.start, MIN(object.extent.end, object.extent.start + OUTPUT_BYTES)});
    }
  }
  const GArray *escaped = path->machines->escaped;
  for (guint i = 0; callee_shares_memory(callee) && i < escaped->len; i++)
    forget(walk, path, g_array_index(escaped, struct extent, i));
}

static void begin_epoch(const struct walk *walk, struct path *path) {
  uint64_t epoch = machine_position(path->machines);
  for (unsigned side = 0; side < walk->machine_count; side++)
    path->machines[side].epoch = epoch;
}

void walk_over_call(const struct walk *walk, struct path *path) {
  begin_epoch(walk, path);
  let_callee_write(walk, path);
  path->calls++;
  for (unsigned side = 0; side < walk->machine_count; side++) {
    struct machine *machine = &path->machines[side];
    const struct callee *callee = &path->actions[side].callee;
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
    machine->new_words = machine->new_variables = 0;
  }
}

static void add_handler_path(struct worklist *worklist, const struct path *path) {
  struct path thrown = copy_path(worklist->walk, path);
  bool is_handled = true;
  for (unsigned i = 0; i < worklist->walk->machine_count; i++) {
    struct machine *machine = &thrown.machines[i];
    is_handled = is_handled &&
                 (!thrown.actions[i].is_tail_call || (machine->depth && (machine_leave(machine), true))) &&
                 step_to_any_handler(machine);
    thrown.actions[i].kind = ACTION_NONE;
  }
  if (is_handled)
    add_path(worklist, &thrown);
  else
    clear_path(&thrown);
}

static bool has_landing_pad(const struct machine *machine) {
  for (unsigned i = 0; i <= machine->depth; i++)
    if (program_landing_pad(machine->frames[i].next.program, machine->frames[i].next.address)->address)
      return true;
  return false;
}

static bool make_call(struct worklist *worklist, struct path *path) {
  const struct walk *walk = worklist->walk;
  enum callee_kind kind = path->actions->callee.kind;
  bool returns = call_returns(path->machines, path->actions), reads = is_read(path->actions);
  if (!reads)
    walk_over_call(walk, path);
  if (walk->follows_handlers && (kind == CALLEE_UNKNOWN || kind == CALLEE_STANDARD) &&
      has_landing_pad(path->machines))
    add_handler_path(worklist, path);
  for (unsigned i = 0; returns && i < walk->machine_count; i++) {
    if (reads)
      read_stored_error(&path->machines[i], &path->actions[i]);
    finish_call(walk, &path->machines[i], &path->actions[i]);
  }
  return returns;
}

// Of two machines at unlike branches, the one that is behind may catch up with the other.
static unsigned machine_behind(const struct path *path) {
  const struct machine *a = &path->machines[0], *b = &path->machines[1];
  if (path->actions[0].kind != path->actions[1].kind)
    return path->actions[1].kind == ACTION_BRANCH;
  if (a->recorded != b->recorded || a->entered != b->entered)
    return a->recorded != b->recorded ? b->recorded < a->recorded : b->entered > a->entered;
  return machine_frame(b)->next.address < machine_frame(a)->next.address;
}

// Compilers count on what a branch has shown, as when they use a status that was found to be 0 as a zero.
static void assume(const struct walk *walk, struct path *arm, const struct machine *branched,
                   uint32_t condition, bool holds) {
  for (unsigned side = 0; side < walk->machine_count; side++) {
    machine_equate(&arm->machines[side], condition, BYTE_IS_CONSTANT | holds);
    for (int i = 0; holds && condition == branched->compared.are_equal && i < 8; i++)
      machine_equate(&arm->machines[side], branched->compared.left.bytes[i],
                     branched->compared.right.bytes[i]);
  }
}

static void fork_path(struct worklist *worklist, const struct path *path) {
  const struct action *actions = path->actions;
  unsigned last = worklist->walk->machine_count - 1;
  bool is_shared = actions[0].kind == actions[last].kind &&
                   !values_differ(&actions[0].target, &actions[last].target, 1, false);
  unsigned first = is_shared ? 0 : machine_behind(path);
  last = is_shared ? last : first;
  for (unsigned i = 0; i < branch_arm_count(&path->machines[first], &actions[first]); i++) {
    struct path arm = copy_path(worklist->walk, path);
    if (!is_shared && !path->is_apart)
      arm.deciding_branch = (struct code_address){machine_recorded_frame(path->machines)->next.program,
                                                  machine_recorded_frame(path->machines)->next.address - 1};
    for (unsigned side = first; side <= last; side++)
      take_branch(&arm.machines[side], &arm.actions[side], i);
    if (actions[first].instruction->operation != OP_JUMP)
      assume(worklist->walk, &arm, &path->machines[first], actions[first].target.bytes[0], i);
    add_path(worklist, &arm);
  }
}

static bool has_action(const struct walk *walk, const struct path *path, enum action_kind kind) {
  return path->actions[0].kind == kind || path->actions[walk->machine_count - 1].kind == kind;
}

// Does the calls that a machine can make alone. False if there are none.
static bool call_alone(const struct walk *walk, struct path *path) {
  bool has_called = false;
  path->reads += walk->hides_reads && is_read(path->actions) && !path->is_apart;
  for (unsigned i = 0; i < walk->machine_count; i++) {
    struct action *action = &path->actions[i];
    if (action->kind != ACTION_CALL || !walk_takes_alone(walk, action))
      continue;
    has_called = true;
    if (action->is_entered) {
      enter(&path->machines[i], action);
    } else {
      read_stored_error(&path->machines[i], action);
      finish_call(walk, &path->machines[i], action);
    }
  }
  return has_called;
}

// Whether the path goes on, and not only in paths that it has added.
static bool act(struct worklist *worklist, struct path *path) {
  const struct walk *walk = worklist->walk;
  if (call_alone(walk, path))
    return true;
  if (has_action(walk, path, ACTION_LOOP)) {
    struct path again = copy_path(walk, path);
    for (unsigned i = 0; i < walk->machine_count; i++)
      again.actions[i].kind = again.actions[i].kind == ACTION_LOOP ? ACTION_NONE : again.actions[i].kind;
    add_path(worklist, &again);
    return false;
  }
  if (has_action(walk, path, ACTION_BRANCH)) {
    fork_path(worklist, path);
    return false;
  }
  if (path->actions->kind == ACTION_CALL)
    return make_call(worklist, path);
  if (path->actions->kind != ACTION_STORE)
    return false;
  begin_epoch(walk, path);
  for (unsigned i = 0; i < walk->machine_count; i++) {
    machine_escape(&path->machines[i], &path->actions[i].data);
    path->actions[i].kind = ACTION_NONE;
  }
  return true;
}

static enum walk_order follow(struct worklist *worklist, struct path *path) {
  struct walk *walk = worklist->walk;
  enum walk_order order = GO_ON;
  do {
    run_to_actions(walk, path);
    if (walk->steps_left <= 0)
      return END_WALK;
    for (unsigned i = 0; i < walk->machine_count; i++)
      path->actions[i].is_entered = should_enter(walk, path, i);
    order = walk->visit(walk->stepper.context, path);
  } while (order == GO_ON && act(worklist, path));
  return order;
}

bool walk_from(struct walk *walk, struct path *start) {
  g_autoptr(GHashTable) join_points = g_hash_table_new_full(NULL, NULL, NULL, free_join_point);
  g_autoptr(GSequence) pending = g_sequence_new(NULL);
  g_autoptr(GHashTable) variants = g_hash_table_new(NULL, NULL);
  struct worklist worklist = {walk, join_points, variants, pending};
  add_path(&worklist, start);
  for (enum walk_order order = GO_ON; order != END_WALK && !g_sequence_is_empty(pending);) {
    GSequenceIter *first = g_sequence_get_begin_iter(pending);
    struct join_point *point = g_sequence_get(first);
    g_sequence_remove(first);
    point->is_pending = false;
    struct path path = copy_path(walk, &point->path);
    order = follow(&worklist, &path);
    clear_path(&path);
  }
  return walk->steps_left > 0;
}
