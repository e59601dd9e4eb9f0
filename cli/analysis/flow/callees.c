#include "cli/analysis/flow/callees.h"

#include "cli/analysis/binary/cxx_names.h"
#include "common/names.h"

#include <string.h>

enum { MAX_STEPS_TO_FAILED_CHECK = 12, MAX_DEPTH_SEARCHED = 8 };

// Each pattern is for a whole name, demangled and without its parameters. The first that fits decides.
static const struct {
  enum callee_kind kind;
  const char *pattern;
  int arguments;
  bool has_format;
} known[] = {
    {CALLEE_READS, .pattern = "(hip|hipExt|cuda)GetLastError"},
    {CALLEE_PEEKS, .pattern = "(hip|cuda)PeekAtLastError"},
    {CALLEE_FREES, "free|munmap|operator delete(\\[\\])?", 1, false},
    {CALLEE_COPIES, .pattern = "(__[amt]san_)?mem(cpy|move)"},
    {CALLEE_FILLS, .pattern = "(__[amt]san_)?memset"},
    {CALLEE_EXITS, "(__GI_|_|quick_)?exit|_Exit|v?errx?", 1, false},
    {CALLEE_ABORTS, .pattern = "abort|__assert_fail|std::terminate|__clang_call_terminate|MPI_Abort"},
    {CALLEE_LEAVES, .pattern = "std::rethrow_exception|(_|sig)?longjmp|__longjmp_chk|pthread_exit"},
    {CALLEE_CHECK_FAILS,
     .pattern = "__stack_chk_fail|std::(\\w+::)?__(throw_\\w+|glibcxx_assert_fail)|"
                "__cxa_throw_bad_array_new_length|__(asan_report|ubsan_handle|msan_warning)\\w*"},
    {CALLEE_COUNTS, .pattern = "_?mcount|__fentry__"},
    {CALLEE_DOES_NOTHING, .pattern = "__([amt]san_(?!atomic)|sanitizer_|cyg_profile_func_|gcov_\\w*profiler|"
                                     "llvm_profile_instrument_)\\w*"},
    {CALLEE_NEW_EXCEPTION, .pattern = "__cxa_allocate_exception"},
    {CALLEE_THROWS, .pattern = "__cxa_throw"},
    {CALLEE_RETHROWS, .pattern = "__cxa_rethrow"},
    {CALLEE_RESUMES, .pattern = "_Unwind_Resume"},
    {CALLEE_BEGINS_CATCH, .pattern = "__cxa_(begin_catch|get_exception_ptr)"},
    {CALLEE_ENDS_CATCH, .pattern = "__cxa_(end_catch|free_exception)"},
    {CALLEE_DOES_NOTHING, .pattern = "std::allocator<...>::~?allocator"},
    {CALLEE_STANDARD, "printf", 1, true},
    {CALLEE_STANDARD, "[dfs]printf|__printf_chk", 2, true},
    {CALLEE_STANDARD, "snprintf|__fprintf_chk", 3, true},
    {CALLEE_STANDARD, "operator new(\\[\\])?|malloc|puts|putchar|fflush|strlen|getenv", 1, false},
    {CALLEE_STANDARD, "calloc|f?putc|fputs|str(cmp|cpy|chr|str)", 2, false},
    {CALLEE_STANDARD, .pattern = "std::(?!thread|.*::(write|sputn|xsputn)$).*|__\\w*printf_chk"},
};

static bool fits(size_t row, const char *name) {
  static GRegex *patterns[G_N_ELEMENTS(known)];
  if (!patterns[row]) {
    // A sanitizer that is linked in defines the C library's functions under a second name.
    g_autofree char *whole = g_strdup_printf("^(_*interceptor_(trampoline_)?)?(%s)$", known[row].pattern);
    patterns[row] = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
  }
  return g_regex_match(patterns[row], name, 0, NULL);
}

// A program's own function may have a known name: any in C++, which mangles it, and `err` in C.
static bool is_namesake(const char *symbol, const char *name, uint64_t address) {
  return g_str_has_prefix(symbol, "_Z")
             ? !g_str_has_prefix(name, "std::") && !g_str_has_prefix(name, "operator ")
             : address && g_str_has_prefix(name + (*name == 'v'), "err");
}

