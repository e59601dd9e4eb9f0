// Whether a script goes on in the same way after an error as after a success, by the rule of
// flow/comparison.h.
#pragma once

#include "cli/analysis/flow/comparison.h"
#include "cli/analysis/python/script.h"

struct script_question {
  const GArray *frames; // at least one
  enum callee_kind origin;
  int error;
  bool gets_code; // the script gets the code itself, and not something that was made of it
};

struct script_use {
  enum use use;
  const char *reason, *advice; // interned, as in struct comparison
  size_t frame;                // that the reason speaks of
  bool clears;
  struct {
    const struct script_code *code;
    size_t call;
  } paired[MAX_PAIRED_READS];
};

struct script_use script_use_of(struct script_question question);

// Whether one of the frames is in a read that was taken to get the same results as the first.
bool script_is_paired(const struct script_use *first, const GArray *frames);

// Whether the script treats `error` otherwise than `usual`, and `other` like it.
bool script_tells_apart(const GArray *frames, int error, int other, int usual);
