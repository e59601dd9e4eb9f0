#include "shim/python/bytecode.h"

#include "shim/python/constants.h"
#include "shim/python/opcodes.h"

enum {
  UNIT = 2,
  MAX_HANDLERS = 64,
  MAX_PLAIN_INSTRUCTIONS = PYTHON_MAX_INSTRUCTIONS - 2 * MAX_HANDLERS - 1,
  UNITS_BEFORE = 512, // of a long function, between one and two times this much before the call is recorded
  BINARY_OP_SUBSCRIPT = 26,
};

struct translator {
  struct python_reader *reader;
  const struct python_place *place;
  struct python_translation *out;
  int minor;
  int32_t first; // the first position that is recorded
  int32_t at;    // of the instruction that is being translated
  size_t handler_count;
  struct python_instruction handlers[2 * MAX_HANDLERS];
};

// One of CPython's.
struct instruction {
  enum opcode_kind kind;
  int32_t argument, target;
};

static void emit_with(struct translator *translator, enum python_operation operation, int32_t argument,
                      int detail) {
  struct python_translation *out = translator->out;
  if (out->count < MAX_PLAIN_INSTRUCTIONS)
    out->instructions[out->count++] =
        (struct python_instruction){translator->at - translator->first, operation, detail, argument};
}

static void emit(struct translator *translator, enum python_operation operation, int32_t argument) {
  emit_with(translator, operation, argument, 0);
}

static void emit_null(struct translator *translator) {
  emit_with(translator, PYTHON_CONSTANT, 0, PYTHON_IS_NULL);
}

static void emit_none(struct translator *translator) {
  emit_with(translator, PYTHON_CONSTANT, 0, PYTHON_IS_NONE);
}

static uintptr_t item_of(struct translator *translator, uint16_t tuple_field, int32_t index) {
  return python_item(translator->reader,
                     python_word(translator->reader, translator->place->code + tuple_field), index);
}

static void emit_constant(struct translator *translator, int32_t index) {
  uintptr_t constant = item_of(translator, translator->reader->layout->code.constants, index);
  int32_t numbers[PYTHON_MAX_NUMBERS];
  int count = 0;
  if (python_integer(translator->reader, constant, numbers)) {
    emit(translator, PYTHON_INTEGER, *numbers);
  } else if (python_has_type(translator->reader, constant, "NoneType")) {
    emit_none(translator);
  } else if ((count = python_integers(translator->reader, constant, numbers))) {
    for (int i = 0; i < count; i++)
      emit(translator, PYTHON_INTEGER, numbers[i]);
    emit(translator, PYTHON_TUPLE, count);
  } else {
    emit(translator, PYTHON_CONSTANT, index + 1);
  }
}

static void emit_common_constant(struct translator *translator, int32_t index) {
  enum { NONE = 7, TRUE = 9, FALSE, MINUS_ONE };
  if (index == NONE)
    emit_none(translator);
  else if (index >= TRUE && index <= MINUS_ONE)
    emit(translator, PYTHON_INTEGER, FALSE - index);
  else
    emit(translator, PYTHON_CONSTANT, ~index);
}

// Where a release keeps the flag for a NULL in the argument's lowest bit, `has_flag` is true.
static void emit_name(struct translator *translator, enum python_operation operation, int32_t argument,
                      bool has_flag) {
  struct python_name name = python_name(
      translator->reader, item_of(translator, translator->reader->layout->code.names, argument >> has_flag));
  if (name.is_error_code && operation == PYTHON_ATTRIBUTE)
    emit(translator, PYTHON_POP, 0);
  if (name.is_error_code && operation != PYTHON_STORE)
    emit(translator, PYTHON_INTEGER, name.error_code);
  else
    emit_with(translator, operation, ~(argument >> has_flag),
              operation != PYTHON_STORE ? name.detail
              : name.is_underscore      ? 0
                                        : PYTHON_IS_SHARED);
  if (has_flag && argument & 1)
    emit_null(translator);
}

