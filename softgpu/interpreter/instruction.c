#include "instruction.h"

#include "wave.h"

#include <ctype.h>
#include <stdio.h>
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
               {"s", OPERAND_SCALARS, 0, SCALAR_VCC},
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
    // The decoder leaves only low halves in the text.
    return first <= last && last < files[i].count &&
           (strcmp(end, *number == '[' ? "]" : "") == 0 || strcmp(end, ".l") == 0);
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
                   {"null", SCALAR_ZERO, 0},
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

enum { ZERO = 128, MINUS_ONE = 193, FIRST_APERTURE = 235, FIRST_REAL = 240, LITERAL = 255 };

// Not left to strtod, which follows the program's locale.
static const struct {
  char text[12];
  double value;
} reals[] = {{"0.5", 0.5}, {"-0.5", -0.5}, {"1.0", 1},
             {"-1.0", -1}, {"2.0", 2},     {"-2.0", -2},
             {"4.0", 4},   {"-4.0", -4},   {"0.15915494", 0x1.45f306dc9c882p-3}};

static const struct {
  char text[20];
  int64_t value;
} apertures[] = {{"src_shared_base", (int64_t)SHARED_APERTURE_HIGH << 32},
                 {"src_shared_limit", (int64_t)SHARED_APERTURE_HIGH << 32 | UINT32_MAX},
                 {"src_private_base", (int64_t)PRIVATE_APERTURE_HIGH << 32},
                 {"src_private_limit", (int64_t)PRIVATE_APERTURE_HIGH << 32 | UINT32_MAX}};

bool set_constant(struct operand *operand, unsigned number, uint32_t literal) {
  if (number - FIRST_REAL < COUNT_OF(reals))
    operand->real = reals[number - FIRST_REAL].value;
  else if (number - FIRST_APERTURE < COUNT_OF(apertures))
    operand->integer = apertures[number - FIRST_APERTURE].value;
  else if (number == LITERAL)
    operand->integer = literal;
  else if (number >= ZERO && number < MINUS_ONE + 16)
    operand->integer = number < MINUS_ONE ? number - ZERO : MINUS_ONE - 1 - (int64_t)number;
  else
    return false;
  operand->kind = number == LITERAL ? OPERAND_LITERAL : number >= FIRST_REAL ? OPERAND_REAL : OPERAND_INTEGER;
  return true;
}

static bool parse_constant(const char *text, struct operand *operand) {
  for (size_t i = 0; i < COUNT_OF(reals); i++)
    if (after_prefix(text, reals[i].text))
      return set_constant(operand, FIRST_REAL + i, 0);
  for (size_t i = 0; i < COUNT_OF(apertures); i++)
    if (strcmp(text, apertures[i].text) == 0)
      return set_constant(operand, FIRST_APERTURE + i, 0);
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
  static const char suffixes[][6] = {"_dpp", "_sdwa", "_e32", "_e64"};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
    char *suffix = strrchr(name, '_');
    if (suffix && strcmp(suffix, suffixes[i]) == 0)
      *suffix = '\0';
  }
}

bool instruction_parse(struct instruction *instruction, char *text) {
  char *cursor = text;
  bool comma;
  snprintf(instruction->name, sizeof instruction->name, "%s", cut_token(&cursor, &comma));
  drop_encoding(instruction->name);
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

unsigned take_op_sel(struct instruction *instruction) {
  unsigned bits = instruction->op_sel;
  instruction->op_sel = 0;
  return bits;
}

bool all_modifiers_taken(const struct instruction *instruction) {
  for (unsigned i = 0; i < instruction->modifier_count; i++)
    if (!instruction->modifiers[i].taken)
      return false;
  return !instruction->op_sel;
}
