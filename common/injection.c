#include "common/injection.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/names.h"
#include "common/text.h"

enum { LARGEST_ERROR = 65535 };

// Both APIs' names are valid everywhere, as one command may start programs of either kind.
static bool parse_function(const char *name, const char **function, char *problem) {
  for (const struct api_names *const *api = all_apis; *api; api++)
    for (size_t i = 0; i < (*api)->function_count; i++)
      if (strcasecmp(name, (*api)->functions[i]) == 0) {
        *function = (*api)->functions[i];
        return true;
      }
  struct nearest_name nearest = {.wanted = name};
  for (const struct api_names *const *api = all_apis; *api; api++)
    for (size_t i = 0; i < (*api)->function_count; i++)
      nearest_name_offer(&nearest, (*api)->functions[i]);
  snprintf(problem, SETTING_MAX_PROBLEM, "unknown function '%.100s'; the nearest is %s", name, nearest.best);
  return false;
}

static bool parse_error_name(const char *name, uint64_t *code, char *problem) {
  struct nearest_name nearest = {.wanted = name};
  for (const struct api_names *const *api = all_apis; *api; api++)
    for (size_t i = 0; i < (*api)->error_count; i++) {
      nearest_name_offer(&nearest, (*api)->errors[i].name);
      if (nearest.distance == 0) {
        *code = (uint64_t)(*api)->errors[i].code;
        return true;
      }
    }
  snprintf(problem, SETTING_MAX_PROBLEM, "unknown error '%.100s'; the nearest is %s", name, nearest.best);
  return false;
}

static bool parse_error(const char *text, int *error, char *problem) {
  uint64_t code = 0;
  if (!text_to_number(text, &code) && !parse_error_name(text, &code, problem))
    return false;
  if (code == 0 || code > LARGEST_ERROR) {
    snprintf(problem, SETTING_MAX_PROBLEM, "'%.100s' is no failure; expected an error's name, or 1 to %d",
             text, LARGEST_ERROR);
    return false;
  }
  *error = (int)code;
  return true;
}

static bool parse_item(char *item, struct injection *injection, char *problem) {
  const char *function = text_trim(strsep(&item, ":"));
  const char *error = item ? text_trim(strsep(&item, "@")) : "";
  if (!*function || !*error) {
    snprintf(problem, SETTING_MAX_PROBLEM,
             "expected FUNCTION:ERROR[@N], as in hipMalloc:hipErrorOutOfMemory@3");
    return false;
  }
  injection->nth = 0;
  if (item && (!text_to_number(text_trim(item), &injection->nth) || injection->nth == 0)) {
    snprintf(problem, SETTING_MAX_PROBLEM, "expected the number of a call after '@', counted from 1");
    return false;
  }
  return parse_function(function, &injection->function, problem) &&
         parse_error(error, &injection->error, problem);
}

bool injections_parse(struct injections *injections, const char *text, char *problem) {
  char copy[SETTING_MAX_TEXT];
  snprintf(copy, sizeof copy, "%s", text);
  injections->count = 0;
  for (char *rest = copy, *item = NULL; (item = text_next_item(&rest)); injections->count++) {
    if (injections->count == MAX_INJECTIONS) {
      snprintf(problem, SETTING_MAX_PROBLEM, "expected at most %d failures", MAX_INJECTIONS);
      return false;
    }
    if (!parse_item(item, &injections->list[injections->count], problem))
      return false;
  }
  return true;
}