static void add_handler(struct translator *translator, int32_t start, int32_t end, int32_t target) {
  if (end <= translator->first || start - translator->first >= UINT16_MAX)
    return;
  // Beyond the limit, the last range stands for all further ones, with a handler that cannot be followed.
  bool is_full = translator->handler_count == MAX_HANDLERS;
  struct python_instruction *pair =
      &translator->handlers[2 * (is_full ? MAX_HANDLERS - 1 : translator->handler_count++)];
  if (!is_full)
    pair[0] = (struct python_instruction){start > translator->first ? start - translator->first : 0,
                                          .operation = PYTHON_TRY};
  pair[0].argument = is_full ? -1 : target - translator->first;
  pair[1] = (struct python_instruction){
      is_full || end - translator->first > UINT16_MAX ? UINT16_MAX : end - translator->first,
      .operation = PYTHON_END_TRY};
}

static void emit_call(struct translator *translator, int32_t count, int32_t others) {
  emit_with(translator, PYTHON_CALL, count + others, count ? 0 : PYTHON_NO_ARGUMENTS);
}

static void emit_comparison(struct translator *translator, enum python_comparison comparison,
                            bool is_negated) {
  emit(translator, PYTHON_COMPARE, comparison);
  if (is_negated)
    emit(translator, PYTHON_TRUTH, 1);
}

static void emit_branch(struct translator *translator, struct instruction instruction) {
  enum opcode_kind kind = instruction.kind;
  bool keeps = kind == OPCODE_IF_TRUE_OR_POP || kind == OPCODE_IF_FALSE_OR_POP;
  if (kind == OPCODE_IF_NONE || kind == OPCODE_IF_NOT_NONE) {
    emit_none(translator);
    emit(translator, PYTHON_COMPARE, PYTHON_EQUAL);
  }
  if (keeps)
    emit(translator, PYTHON_COPY, 1);
  bool if_true = kind == OPCODE_IF_TRUE || kind == OPCODE_IF_NONE || kind == OPCODE_IF_TRUE_OR_POP;
  emit(translator, if_true ? PYTHON_JUMP_IF_TRUE : PYTHON_JUMP_IF_FALSE,
       instruction.target - translator->first);
  if (keeps)
    emit(translator, PYTHON_POP, 0);
}

// An operation that is not followed counts as a call of a function that stands for it.
static void emit_operator(struct translator *translator, int32_t name, int32_t taken, int pushed) {
  emit(translator, PYTHON_CONSTANT, name);
  emit_with(translator, PYTHON_CALL, taken + 1, PYTHON_IS_OPERATOR);
  if (!pushed)
    emit(translator, PYTHON_POP, 0);
  if (pushed == 2)
    emit(translator, PYTHON_COPY, 1);
}

// Before 3.12 the end of a loop takes the iterator from the stack. Later, the instructions there do.
static void emit_next(struct translator *translator, int32_t name, int32_t target) {
  if (translator->minor < 12)
    emit(translator, PYTHON_POP, 0);
  else
    emit(translator, PYTHON_CONSTANT, name);
  emit(translator, PYTHON_OTHER_JUMP, target);
  for (int i = 0; translator->minor < 12 && i < 2; i++)
    emit(translator, PYTHON_CONSTANT, name);
}

static void translate_other(struct translator *translator, struct instruction instruction, uint8_t opcode) {
  enum { MAX_TAKEN = 4 };
  int32_t argument = instruction.argument, target = instruction.target - translator->first;
  int32_t name = (int32_t)((uint32_t)opcode << 22 | (argument & 0x3fffff));
  unsigned kind = instruction.kind;
  switch (instruction.kind) {
  case OPCODE_BINARY: emit_operator(translator, name, 2, 1); break;
  case OPCODE_SET_UP_WITH:
  case OPCODE_MAKES_TWO_OF_ONE: emit_operator(translator, name, 1, 2); break;
  case OPCODE_MAKES_OF_SEVERAL: emit_operator(translator, name, argument, 1); break;
  case OPCODE_MAKES_OF_PAIRS: emit_operator(translator, name, 2 * argument, 1); break;
  case OPCODE_MAKES_FUNCTION:
    emit_operator(translator, name,
                  1 + (translator->minor == 10) + (translator->minor < 13 ? __builtin_popcount(argument) : 0),
                  1);
    break;
  case OPCODE_NEXT: emit_next(translator, name, target); break;
  case OPCODE_OTHER_JUMP:
    emit(translator, PYTHON_OTHER, name);
    emit(translator, PYTHON_OTHER_JUMP, target);
    break;
  case OPCODE_OTHER: emit(translator, PYTHON_OTHER, name); break;
  default:
    if (kind - OPCODE_TAKES_NONE <= MAX_TAKEN)
      emit_operator(translator, name, (int32_t)kind - OPCODE_TAKES_NONE, 0);
    else if (kind - OPCODE_MAKES_OF_NONE <= MAX_TAKEN)
      emit_operator(translator, name, (int32_t)kind - OPCODE_MAKES_OF_NONE, 1);
    else
      emit(translator, PYTHON_UNREADABLE, 0);
  }
}

