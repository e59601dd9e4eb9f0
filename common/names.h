// The functions that hiperr wraps and the errors that it can name, for HIP and for CUDA.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct named_error {
  const char *name;
  int code;
};

struct api_names {
  const char *prefix;
  const char *const *functions; // sorted as by strcmp
  size_t function_count;
  const struct named_error *errors;
  size_t error_count;
  const char *const *unwrapped; // exports that return no error code; ends with NULL
};

extern const struct api_names hip_names, cuda_names;
extern const struct api_names *const all_apis[]; // ends with NULL

// NULL for a code that the API does not define.
const char *error_name(const struct api_names *api, int code);

// The position in `functions`, or -1.
int function_index(const struct api_names *api, const char *symbol);

// A number for the name that is the same in every release of hiperr. wrappers.S computes it too.
uint32_t function_tag(const char *symbol);

// The function of either API with this tag, or NULL.
const char *function_with_tag(uint32_t tag);

// Whether the symbol is named like a function of the API, but is newer than the tables.
bool function_is_unknown(const struct api_names *api, const char *symbol);

// Whether source code that calls `written` can end up at `symbol`: headers add suffixes, C++ mangles, and
// HIP's NVIDIA platform turns hipFoo into cudaFoo.
bool function_is_written_as(const char *symbol, const char *written);
