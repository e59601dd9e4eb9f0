// What hiperr could not follow or judge. A gate does not pass a run that has a gap.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum gap_cause {
#define GAP(name, ...) GAP_##name,
#include "cli/analysis/gaps.def"
#undef GAP
};

// The texts are interned, and not yet safe to print.
struct gap {
  const char *cause;   // a short fixed word, such as "missing-binary"
  const char *program; // NULL if it concerns no one program
  const char *message; // the program, what happened, and what to do about it
  const char *text;    // the message without the program
  uint64_t count;
};

struct gaps *gaps_new(void);
void gaps_free(struct gaps *gaps);

// The message becomes "in PROGRAM: WHAT; ADVICE", so `what` ends in no full stop. `program` may be NULL. A
// gap that was added before is only counted.
void add_gap(struct gaps *gaps, enum gap_cause cause, const char *program, const char *what, ...)
    G_GNUC_PRINTF(4, 5);
// For a note in the records, whose cause may be newer than the table.
void add_noted_gap(struct gaps *gaps, const char *cause, const char *program, const char *what);
// For a gap that was stored with its `text`, which holds the advice.
void add_stored_gap(struct gaps *gaps, const char *cause, const char *program, const char *text);
void gaps_add_all(struct gaps *gaps, const struct gaps *others);

bool has_gap(const struct gaps *gaps, enum gap_cause cause);

size_t gaps_count(const struct gaps *gaps);
// Of const struct gap *, by cause and then by message. The caller frees the array.
GPtrArray *gaps_sorted(const struct gaps *gaps);
