#include "cli/analysis/sites/trace.h"

#include "cli/analysis/sites/handler.h"
#include "cli/analysis/sites/plumbing.h"

struct trace *trace_new(const struct trace_key *key, char **skipped_globs) {
  struct trace *trace = g_new0(struct trace, 1);
  trace->key = *key;
  trace->positions = g_array_new(false, false, sizeof(struct source_position));
  trace->origins = g_array_new(false, false, sizeof(size_t));
  // On NVIDIA, HIP's headers read each result, but only to translate and return it.
  size_t wrappers = 0, wrapper_positions = 0;
  for (size_t frame = 0, count = 0; frame < key->depth; frame++) {
    const struct source_position *positions = address_positions(key->stack[frame], &count);
    g_array_append_vals(trace->positions, positions, count);
    for (size_t i = 0; i < count; i++)
      g_array_append_val(trace->origins, frame);
    if (frame == wrappers && frame + 1 < key->depth && is_header_wrapper(&positions[count - 1], key->call)) {
      wrappers++;
      wrapper_positions += count;
    }
  }
  enum callee origin = callee_named(key->call);
  trace->callers = (struct callers){trace->key.stack + wrappers, key->depth - wrappers,
                                    origin == CALLEE_UNKNOWN ? CALLEE_RUNTIME : origin};
  trace->fate = fate_of(trace->callers, key->error);
  trace->fate.stops = trace->fate.stops && trace->fate.used && !fate_of(trace->callers, 0).stops;
  trace->fate.throws = trace->fate.throws && trace->fate.used && !fate_of(trace->callers, 0).throws;

  const struct source_position *positions = &g_array_index(trace->positions, struct source_position, 0);
  trace->own = trace->handler = count_plumbing(positions, trace->positions->len, key->call);
  if (trace->own >= wrapper_positions)
    trace->handler = wrapper_positions +
                     find_handler(trace->callers, trace->own - wrapper_positions, key->error, skipped_globs);
  return trace;
}

void trace_free(struct trace *trace) {
  g_array_unref(trace->positions);
  g_array_unref(trace->origins);
  g_free(trace);
}

bool trace_is_reference(const struct trace *first) {
  return first->callers.origin == CALLEE_PEEKS && first->fate.reader_events && !first->fate.acts_alone;
}

bool trace_is_reference_for(const struct trace *first, const struct trace *second) {
  const GArray *events = first->fate.reader_events;
  for (guint i = 0; trace_is_reference(first) && i < events->len; i++) {
    struct event event = g_array_index(events, struct event, i);
    for (size_t frame = 0; event.kind == EVENT_READ && frame < second->key.depth; frame++)
      if (second->key.stack[frame].module == first->fate.reader.module &&
          second->key.stack[frame].offset == event.after)
        return true;
  }
  return false;
}

bool trace_tells_apart(const struct trace *trace, int other) {
  uint64_t usual = fate_of(trace->callers, UNASSIGNED_ERROR).course;
  return trace->fate.course != usual && fate_of(trace->callers, other).course == usual;
}
