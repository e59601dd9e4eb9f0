#include "cli/analysis/sites/handler.h"

#include "cli/analysis/flow/flow.h"
#include "cli/text.h"

static bool matches(const char *glob, const char *name) {
  return name && g_pattern_match_simple(glob, name);
}

static bool matches_path(const char *glob, const char *path) {
  return path && (matches(glob, path) || matches(glob, file_name(path)));
}

bool is_skipped(char **globs, const struct frame *frame) {
  for (char **glob = globs; glob && *glob; glob++)
    if (matches(*glob, frame->function) || matches_path(*glob, frame->file) ||
        matches_path(*glob, frame->module))
      return true;
  return false;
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

// An inlined function has no return to look at. It hands the error on if that is used outside it. Or the
// compiler has merged the caller's test with its own: then it must neither single the error out nor try
// something else.
static bool inlined_hands_on(struct module *module, const struct source_position *position,
                             const struct summary *summary) {
  bool is_used_outside = false, acts = false;
  for (guint i = 0; i < summary->events->len; i++) {
    struct event event = g_array_index(summary->events, struct event, i);
    bool is_within = lies_within(module, event.after, position->scope);
    is_used_outside |= event.kind == EVENT_USE && !is_within;
    acts |= (event.kind == EVENT_MATCH || event.kind == EVENT_NEXT_CALL) && is_within;
  }
  bool gives_truth = matches("bool", position->return_type) || matches("_Bool", position->return_type);
  return is_used_outside ? !gives_truth : returns_error_type(position) && summary->uses && !acts;
}

// NULL if the frame's code is not at hand.
static const struct summary *summary_of(const struct stack *stack, size_t index, int error) {
  struct code_address call = {address_program(stack->addresses[index]), stack->addresses[index].offset};
  return call.program ? flow_summary(call, stack->chain.origin, error) : NULL;
}

// Whether every path that goes on returns the error itself, and not a status that happens to be its number.
static bool returns_error(const struct stack *stack, size_t index, int error, bool has_error_type) {
  const struct summary *summary = summary_of(stack, index, error);
  if (!summary || !summary->always_returns)
    return false;
  return has_error_type ? summary->returns_failure
                        : summary->returns_error && summary_of(stack, index, UNASSIGNED_ERROR)->returns_error;
}

size_t find_handler(const struct stack *stack, int error, char **globs) {
  size_t handler = stack->wrapper_count;
  bool is_handed_on = true; // to this frame for certain, and not just left in eax
  for (size_t index = 0, first = 0, count = 0; index < stack->depth; index++, first += count) {
    struct address address = stack->addresses[index];
    const struct source_position *positions = address_positions(address, &count),
                                 *last = &positions[count - 1];
    if (first + count <= stack->wrapper_count)
      continue;
    if (stack->frames[first].owner == FRAME_OF_BINDING && address.module)
      break;
    const struct summary *summary = summary_of(stack, index, error);
    size_t level = stack->wrapper_count - MIN(first, stack->wrapper_count);
    for (; level < count; level++) {
      const struct frame *frame = &stack->frames[first + level];
      // What main or a thread's function returns goes to code that nobody would change.
      if ((is_handed_on || (summary && summary->uses)) && frame->owner != FRAME_OF_SYSTEM)
        handler = first + level;
      if (!is_skipped(globs, frame) &&
          (&positions[level] == last || !inlined_hands_on(address.module, &positions[level], summary)))
        break;
    }
    if (level < count && !returns_error(stack, index, error, returns_error_type(last)))
      break;
    is_handed_on = level == count || returns_error_type(last);
  }
  return handler;
}