struct callee callee_named(const char *symbol, uint64_t address) {
  struct callee callee = {CALLEE_UNKNOWN, symbol, .address = address};
  const char *name = symbol ? short_function_name(symbol) : NULL;
  if (!name || is_namesake(symbol, name, address))
    return callee;
  for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
    if (fits(i, name) &&
        !(known[i].kind == CALLEE_STANDARD && address && g_str_has_prefix(symbol, "_Z"))) // a template
      return (struct callee){known[i].kind,
                             symbol,
                             0,
                             known[i].arguments,
                             known[i].has_format,
                             known[i].has_format && *name == 's'};
  // A sanitizer's version of a function of the C library is no part of the program.
  if (g_str_has_prefix(name + strspn(name, "_"), "interceptor_"))
    callee.address = 0;
  if (function_index(&hip_names, name) >= 0 || function_index(&cuda_names, name) >= 0)
    callee = (struct callee){CALLEE_RUNTIME, .symbol = symbol};
  return callee;
}

const struct callee *callee_of(struct program *program, const struct instruction *instruction) {
  struct callee *callee = g_hash_table_lookup(program->callees, GSIZE_TO_POINTER(instruction->address));
  if (!callee) {
    struct pointer destination = code_destination(program->code, instruction);
    callee = g_new(struct callee, 1);
    *callee = callee_named(destination.symbol, destination.address);
    g_hash_table_insert(program->callees, GSIZE_TO_POINTER(instruction->address), callee);
  }
  return callee;
}

// NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH_SEARCHED
static bool may_return(struct program *program, const struct callee *callee, int depth);

static bool reaches_a_return(struct program *program, uint64_t start, int depth) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) pending = g_array_append_val(g_array_new(false, false, sizeof start), start);
  for (guint next = 0; next < pending->len; next++)
    for (uint64_t at = g_array_index(pending, uint64_t, next);
         g_hash_table_add(seen, GSIZE_TO_POINTER(at));) {
      const struct instruction *instruction = code_at(program->code, at);
      if (!instruction || instruction->operation == OP_RETURN)
        return true;
      enum operation operation = instruction->operation;
      bool is_direct = instruction->target.kind == OPERAND_NUMBER;
      if (operation == OP_JUMP && !is_direct &&
          may_return(program, callee_of(program, instruction), depth + 1))
        return true;
      if ((operation == OP_JUMP || operation == OP_JUMP_IF) && is_direct)
        g_array_append_val(pending, instruction->target.number);
      if (operation == OP_CALL && program_landing_pad(program, instruction->next)->clause_count)
        g_array_append_val(pending, program_landing_pad(program, instruction->next)->address);
      if (operation == OP_JUMP || operation == OP_TRAP ||
          (operation == OP_CALL &&
           (!may_return(program, callee_of(program, instruction), depth + 1) ||
            binary_function_at(code_binary(program->code), at).end == instruction->next)))
        break;
      at = instruction->next;
    }
  return false;
}

static bool may_return(struct program *program, const struct callee *callee, int depth) {
  switch (callee->kind) {
  case CALLEE_EXITS:
  case CALLEE_ABORTS:
  case CALLEE_LEAVES:
  case CALLEE_CHECK_FAILS:
  case CALLEE_THROWS:
  case CALLEE_RETHROWS:
  case CALLEE_RESUMES: return false;
  default: break;
  }
  void *key = GSIZE_TO_POINTER(callee->address), *returns = GINT_TO_POINTER(true);
  if (key && depth < MAX_DEPTH_SEARCHED &&
      !g_hash_table_lookup_extended(program->returning, key, NULL, &returns)) {
    g_hash_table_insert(program->returning, key, returns); // for a function that calls itself
    returns = GINT_TO_POINTER(reaches_a_return(program, callee->address, depth));
    g_hash_table_insert(program->returning, key, returns);
  }
  return returns;
}
// NOLINTEND(misc-no-recursion)

bool callee_shares_memory(const struct callee *callee) {
  return callee->kind == CALLEE_UNKNOWN || callee->kind == CALLEE_LEAVES;
}

bool callee_may_read_objects(const struct callee *callee) {
  return callee->kind != CALLEE_RUNTIME ||
         (callee->symbol && (strstr(callee->symbol, "Launch") || strstr(callee->symbol, "Memcpy")));
}

bool callee_may_return(struct program *program, const struct callee *callee) {
  return may_return(program, callee, 0);
}

bool is_failed_check(struct program *program, uint64_t address) {
  for (int i = 0; i < MAX_STEPS_TO_FAILED_CHECK; i++) {
    const struct instruction *instruction = code_at(program->code, address);
    if (!instruction)
      break;
    if (instruction->operation == OP_CALL)
      return callee_of(program, instruction)->kind == CALLEE_CHECK_FAILS;
    bool jumps = instruction->operation == OP_JUMP && instruction->target.kind == OPERAND_NUMBER;
    if (!jumps && instruction_transfers_control(instruction))
      break;
    address = jumps ? instruction->target.number : instruction->next;
  }
  return false;
}
