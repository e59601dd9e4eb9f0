#include "cli/analysis/sites/handler.h"

#include "cli/text.h"

static bool matches(const char *glob, const char *name) {
  return name && g_pattern_match_simple(glob, name);
}

static bool matches_path(const char *glob, const char *path) {
  return path && (matches(glob, path) || matches(glob, file_name(path)));
}

bool is_skipped(char **globs, const char *function, const char *file, const char *module) {
  for (char **glob = globs; glob && *glob; glob++)
    if (matches(*glob, function) || matches_path(*glob, file) || matches_path(*glob, module))
      return true;
  return false;
}

// What main or a thread's function returns goes to code that nobody would change.
static bool is_standard_library(const char *function, const char *module) {
  return matches("std::*", function) || matches_path("libc.so*", module) ||
         matches_path("libc-*.so", module) || matches_path("libstdc++.so*", module) ||
         matches_path("libffi*.so*", module);
}

static bool returns_error_type(const struct source_position *position) {
  return matches("hipError_t", position->return_type) || matches("cudaError", position->return_type);
}

static bool lies_within(struct module *module, uint64_t after, const void *scope) {
  size_t count = 0;
  const struct source_position *positions = address_positions((struct address){module, after}, &count);
  for (size_t i = 0; i < count; i++)
    if (positions[i].scope == scope)
      return true;
  return false;
}

// An inlined function has no return to look at. Either the error is used outside it, or the compiler has
// merged the caller's test with its own, and it neither singles the error out nor tries something else.
static bool inlined_hands_on(struct module *module, const struct source_position *position,
                             const struct reaction *reaction) {
  bool is_used_outside = false, acts = false;
  for (guint i = 0; i < reaction->events->len; i++) {
    struct event event = g_array_index(reaction->events, struct event, i);
    bool is_within = lies_within(module, event.after, position->scope);
    is_used_outside |= event.kind == EVENT_USE && !is_within;
    acts |= (event.kind == EVENT_MATCH || event.kind == EVENT_NEXT_CALL) && is_within;
  }
  bool gives_truth = matches("bool", position->return_type) || matches("_Bool", position->return_type);
  return is_used_outside ? !gives_truth : returns_error_type(position) && reaction->used && !acts;
}

// Whether every path that goes on returns the error itself, and not a status that happens to be its number.
static bool returns_error(struct callers callers, size_t frame, int error, bool has_error_type) {
  const struct reaction *reaction = reaction_in(callers, frame, number_value(error, 4, 0));
  if (!reaction || !reaction->returns || reaction->leaves || reaction->is_unfinished)
    return false;
  if (has_error_type)
    return value_cut(reaction->returned, 4).kind == VALUE_NUMBER && !value_is(reaction->returned, 0);
  return value_is(reaction->returned, error) &&
         !value_is(reaction_in(callers, frame, number_value(UNASSIGNED_ERROR, 4, 0))->returned, error);
}

size_t find_handler(struct callers callers, size_t first, int error, char **globs) {
  size_t handler = first, passed = 0;
  bool is_handed_on = true; // to this frame for certain, and not just left in eax
  for (size_t frame = 0, count = 0; frame < callers.depth; frame++, passed += count) {
    struct address address = callers.stack[frame];
    const struct source_position *positions = address_positions(address, &count),
                                 *last = &positions[count - 1];
    const char *module = address.module ? address.module->path : NULL;
    if (passed + count <= first)
      continue;
    const struct reaction *reaction = reaction_in(callers, frame, number_value(error, 4, 0));
    bool returns = returns_error(callers, frame, error, returns_error_type(last));
    size_t level = first > passed ? first - passed : 0;
    for (; level < count; level++) {
      const struct source_position *position = &positions[level];
      if ((is_handed_on || (reaction && reaction->used)) && !is_standard_library(position->function, module))
        handler = passed + level;
      if (!is_skipped(globs, position->function, position->file, module) &&
          (position == last || !inlined_hands_on(address.module, position, reaction)))
        break;
    }
    if (level < count && !returns)
      break;
    is_handed_on = level == count || returns_error_type(last);
  }
  return handler;
}