static void emit_two(struct translator *translator, enum python_operation first, enum python_operation second,
                     int32_t argument) {
  emit(translator, first, argument >> 4);
  emit(translator, second, argument & 15);
}

static void translate(struct translator *translator, struct instruction instruction, uint8_t opcode) {
  int32_t argument = instruction.argument, target = instruction.target - translator->first,
          minor = translator->minor;
  switch (instruction.kind) {
  case OPCODE_NOTHING:
  case OPCODE_PRECALL:
  case OPCODE_SET_UP_HANDLER:
  case OPCODE_EXTENDED_ARG: break;
  case OPCODE_POP: emit(translator, PYTHON_POP, 0); break;
  case OPCODE_CONSTANT: emit_constant(translator, argument); break;
  case OPCODE_COMMON_CONSTANT: emit_common_constant(translator, argument); break;
  case OPCODE_SMALL_INT: emit(translator, PYTHON_INTEGER, argument); break;
  case OPCODE_RETURN_CONSTANT:
    emit_constant(translator, argument);
    emit(translator, PYTHON_RETURN, 0);
    break;
  case OPCODE_RETURN: emit(translator, PYTHON_RETURN, 0); break;
  case OPCODE_RAISE: emit(translator, PYTHON_RAISE, argument); break;
  case OPCODE_LOAD: emit(translator, PYTHON_LOAD, argument); break;
  case OPCODE_LOAD_CELL: emit(translator, PYTHON_LOAD, argument + (1 << 24)); break;
  case OPCODE_STORE: emit(translator, PYTHON_STORE, argument); break;
  case OPCODE_LOAD_LOAD: emit_two(translator, PYTHON_LOAD, PYTHON_LOAD, argument); break;
  case OPCODE_STORE_STORE: emit_two(translator, PYTHON_STORE, PYTHON_STORE, argument); break;
  case OPCODE_STORE_LOAD: emit_two(translator, PYTHON_STORE, PYTHON_LOAD, argument); break;
  case OPCODE_LOAD_GLOBAL: emit_name(translator, PYTHON_LOAD, argument, minor >= 11); break;
  case OPCODE_LOAD_NAME: emit_name(translator, PYTHON_LOAD, argument, false); break;
  case OPCODE_STORE_NAME: emit_name(translator, PYTHON_STORE, argument, false); break;
  case OPCODE_ATTRIBUTE: emit_name(translator, PYTHON_ATTRIBUTE, argument, minor >= 12); break;
  case OPCODE_METHOD: emit_name(translator, PYTHON_ATTRIBUTE, 2 * argument + 1, true); break;
  case OPCODE_NULL: emit_null(translator); break;
  case OPCODE_CALL_WITHOUT_SELF: emit_call(translator, argument, 1); break;
  case OPCODE_CALL: emit_call(translator, argument, 2); break;
  case OPCODE_CALL_WITH_KEYWORDS: emit_call(translator, argument, 3); break;
  case OPCODE_OTHER_CALL: emit(translator, PYTHON_OTHER_CALL, 0); break;
  case OPCODE_COMPARE:
    emit_comparison(translator, argument >> (minor >= 13 ? 5 : minor == 12 ? 4 : 0), false);
    break;
  case OPCODE_IS: emit_comparison(translator, PYTHON_EQUAL, argument); break;
  case OPCODE_IN: emit_comparison(translator, PYTHON_IN, argument); break;
  case OPCODE_NOT: emit(translator, PYTHON_TRUTH, 1); break;
  case OPCODE_TO_BOOL: emit(translator, PYTHON_TRUTH, 0); break;
  case OPCODE_COPY: emit(translator, PYTHON_COPY, argument); break;
  case OPCODE_COPY_TOP: emit(translator, PYTHON_COPY, 1); break;
  case OPCODE_SWAP: emit(translator, PYTHON_SWAP, argument); break;
  case OPCODE_SWAP_TWO: emit(translator, PYTHON_SWAP, 2); break;
  case OPCODE_TUPLE: emit(translator, PYTHON_TUPLE, argument); break;
  case OPCODE_UNPACK: emit(translator, PYTHON_UNPACK, argument); break;
  case OPCODE_ITEM: emit(translator, PYTHON_ITEM, 0); break;
  case OPCODE_JUMP: emit(translator, PYTHON_JUMP, target); break;
  case OPCODE_IF_TRUE:
  case OPCODE_IF_FALSE:
  case OPCODE_IF_NONE:
  case OPCODE_IF_NOT_NONE:
  case OPCODE_IF_TRUE_OR_POP:
  case OPCODE_IF_FALSE_OR_POP: emit_branch(translator, instruction); break;
  case OPCODE_AWAIT: emit(translator, PYTHON_AWAIT, target); break;
  case OPCODE_END_AWAIT:
    emit(translator, PYTHON_SWAP, 2);
    emit(translator, PYTHON_POP, 0);
    break;
  default: translate_other(translator, instruction, opcode);
  }
}

