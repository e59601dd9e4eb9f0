#include "instruction.h"

#include "wave.h"

#include <ctype.h>
#include <stdlib.h>

const char *after_prefix(const char *text, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

// Cuts off the text up to a space or comma outside brackets, and says whether a comma followed.
static char *cut_token(char **cursor, bool *comma) {
  char *start = *cursor + strspn(*cursor, " "), *end = start;
  for (int depth = 0; *end && (depth || (*end != ' ' && *end != ',')); end++)
    depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
  *comma = *end == ',';
  *cursor = end + (*end != '\0');
  *end = '\0';
  return start;
}

// Removes a wrapper such as "sext(" and its closing character.
static bool unwrap(char **text, const char *opening) {
  if (!after_prefix(*text, opening) || !(*text)[strlen(opening)])
    return false;
  *text += strlen(opening);
  (*text)[strlen(*text) - 1] = '\0';
  return true;
}

static bool parse_numbered_registers(const char *text, struct operand *operand) {
  static const struct {
    char prefix[5];
    enum operand_kind kind;
    unsigned first, count;
  } files[] = {{"v", OPERAND_ROWS, ROW_V0, REGISTERS_OF_A_KIND},
               {"s", OPERAND_SCALARS, 0, SCALAR_FLAT_SCRATCH},
               {"a", OPERAND_ROWS, ROW_A0, REGISTERS_OF_A_KIND},
               {"ttmp", OPERAND_SCALARS, SCALAR_TTMP, SCALAR_M0 - SCALAR_TTMP}};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    const char *number = after_prefix(text, files[i].prefix);
    if (!number || !(*number == '[' || isdigit(*number)))
      continue;
    char *end;
    unsigned long first = strtoul(number + (*number == '['), &end, 10);
    unsigned long last = *end == ':' ? strtoul(end + 1, &end, 10) : first;
    operand->kind = files[i].kind;
    operand->first = files[i].first + first;
    operand->count = last - first + 1;
    return first <= last && last < files[i].count && strcmp(end, *number == '[' ? "]" : "") == 0;
  }
  return false;
}

static bool parse_named_registers(const char *text, struct operand *operand) {
  static const struct {
    char name[16];
    unsigned first, count;
  } registers[] = {{"vcc", SCALAR_VCC, 2},
                   {"exec", SCALAR_EXEC, 2},
                   {"m0", SCALAR_M0, 1},
                   {"src_scc", SCALAR_SCC, 1},
                   {"flat_scratch", SCALAR_FLAT_SCRATCH, 2},
                   {"xnack_mask", SCALAR_XNACK_MASK, 2}};
  for (size_t i = 0; i < COUNT_OF(registers); i++) {
    const char *half = after_prefix(text, registers[i].name);
    if (!half)
      continue;
    bool high = strcmp(half, "_hi") == 0;
    operand->kind = OPERAND_SCALARS;
    operand->first = registers[i].first + high;
    operand->count = *half ? 1 : registers[i].count;
    return !*half || high || strcmp(half, "_lo") == 0;
  }
  return false;
}

static bool parse_constant(const char *text, struct operand *operand) {
  // Not strtod, which follows the program's locale.
  static const struct {
    char text[12];
    double value;
  } reals[] = {{"0.5", 0.5}, {"1.0", 1}, {"2.0", 2}, {"4.0", 4}, {"0.15915494", 0x1.45f306dc9c882p-3}};
  bool minus = *text == '-', shared = strcmp(text, "src_shared_base") == 0;
  for (size_t i = 0; i < COUNT_OF(reals); i++)
    if (after_prefix(text + minus, reals[i].text)) {
      operand->kind = OPERAND_REAL;
      operand->real = minus ? -reals[i].value : reals[i].value;
      return true;
    }
  if (shared || strcmp(text, "src_private_base") == 0) {
    operand->kind = OPERAND_INTEGER;
    operand->integer = (int64_t)(shared ? SHARED_APERTURE_HIGH : PRIVATE_APERTURE_HIGH) << 32;
    return true;
  }
  char *end;
  operand->integer = (int64_t)strtoull(text, &end, 0);
  bool literal = after_prefix(text, "0x") && (uint64_t)operand->integer <= UINT32_MAX;
  operand->kind = literal ? OPERAND_LITERAL : OPERAND_INTEGER;
  return end != text && !*end;
}

static struct operand parse_operand(char *text) {
  struct operand operand = {0};
  operand.sign_extended = unwrap(&text, "sext(");
  operand.negated = unwrap(&text, "neg(");
  if (*text == '-' && !isdigit(text[1])) {
    operand.negated = true;
    text++;
  }
  operand.absolute = unwrap(&text, "|");
  unwrap(&text, "lit(");
  operand.word = text;
  if (!parse_numbered_registers(text, &operand) && !parse_named_registers(text, &operand) &&
      !parse_constant(text, &operand))
    operand.kind = OPERAND_WORD;
  return operand;
}

static void drop_encoding(char *name) {
  static const char encodings[][6] = {"_e32", "_e64", "_dpp", "_sdwa"};
  char *suffix = strrchr(name, '_');
  for (size_t i = 0; suffix && i < COUNT_OF(encodings); i++)
    if (strcmp(suffix, encodings[i]) == 0)
      *suffix = '\0';
}

bool instruction_parse(struct instruction *instruction) {
  char *cursor = instruction->text;
  bool comma;
  char *name = cut_token(&cursor, &comma);
  drop_encoding(name);
  instruction->name = name;
  instruction->operand_count = instruction->modifier_count = 0;
  for (comma = true; *cursor && comma;) {
    if (instruction->operand_count == MAX_OPERANDS)
      return false;
    instruction->operands[instruction->operand_count++] = parse_operand(cut_token(&cursor, &comma));
  }
  while (*cursor) {
    if (instruction->modifier_count == MAX_MODIFIERS)
      return false;
    char *token = cut_token(&cursor, &comma), *value = token + strcspn(token, ":");
    if (*value)
      *value++ = '\0';
    instruction->modifiers[instruction->modifier_count++] = (struct modifier){token, value, false};
  }
  return true;
}

const char *take_modifier(struct instruction *instruction, const char *name) {
  for (unsigned i = 0; i < instruction->modifier_count; i++)
    if (strcmp(instruction->modifiers[i].name, name) == 0) {
      instruction->modifiers[i].taken = true;
      return instruction->modifiers[i].value;
    }
  return NULL;
}

int64_t take_number(struct instruction *instruction, const char *name, int64_t otherwise) {
  const char *value = take_modifier(instruction, name);
  return value ? strtoll(value, NULL, 0) : otherwise;
}

unsigned take_bits(struct instruction *instruction, const char *name, unsigned otherwise) {
  const char *value = take_modifier(instruction, name);
  if (!value)
    return otherwise;
  unsigned bits = 0;
  for (unsigned i = 0; *value; value++)
    if (isdigit(*value))
      bits |= (unsigned)(*value == '1') << i++;
  return bits;
}

bool all_modifiers_taken(const struct instruction *instruction) {
  for (unsigned i = 0; i < instruction->modifier_count; i++)
    if (!instruction->modifiers[i].taken)
      return false;
  return true;
}
