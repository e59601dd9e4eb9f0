// All that the machine's stack tells of one call and one error. Sites in different tests share it.
#pragma once

#include "cli/analysis/sites/fate.h"

// Its bytes up to the end of the stack name a trace.
struct trace_key {
  const char *call;
  int32_t error;
  uint32_t depth; // at least 1
  struct address stack[RECORD_MAX_FRAMES];
};

struct trace {
  struct trace_key key;
  struct callers callers;
  GArray *positions;   // a struct source_position for each frame of the source, innermost first
  GArray *origins;     // for each of them, a size_t: its index in the stack
  size_t own, handler; // among the positions: the line of the call, and the one that decides about the error
  struct fate fate;
};

struct trace *trace_new(const struct trace_key *key, char **skipped_globs);
void trace_free(struct trace *trace);

// As site.h describes them for sites.
bool trace_is_reference(const struct trace *first);
bool trace_is_reference_for(const struct trace *first, const struct trace *second);
bool trace_tells_apart(const struct trace *trace, int other);