// From 3.12 on, a coverage tool or a debugger moves opcodes aside. An entry of the table of lines starts with
// the opcode; from 3.13.2 on, the table starts with the size of an entry, which no first opcode equals.
static uint8_t original_opcode(struct translator *translator, uint8_t opcode) {
  enum { MIN_ENTRY = 2, MAX_ENTRY = 5 };
  struct python_reader *reader = translator->reader;
  const struct python_layout *layout = reader->layout;
  const char *kinds = python_opcodes[layout->minor - FIRST_MINOR].kinds;
  if (kinds[opcode] != OPCODE_MONITORED_LINE && kinds[opcode] != OPCODE_MONITORED_INSTRUCTION)
    return opcode;
  uintptr_t monitoring = python_word(reader, translator->place->code + layout->code.monitoring),
            at = translator->at;
  if (kinds[opcode] == OPCODE_MONITORED_LINE) {
    uintptr_t lines = python_word(reader, monitoring + layout->monitoring.lines);
    uint8_t size = layout->minor >= 13 ? python_byte(reader, lines) : 0;
    opcode =
        python_byte(reader, size >= MIN_ENTRY && size <= MAX_ENTRY ? lines + 1 + at * size : lines + at * 2);
  }
  return kinds[opcode] == OPCODE_MONITORED_INSTRUCTION
             ? python_byte(reader, python_word(reader, monitoring + layout->monitoring.opcodes) + at)
             : opcode;
}

// Another thread may specialise an instruction meanwhile, which leaves its length and its meaning.
static void translate_instructions(struct translator *translator) {
  struct python_reader *reader = translator->reader;
  const struct python_opcodes *opcodes = &python_opcodes[translator->minor - FIRST_MINOR];
  uintptr_t code = translator->place->code, start = code + reader->layout->code.instructions;
  struct python_data all = {start, python_word(reader, code + OBJECT_SIZE) * UNIT, UNIT};
  struct python_stream units = {.reader = reader, .rest = all};
  if (translator->minor == 10)
    units.rest = python_bytes(reader, python_word(reader, start));
  units.rest.width = UNIT;
  uint32_t extension = 0;
  for (int32_t unit, next = 0; translator->out->count < MAX_PLAIN_INSTRUCTIONS &&
                               next - translator->first < UINT16_MAX && (unit = python_next(&units)) >= 0;) {
    translator->at = next;
    uint8_t opcode = original_opcode(translator, unit & 0xff);
    struct instruction instruction = {opcodes->kinds[opcode],
                                      .argument = (int32_t)((extension | unit >> 8) & INT32_MAX >> 8)};
    extension = instruction.kind == OPCODE_EXTENDED_ARG ? (uint32_t)instruction.argument << 8 : 0;
    next += 1 + opcodes->caches[opcode] - '0';
    for (int32_t cache = translator->at + 1; cache < next; cache++)
      python_next(&units);
    char jump = opcodes->jumps[opcode];
    instruction.target = jump == '=' ? instruction.argument
                                     : next + (jump == '+'   ? instruction.argument
                                               : jump == '-' ? -instruction.argument
                                                             : 0);
    // A frame may stand in the cache of its instruction, and in 3.11 a specialised PRECALL makes the call
    // itself.
    if (translator->at <= translator->place->position)
      translator->out->position =
          (instruction.kind == OPCODE_PRECALL ? next : translator->at) - translator->first;
    if (instruction.kind == OPCODE_BINARY && instruction.argument == BINARY_OP_SUBSCRIPT)
      instruction.kind = OPCODE_ITEM;
    if (instruction.kind == OPCODE_SET_UP_HANDLER || instruction.kind == OPCODE_SET_UP_WITH)
      add_handler(translator, next, instruction.target, instruction.target);
    if (translator->at >= translator->first)
      translate(translator, instruction, opcode);
  }
}

