#include "cli/analysis/flow/machine.h"

#include "common/hash.h"

#include <string.h>

#define STACK_BOTTOM (STACK_TOP - (16 << 20))
// While a callee runs, its caller's registers wait here, where no pointer leads.
#define SAVED_REGISTERS (EXCEPTION_OBJECT + EXCEPTION_BYTES)

struct machine machine_new(struct code_address function) {
  struct machine machine = {.memory = g_array_new(false, false, sizeof(struct memory_line)),
                            .escaped = g_array_new(false, false, sizeof(struct extent)),
                            .epoch = function.address,
                            .frames = {{.next = function, .top = STACK_TOP}}};
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (!(PRESERVED_REGISTERS & REGISTER_BIT(i)))
      machine.registers[i] = value_of_symbol(hash_word(function.address, i), 0);
  machine.registers[RSP] = value_of_number(STACK_TOP - 8);
  return machine;
}

static GArray *copy_array(GArray *array) {
  GArray *copy = g_array_sized_new(false, false, g_array_get_element_size(array), array->len);
  return g_array_append_vals(copy, array->data, array->len);
}

struct machine machine_copy(const struct machine *machine) {
  struct machine copy = *machine;
  copy.memory = copy_array(machine->memory);
  copy.escaped = copy_array(machine->escaped);
  return copy;
}

void machine_clear(struct machine *machine) {
  g_clear_pointer(&machine->memory, g_array_unref);
  g_clear_pointer(&machine->escaped, g_array_unref);
}

void machine_go_to(struct machine *machine, uint64_t address) {
  machine->frames[machine->depth].next.address = address;
}

uint64_t machine_position(const struct machine *machine) {
  uint64_t hash = hash_word(HASH_SEED, machine->recorded);
  for (unsigned i = 0; i <= machine->depth; i++)
    hash = hash_word(hash, machine->frames[i].next.address);
  return hash;
}

uint64_t private_address(const struct value *value) {
  uint64_t address = 0;
  return value_is_number(value, 8, &address) && address >= STACK_BOTTOM && address < SAVED_REGISTERS ? address
                                                                                                     : 0;
}

uint64_t machine_stack_pointer(const struct machine *machine) {
  return private_address(&machine->registers[RSP]);
}

static struct memory_line *line_of(const struct machine *machine, guint index) {
  return &g_array_index(machine->memory, struct memory_line, index);
}

