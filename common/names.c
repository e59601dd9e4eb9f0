#include "common/names.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FUNCTION(name, stack_words, role) #name,
#define UNWRAPPED(name) #name,
#define ERROR(name, code) {#name, code},

static const char *const hip_functions[] = {
#include "common/tables/hip_functions.def"
};
static const struct named_error hip_errors[] = {
#include "common/tables/hip_errors.def"
};
static const char *const hip_unwrapped[] = {
#include "common/tables/hip_unwrapped.def"
    NULL};
static const char *const cuda_functions[] = {
#include "common/tables/cuda_functions.def"
};
static const struct named_error cuda_errors[] = {
#include "common/tables/cuda_errors.def"
};
static const char *const cuda_unwrapped[] = {
#include "common/tables/cuda_unwrapped.def"
    NULL};

const struct api_names hip_names = {"hip",      hip_functions,     COUNT(hip_functions),
                                    hip_errors, COUNT(hip_errors), hip_unwrapped};
const struct api_names cuda_names = {"cuda",      cuda_functions,     COUNT(cuda_functions),
                                     cuda_errors, COUNT(cuda_errors), cuda_unwrapped};

const struct api_names *const all_apis[] = {&hip_names, &cuda_names, NULL};

const char *error_name(const struct api_names *api, int code) {
  for (size_t i = 0; i < api->error_count; i++)
    if (api->errors[i].code == code)
      return api->errors[i].name;
  return NULL;
}

static int compare_with_entry(const void *symbol, const void *entry) {
  return strcmp(symbol, *(const char *const *)entry);
}

int function_index(const struct api_names *api, const char *symbol) {
  const char *const *found =
      bsearch(symbol, api->functions, api->function_count, sizeof *api->functions, compare_with_entry);
  return found ? (int)(found - api->functions) : -1;
}

uint32_t function_tag(const char *symbol) {
  static const char alphabet[] = "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  uint32_t tag = 0;
  for (; *symbol; symbol++)
    tag = (tag * 67 + (uint32_t)(strchrnul(alphabet, *symbol) - alphabet) + 1) & INT32_MAX;
  return tag;
}

const char *function_with_tag(uint32_t tag) {
  for (const struct api_names *const *api = all_apis; *api; api++)
    for (size_t i = 0; i < (*api)->function_count; i++)
      if (function_tag((*api)->functions[i]) == tag)
        return (*api)->functions[i];
  return NULL;
}

bool function_is_unknown(const struct api_names *api, const char *symbol) {
  const char *name = symbol + strspn(symbol, "_");
  size_t length = strlen(api->prefix);
  if (strncmp(name, api->prefix, length) != 0 || name[length] < 'A' || name[length] > 'Z')
    return false;
  for (const char *const *other = api->unwrapped; *other; other++)
    if (strcmp(symbol, *other) == 0)
      return false;
  return function_index(api, symbol) < 0;
}

// What follows "hip" or "cuda".
static const char *stem_of(const char *name) {
  name += strspn(name, "_Z0123456789");
  return name + (name[0] == 'h' ? strlen("hip") : strlen("cuda"));
}

bool function_is_written_as(const char *symbol, const char *written) {
  const char *stem = stem_of(symbol);
  const char *written_stem = stem_of(written);
  size_t length = strlen(written_stem);
  if (strncmp(stem, written_stem, length) != 0)
    return false;
  const char *suffix = stem + length;
  bool mangled_parameters = strncmp(symbol, "_Z", 2) == 0 && suffix[0] == 'P';
  return suffix[0] == '\0' || suffix[0] == '_' || strncmp(suffix, "R0", 2) == 0 || mangled_parameters;
}