// Six bits a byte, the highest first.
static int32_t next_number(struct python_stream *table) {
  uint32_t number = 0;
  for (int32_t byte = 64; byte & 64; number = number << 6 | (byte & 63))
    if ((byte = python_next(table)) < 0)
      return -1;
  return (int32_t)(number & INT32_MAX >> 1);
}

static void read_handlers(struct translator *translator) {
  struct python_reader *reader = translator->reader;
  struct python_stream table = {
      .reader = reader,
      .rest =
          python_bytes(reader, python_word(reader, translator->place->code + reader->layout->code.handlers))};
  for (int32_t start; (start = next_number(&table)) >= 0; next_number(&table)) {
    int32_t end = start + next_number(&table);
    add_handler(translator, start, end, next_number(&table));
  }
}

// A name that the top level of a script gives to the call's value is its own, unless one of its functions has
// it.
static void find_private_name(struct translator *translator, const struct python_instruction *after_call) {
  struct python_translation *out = translator->out;
  int32_t name = after_call->argument;
  if (after_call->operation != PYTHON_STORE || after_call->detail != PYTHON_IS_SHARED ||
      python_inner_code_names(translator->reader, translator->place->code,
                              item_of(translator, translator->reader->layout->code.names, ~name)))
    return;
  for (struct python_instruction *at = out->instructions; at < out->instructions + out->count; at++)
    if (at->operation == PYTHON_STORE && at->argument == name)
      at->detail = 0;
}

// False if each return is one of None.
static bool returns_a_value(const struct python_translation *translation) {
  const struct python_instruction *first = translation->instructions, *end = first + translation->count;
  for (const struct python_instruction *at = first + 1; at < end; at++) {
    bool has_value = at->operation == PYTHON_RETURN && at[-1].detail != PYTHON_IS_NONE;
    for (const struct python_instruction *jump = first; at->operation == PYTHON_RETURN && jump < end; jump++)
      has_value |= jump->operation >= PYTHON_JUMP && jump->operation < PYTHON_RETURN &&
                   jump->argument > at[-1].position && jump->argument <= at->position;
    if (has_value)
      return true;
  }
  return false;
}

void python_translate(struct python_reader *reader, const struct python_place *place, bool is_outermost,
                      struct python_translation *translation) {
  int32_t first =
      place->position < 3 * UNITS_BEFORE ? 0 : (place->position / UNITS_BEFORE - 1) * UNITS_BEFORE;
  struct translator translator = {reader, place, translation, reader->layout->minor, .first = first};
  translation->count = translation->position = 0;
  translate_instructions(&translator);
  if (reader->layout->code.handlers)
    read_handlers(&translator);

  struct python_instruction *instructions = translation->instructions, *after_call = instructions;
  uint16_t last = translation->count ? instructions[translation->count - 1].position : 0;
  instructions[translation->count++] = (struct python_instruction){last + 1, .operation = PYTHON_UNREADABLE};
  while (after_call->position <= translation->position && after_call->position <= last)
    after_call++;
  translation->may_return = after_call->operation != PYTHON_POP && returns_a_value(translation);
  if (is_outermost)
    find_private_name(&translator, after_call);
  memcpy(instructions + translation->count, translator.handlers,
         2 * translator.handler_count * sizeof *instructions);
  translation->count += 2 * translator.handler_count;
}