// The first line that ends above the address.
static guint line_index(const struct machine *machine, uint64_t address) {
  guint low = 0;
  for (guint high = machine->memory->len; low < high;) {
    guint middle = low + (high - low) / 2;
    if (line_of(machine, middle)->address + VALUE_BYTES <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static struct memory_line *find_line(const struct machine *machine, uint64_t address) {
  guint index = line_index(machine, address);
  return index < machine->memory->len && line_of(machine, index)->address <= address ? line_of(machine, index)
                                                                                     : NULL;
}

static struct memory_line *need_line(struct machine *machine, uint64_t address) {
  guint index = line_index(machine, address);
  if (index == machine->memory->len || line_of(machine, index)->address > address)
    g_array_insert_vals(machine->memory, index,
                        &(struct memory_line){.address = address - address % VALUE_BYTES}, 1);
  return line_of(machine, index);
}

uint32_t machine_byte(const struct machine *machine, uint64_t address) {
  const struct memory_line *line = find_line(machine, address);
  return line ? line->value.bytes[address % VALUE_BYTES] : BYTE_UNDEFINED;
}

struct value machine_load(const struct machine *machine, uint64_t address, unsigned size) {
  struct value value = value_of_number(0);
  const struct memory_line *line = NULL;
  for (unsigned i = 0; i < size; i++, address++) {
    line = i && address % VALUE_BYTES ? line : find_line(machine, address);
    uint32_t byte = line ? line->value.bytes[address % VALUE_BYTES] : BYTE_UNDEFINED;
    value.bytes[i] = byte ? byte : byte_of_symbol(hash_word(machine->epoch, address), 0);
  }
  return value;
}

void machine_store(struct machine *machine, uint64_t address, unsigned size, const struct value *value) {
  struct memory_line *line = NULL;
  for (unsigned i = 0; i < size; i++, address++) {
    line = line && address % VALUE_BYTES ? line : need_line(machine, address);
    line->value.bytes[address % VALUE_BYTES] = value->bytes[i % VALUE_BYTES];
  }
}

void machine_erase(struct machine *machine, struct extent range) {
  for (guint i = line_index(machine, range.start);
       i < machine->memory->len && line_of(machine, i)->address < range.end;) {
    struct memory_line *line = line_of(machine, i);
    for (int byte = 0; byte < VALUE_BYTES; byte++)
      if (extent_holds(range, line->address + byte))
        line->value.bytes[byte] = BYTE_UNDEFINED;
    if (memcmp(&line->value, &(struct value){0}, sizeof line->value) != 0)
      i++;
    else
      g_array_remove_index(machine->memory, i);
  }
}

// Without a variable of its own, an address reaches up to the next variable, or to the top of its frame.
struct object machine_object_at(const struct machine *machine, uint64_t address) {
  if (address >= STACK_TOP)
    return (struct object){{address, address < EXCEPTION_OBJECT ? EXCEPTION_OBJECT : SAVED_REGISTERS},
                           .is_exact = false};
  const struct call_frame *frame = machine_frame(machine);
  while (frame > machine->frames && frame->top <= address)
    frame--;
  const GArray *variables = symbols_variables(frame->next.program->symbols, frame->next.address - 1);
  struct extent around = {address, address}, up_to_next = {address, frame->top};
  bool is_shared = false;
  for (guint i = 0; variables && i < variables->len; i++) {
    struct variable variable = g_array_index(variables, struct variable, i);
    uint64_t start = frame->top + variable.offset;
    if (address - start < variable.size) {
      is_shared |= around.end > address;
      around.end = MAX(around.end, start + variable.size);
    } else if (start > address) {
      up_to_next.end = MIN(up_to_next.end, start);
    }
  }
  return around.end > address ? (struct object){around, true, .may_be_reused = is_shared}
                              : (struct object){up_to_next, .may_be_reused = true};
}

bool machine_escape_object(struct machine *machine, struct extent object) {
  for (guint i = 0; i < machine->escaped->len; i++) {
    struct extent known = g_array_index(machine->escaped, struct extent, i);
    if (known.start <= object.start && object.end <= known.end)
      return false;
  }
  g_array_append_val(machine->escaped, object);
  return true;
}

void machine_escape(struct machine *machine, const struct value *value) {
  uint64_t address = private_address(value);
  if (address)
    machine_escape_object(machine, machine_object_at(machine, address).extent);
}

static struct value half_of(const struct value *value, int half) {
  struct value part = *value;
  memcpy(part.bytes, value->bytes + (half ? 8 : 0), sizeof part.bytes / 2);
  return part;
}

static void replace_in(struct value *value, uint32_t symbol, uint32_t constant) {
  for (int i = 0; i < VALUE_BYTES; i++)
    value->bytes[i] = value->bytes[i] == symbol ? constant : value->bytes[i];
}

void machine_equate(struct machine *machine, uint32_t one, uint32_t other) {
  uint32_t symbol = MAX(one, other), constant = MIN(one, other) & ~BYTE_IS_RESULT;
  if (!(symbol & BYTE_IS_SYMBOL) || (constant & (BYTE_IS_SYMBOL | BYTE_IS_CONSTANT)) != BYTE_IS_CONSTANT)
    return;
  for (int i = 0; i < REGISTER_COUNT; i++)
    replace_in(&machine->registers[i], symbol, constant);
  for (guint i = 0; i < machine->memory->len; i++)
    replace_in(&line_of(machine, i)->value, symbol, constant);
}

void machine_clobber(struct machine *machine, uint64_t kept) {
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (!((PRESERVED_REGISTERS | kept) & REGISTER_BIT(i)))
      machine->registers[i] = (struct value){0};
  machine->frames[machine->depth].clobbered |= ~kept;
  machine->fresh_registers = machine->fresh_words = 0;
}

static uint64_t saved_register(const struct machine *machine, int name) {
  return SAVED_REGISTERS + ((uint64_t)machine->depth * FLAGS + name) * 8;
}

// A callee only saves and restores these, so it need not see what they hold.
bool machine_enter(struct machine *machine, struct code_address function) {
  uint64_t top = machine_stack_pointer(machine);
  if (!top || machine->depth + 1 == MAX_CALL_FRAMES)
    return false;
  machine->frames[++machine->depth] = (struct call_frame){function, .top = top};
  machine->entered++;
  for (int i = 0; i < FLAGS; i++)
    if (PRESERVED_REGISTERS & REGISTER_BIT(i)) {
      machine_store(machine, saved_register(machine, i), 8, &machine->registers[i]);
      machine->registers[i] = (struct value){0};
    }
  machine->registers[RSP] = value_of_number(top - 8);
  machine_erase(machine, (struct extent){0, top});
  machine->fresh_words = 0;
  return true;
}

// gcc keeps values across a call in the registers that it knows the callee to leave alone.
void machine_leave(struct machine *machine) {
  struct call_frame callee = *machine_frame(machine);
  for (int i = 0; i < FLAGS; i++)
    if (PRESERVED_REGISTERS & REGISTER_BIT(i))
      machine->registers[i] = machine_load(machine, saved_register(machine, i), 8);
  machine_erase(machine, (struct extent){saved_register(machine, 0), UINT64_MAX});
  machine_erase(machine, (struct extent){0, callee.top});
  for (guint i = machine->escaped->len; i--;)
    if (g_array_index(machine->escaped, struct extent, i).start < callee.top)
      g_array_remove_index_fast(machine->escaped, i);
  machine->depth--;
  if (machine->entered)
    machine->entered--;
  else
    machine->recorded++;
  machine_clobber(machine, (~callee.clobbered | RESULT_REGISTERS) & ~REGISTER_BIT(FLAGS));
  machine->frames[machine->depth].clobbered |= callee.clobbered;
}

static bool lines_differ(const struct machine *one, const struct machine *other, struct extent range,
                         bool ignores_copies) {
  static const struct value unwritten;
  for (guint i = line_index(one, range.start); i < one->memory->len && line_of(one, i)->address < range.end;
       i++) {
    const struct memory_line *line = line_of(one, i), *twin = find_line(other, line->address);
    const struct value *others = twin ? &twin->value : &unwritten;
    if (!memcmp(&line->value, others, sizeof *others))
      continue;
    for (int byte = 0; byte < VALUE_BYTES; byte++) {
      uint32_t a = line->value.bytes[byte], b = others->bytes[byte];
      if (extent_holds(range, line->address + byte) &&
          (bytes_differ(a, b, ignores_copies) || (a > BYTE_INSTRUMENTATION && b == BYTE_UNDEFINED)))
        return true;
    }
  }
  return false;
}

bool machines_differ_at(const struct machine *one, const struct machine *other, struct extent range,
                        bool ignores_copies) {
  return one != other &&
         (lines_differ(one, other, range, ignores_copies) || lines_differ(other, one, range, ignores_copies));
}

bool machines_depend_at(const struct machine *one, const struct machine *other, struct extent range) {
  for (guint i = line_index(one, range.start); i < one->memory->len && line_of(one, i)->address < range.end;
       i++)
    for (int byte = 0; byte < VALUE_BYTES; byte++)
      if (extent_holds(range, line_of(one, i)->address + byte) &&
          byte_is_marked(line_of(one, i)->value.bytes[byte]))
        return true;
  return machines_differ_at(one, other, range, false);
}

bool machines_differ(const struct machine *one, const struct machine *other, uint64_t registers) {
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (registers & REGISTER_BIT(i) &&
        values_differ(&one->registers[i], &other->registers[i], i < XMM0 ? 8 : VALUE_BYTES, false))
      return true;
  return machines_differ_at(one, other, (struct extent){0, UINT64_MAX}, false);
}

static uint64_t hash_differences(uint64_t hash, uint64_t place, const struct value *one,
                                 const struct value *other) {
  for (int i = 0; i < VALUE_BYTES; i++)
    if (bytes_differ(one->bytes[i], other->bytes[i], false) &&
        !((one->bytes[i] | other->bytes[i]) & BYTE_IS_SYMBOL))
      hash = hash_word(hash_word(hash, place + i), (uint8_t)one->bytes[i] << 8 | (uint8_t)other->bytes[i]);
  return hash;
}

uint64_t machines_hash_differences(const struct machine *one, const struct machine *other) {
  uint64_t hash = HASH_SEED;
  for (int i = 0; i < FLAGS; i++)
    hash = hash_differences(hash, (uint64_t)i * VALUE_BYTES, &one->registers[i], &other->registers[i]);
  for (guint i = 0; i < one->memory->len; i++) {
    const struct memory_line *line = line_of(one, i), *twin = find_line(other, line->address);
    if (twin && memcmp(&line->value, &twin->value, sizeof line->value) != 0)
      hash = hash_differences(hash, line->address, &line->value, &twin->value);
  }
  return hash;
}

// The same place in each of the machines that are joined.
struct join {
  struct machine *machines;
  unsigned count;
  struct value *into[2];
  const struct value *from[2];
  bool has_changed;
};

// A pointer that is lost from sight may be used for anything.
static void escape_lost_pointers(struct join *join) {
  for (unsigned side = 0; side < join->count; side++)
    for (int half = 0; half < 2; half++) {
      struct value old = half_of(join->into[side], half), new = half_of(join->from[side], half);
      if (values_differ(&old, &new, 8, false)) {
        machine_escape(&join->machines[side], &old);
        machine_escape(&join->machines[side], &new);
      }
    }
}

static void join_values(struct join *join, uint64_t name, bool is_register) {
  unsigned last = join->count - 1;
  if (!memcmp(join->into[0], join->from[0], sizeof(struct value)) &&
      !memcmp(join->into[last], join->from[last], sizeof(struct value)))
    return;
  escape_lost_pointers(join);
  for (int i = 0; i < VALUE_BYTES; i++) {
    uint32_t old[2] = {0}, new[2] = {0}, marks = 0;
    bool agree = true;
    for (unsigned side = 0; side < join->count; side++) {
      old[side] = join->into[side]->bytes[i];
      new[side] = join->from[side]->bytes[i];
      if (old[side] == BYTE_INSTRUMENTATION ? new[side] : is_register && !old[side])
        old[side] = new[side];
      if (new[side] == BYTE_INSTRUMENTATION ? old[side] : is_register && !new[side])
        new[side] = old[side];
      agree &= !bytes_differ(old[side], new[side], false) && !old[side] == !new[side];
      marks |= old[side] | new[side];
    }
    bool differ = bytes_differ(old[0], old[last], false) || bytes_differ(new[0], new[last], false) ||
                  (!is_register && (!old[0] != !old[last] || !new[0] != !new[last]));
    for (unsigned side = 0; side < join->count; side++) {
      uint32_t joined =
          agree ? old[side] : byte_of_symbol(hash_word(hash_word(name, i), differ && side), marks);
      join->has_changed |= join->into[side]->bytes[i] != joined;
      join->into[side]->bytes[i] = joined;
    }
  }
}

static bool has_same_lines(const struct machine *one, const struct machine *other) {
  guint index = one->memory->len == other->memory->len ? 0 : G_MAXUINT;
  while (index < one->memory->len && line_of(one, index)->address == line_of(other, index)->address)
    index++;
  return index == one->memory->len;
}

static void add_lines_of(struct machine *machine, const struct machine *other) {
  for (guint line = has_same_lines(machine, other) ? G_MAXUINT : 0; line < other->memory->len; line++)
    need_line(machine, line_of(other, line)->address);
}

static void join_memory(struct join *join, struct machine *from, uint64_t position) {
  struct machine *all[] = {join->machines, from, &join->machines[join->count - 1], &from[join->count - 1]};
  for (unsigned i = 1; i < 2 * join->count; i++)
    add_lines_of(all[0], all[i]);
  for (unsigned i = 1; i < 2 * join->count; i++)
    add_lines_of(all[i], all[0]);
  for (guint line = 0; line < all[0]->memory->len; line++) {
    for (unsigned side = 0; side < join->count; side++) {
      join->into[side] = &line_of(&join->machines[side], line)->value;
      join->from[side] = &line_of(&from[side], line)->value;
    }
    join_values(join, hash_word(position, line_of(all[0], line)->address), false);
  }
}

static bool add_bits(uint64_t *set, uint64_t bits) {
  bool adds = bits & ~*set;
  *set |= bits;
  return adds;
}

bool machines_join(struct machine *into, struct machine *from, unsigned count, uint64_t position) {
  g_assert(count == 1 || count == 2);
  struct join join = {into, .count = count};
  for (int i = 0; i <= REGISTER_COUNT; i++) {
    for (unsigned side = 0; side < count; side++) {
      join.into[side] = i < REGISTER_COUNT ? &into[side].registers[i] : &into[side].stored_error;
      join.from[side] = i < REGISTER_COUNT ? &from[side].registers[i] : &from[side].stored_error;
    }
    if (i != RSP) // it differs only after alloca, and either value serves
      join_values(&join, hash_word(position, i), true);
  }
  join_memory(&join, from, position);
  for (unsigned side = 0; side < count; side++) {
    struct machine *machine = &into[side];
    const struct machine *other = &from[side];
    for (guint i = 0; i < other->escaped->len; i++)
      join.has_changed |= machine_escape_object(machine, g_array_index(other->escaped, struct extent, i));
    if (machine->epoch != other->epoch)
      machine->epoch = position;
    if (values_differ(&machine->thrown_type, &other->thrown_type, 8, false))
      machine->thrown_type = (struct value){0};
    machine->has_read_elsewhere |= other->has_read_elsewhere;
    machine->fresh_registers |= other->fresh_registers;
    machine->new_words |= other->new_words;
    machine->new_variables |= other->new_variables;
    machine->frames[machine->depth].clobbered |= machine_frame(other)->clobbered;
    join.has_changed |= add_bits(&machine->fresh_words, other->fresh_words);
  }
  return join.has_changed;
}
