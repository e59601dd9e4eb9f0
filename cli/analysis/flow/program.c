#include "cli/analysis/flow/program.h"

#include "common/hash.h"

#include <stdlib.h>
#include <string.h>

// No binary is larger. A number below FIRST_ADDRESS is never taken for an address.
#define MAX_BINARY_BYTES (UINT64_C(1) << 34)
enum { FIRST_ADDRESS = 0x200 };

struct program *program_of_code(struct code *code) {
  static GHashTable *programs;
  static const char *const counters[] = {"__llvm_prf_cnts", "__sancov_cntrs", "__sancov_bools"};
  const struct binary *binary = code_binary(code);
  if (!programs)
    programs = g_hash_table_new(NULL, NULL);
  struct program *program = g_hash_table_lookup(programs, code);
  if (program)
    return program;
  g_hash_table_insert(programs, code, program = g_new(struct program, 1));
  *program = (struct program){code,
                              symbols_new(binary),
                              binary_is_at_fixed_address(binary)
                                  ? 0
                                  : (UINT64_C(1) << 48) + g_hash_table_size(programs) * MAX_BINARY_BYTES,
                              .is_c_library = !g_strcmp0(binary_soname(binary), "libc.so.6"),
                              .callees = g_hash_table_new(NULL, NULL),
                              .returning = g_hash_table_new(NULL, NULL),
                              .landing_pads = g_hash_table_new(NULL, NULL),
                              .call_states = g_hash_table_new(NULL, NULL),
                              .summaries = g_hash_table_new(NULL, NULL)};
  for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
    program->counters[i] = binary_section_extent(binary, counters[i]);
  return program;
}

bool program_holds(const struct program *program, const struct value *value, uint64_t *address) {
  if (!value_is_number(value, 8, address))
    return false;
  *address -= program->base;
  return *address >= FIRST_ADDRESS && *address < MAX_BINARY_BYTES;
}

struct value program_pointer(struct program *program, uint64_t address) {
  struct pointer pointer = relocations_pointer_at(code_relocations(program->code), address);
  if (pointer.symbol && !pointer.address)
    return value_of_symbol(hash_bytes(HASH_SEED, pointer.symbol, strlen(pointer.symbol)), 0);
  return value_of_number(program->base + pointer.address);
}

bool program_constant(struct program *program, uint64_t address, unsigned size, struct value *value) {
  const struct binary *binary = code_binary(program->code);
  GElf_Phdr relocated = binary_segment(binary, PT_GNU_RELRO);
  uint64_t words[2] = {0};
  // A copy relocation puts another binary's object there, so only what is relocated as a pointer is known.
  if (size == 8 && address - relocated.p_vaddr < relocated.p_memsz &&
      relocations_has(code_relocations(program->code), address)) {
    *value = program_pointer(program, address);
    return true;
  }
  if (size > sizeof words || !binary_is_constant(binary, address) ||
      !binary_read(binary, address, words, size))
    return false;
  *value = value_of_number(words[0]);
  memcpy(value->bytes + 8, value_of_number(words[1]).bytes, sizeof value->bytes / 2);
  return true;
}

bool program_is_counter(const struct program *program, uint64_t address) {
  for (size_t i = 0; i < G_N_ELEMENTS(program->counters); i++)
    if (extent_holds(program->counters[i], address))
      return true;
  const char *symbol = binary_symbol_at(code_binary(program->code), address);
  return symbol && (g_str_has_prefix(symbol, "__gcov") || g_str_has_prefix(symbol, "__llvm_gcov_ctr"));
}

static int compare_with_calls(const void *address, const void *pad) {
  struct extent calls = ((const struct landing_pad *)pad)->calls;
  return *(const uint64_t *)address < calls.start ? -1 : *(const uint64_t *)address >= calls.end;
}

const struct landing_pad *program_landing_pad(struct program *program, uint64_t return_address) {
  static const struct landing_pad leaves, terminates = {.terminates = true};
  uint64_t call = return_address - 1;
  void *key = GSIZE_TO_POINTER(binary_function_at(code_binary(program->code), call).start), *value = NULL;
  if (!g_hash_table_lookup_extended(program->landing_pads, key, NULL, &value))
    g_hash_table_insert(program->landing_pads, key,
                        value = binary_landing_pads(code_binary(program->code), call));
  const GArray *pads = value;
  const struct landing_pad *pad =
      pads && pads->len ? bsearch(&call, pads->data, pads->len, sizeof *pad, compare_with_calls) : NULL;
  return pad ? pad : pads ? &terminates : &leaves;
}
