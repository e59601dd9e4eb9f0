#include "cli/analysis/flow/callees.h"

#include "cli/analysis/binary/cxx_names.h"
#include "common/names.h"

#include <glib.h>
#include <string.h>

static const struct {
  enum callee callee;
  const char *const *names;
} known[] = {
    {CALLEE_READS, (const char *const[]){"hipGetLastError", "hipExtGetLastError", "cudaGetLastError", NULL}},
    {CALLEE_PEEKS, (const char *const[]){"hipPeekAtLastError", "cudaPeekAtLastError", NULL}},
    {CALLEE_FREES, (const char *const[]){"free", "munmap", "operator delete", "operator delete[]", NULL}},
    {CALLEE_EXITS,
     (const char *const[]){"exit", "__GI_exit", "_exit", "_Exit", "quick_exit", "err", "errx", NULL}},
    {CALLEE_ABORTS, (const char *const[]){"abort", "__assert_fail", "std::terminate", "MPI_Abort", NULL}},
    {CALLEE_LEAVES, (const char *const[]){"__cxa_throw", "__cxa_rethrow", "std::rethrow_exception", "longjmp",
                                          "siglongjmp", "__longjmp_chk", "pthread_exit", NULL}},
    {CALLEE_UNREACHABLE,
     (const char *const[]){"__stack_chk_fail", "_Unwind_Resume", "std::__glibcxx_assert_fail",
                           "__cxa_throw_bad_array_new_length", NULL}},
};

enum callee callee_named(const char *symbol) {
  if (!symbol)
    return CALLEE_UNKNOWN;
  const char *name = short_function_name(symbol);
  for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
    if (g_strv_contains(known[i].names, name))
      return known[i].callee;
  if (strstr(name, "::__throw_"))
    return CALLEE_UNREACHABLE;
  return function_index(&hip_names, name) >= 0 || function_index(&cuda_names, name) >= 0 ? CALLEE_RUNTIME
                                                                                         : CALLEE_UNKNOWN;
}

bool repeats_origin(struct code *code, const struct origin *origin, const struct instruction *call) {
  if (!origin->call || call->target.kind == OPERAND_NUMBER)
    return false;
  uint64_t place = code_pointer_of(code, call);
  return call == origin->call || (place && place == code_pointer_of(code, origin->call));
}
