#include "cli/analysis/binary/code.h"

enum { MAX_INSTRUCTION_BYTES = 15 };

struct code {
  const struct binary *binary;
  struct relocations *relocations;
  GHashTable *instructions; // by address
  GHashTable *pointers;     // by the address of a call through a register
  GHashTable *calls;        // the address of each call, by its return address
};

struct code *code_new(const struct binary *binary) {
  struct code *code = g_new(struct code, 1);
  *code = (struct code){binary, NULL, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
  return code;
}

const struct binary *code_binary(const struct code *code) {
  return code->binary;
}

const struct relocations *code_relocations(struct code *code) {
  if (!code->relocations)
    code->relocations = relocations_new(code->binary);
  return code->relocations;
}

bool code_decode(struct code *code, uint64_t address, struct instruction *instruction) {
  size_t size = 0;
  const uint8_t *bytes = binary_bytes(code->binary, address, &size);
  return decode(bytes, MIN(size, MAX_INSTRUCTION_BYTES), address, instruction);
}

const struct instruction *code_at(struct code *code, uint64_t address) {
  struct instruction *kept = g_hash_table_lookup(code->instructions, GSIZE_TO_POINTER(address));
  struct instruction decoded;
  if (!kept && code_decode(code, address, &decoded)) {
    kept = g_new(struct instruction, 1);
    *kept = decoded;
    g_hash_table_insert(code->instructions, GSIZE_TO_POINTER(address), kept);
  }
  return kept;
}

// The entry of the GOT through which an entry of the PLT jumps; 0 if the code there is something else.
static uint64_t pointer_of_plt_entry(struct code *code, uint64_t address) {
  const struct instruction *jump = code_at(code, address);
  if (jump && jump->operation == OP_NOTHING) // endbr64
    jump = code_at(code, jump->next);
  return jump && jump->operation == OP_JUMP && operand_is_fixed_memory(&jump->target) ? jump->target.number
                                                                                      : 0;
}

// Notes each call, and for one through a register, where the instructions above it have last loaded that
// from.
static void index_calls(struct code *code, struct extent function) {
  uint64_t pointers[REGISTER_COUNT] = {0};
  struct instruction at = {.next = function.start};
  while (at.next < MIN(function.end, function.start + MAX_FUNCTION_BYTES) &&
         code_decode(code, at.next, &at)) {
    bool is_register = at.target.kind == OPERAND_REGISTER;
    // With -fsanitize=function, clang starts a function with a jump over some data.
    if (at.address == function.start && at.operation == OP_JUMP && at.target.kind == OPERAND_NUMBER &&
        at.target.number > at.address)
      at.next = at.target.number;
    if (is_register && at.operation == OP_CALL)
      g_hash_table_insert(code->pointers, GSIZE_TO_POINTER(at.address),
                          GSIZE_TO_POINTER(pointers[at.target.base]));
    else if (is_register && instruction_writes_target(&at) && at.operation != OP_POP)
      pointers[at.target.base] =
          at.operation == OP_MOVE && operand_is_fixed_memory(&at.source) ? at.source.number : 0;
    if (at.operation == OP_CALL) {
      g_hash_table_insert(code->calls, GSIZE_TO_POINTER(at.next), GSIZE_TO_POINTER(at.address));
      pointers[RAX] = 0;
    }
  }
}

const struct instruction *code_call_before(struct code *code, uint64_t return_address) {
  void *key = GSIZE_TO_POINTER(return_address);
  if (!g_hash_table_contains(code->calls, key)) {
    g_hash_table_insert(code->calls, key, NULL);
    index_calls(code, binary_function_at(code->binary, return_address - 1));
  }
  uint64_t address = GPOINTER_TO_SIZE(g_hash_table_lookup(code->calls, key));
  return address ? code_at(code, address) : NULL;
}

uint64_t code_pointer_of(struct code *code, const struct instruction *branch) {
  const struct operand *target = &branch->target;
  if (target->kind == OPERAND_NUMBER)
    return pointer_of_plt_entry(code, target->number);
  if (target->kind != OPERAND_REGISTER || branch->operation != OP_CALL)
    return operand_is_fixed_memory(target) ? target->number : 0;
  void *key = GSIZE_TO_POINTER(branch->address);
  if (!g_hash_table_contains(code->pointers, key)) {
    g_hash_table_insert(code->pointers, key, NULL);
    index_calls(code, binary_function_at(code->binary, branch->address));
  }
  return GPOINTER_TO_SIZE(g_hash_table_lookup(code->pointers, key));
}

struct pointer code_destination(struct code *code, const struct instruction *branch) {
  const struct operand *target = &branch->target;
  bool is_direct = target->kind == OPERAND_NUMBER;
  uint64_t place = code_pointer_of(code, branch);
  struct pointer pointer =
      place ? relocations_pointer_at(code_relocations(code), place) : (struct pointer){0};
  if (pointer.symbol)
    return pointer;
  return is_direct ? (struct pointer){target->number, binary_symbol_at(code->binary, target->number)}
                   : (struct pointer){0};
}
