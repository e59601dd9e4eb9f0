// What a judge finds in one process's records. Incidents of the same mistake are later merged into a finding.
#pragma once

#include "cli/analysis/sites/site.h"

enum kind {
#define KIND(name, ...) KIND_##name,
#include "cli/analysis/judge/kinds.def"
#undef KIND
  KIND_COUNT,
  KIND_NONE = KIND_COUNT // a note about a failure that is no mistake
};

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

// What `hiperr compare` must change for a finding to show as a difference.
enum dependence { DEPENDS_ON_NOTHING, DEPENDS_ON_RULE, DEPENDS_ON_RELEASE };

extern const struct kind_row {
  const char *name;
  enum severity severity;
  enum dependence dependence;
  const char *summary, *description, *help;
} kind_rows[KIND_COUNT + 1];

// One line of a finding: a site, and what happened there.
struct label {
  const char *role;   // a fixed word for JSON, such as "origin"
  const char *action; // "left by hipMalloc(16 TiB)"
  const struct site *site;
  const char *remark;                                  // "14 HIP calls later"; may be NULL
  enum { ALL_CALLERS, ONE_CALLER, NO_CALLER } callers; // that the text shows
};

enum { MAX_LABELS = 12 };

// Occurrences that went wrong in the same way. The texts are interned, and not yet safe to print.
struct incident {
  // Incidents that agree in these are one finding. Only `kind` and `subject` are always set.
  enum kind kind;
  const char *condition; // a fixed word for the case, in a kind that has several
  const char *error;
  const struct site *subject;     // its handler is the line that the finding points at
  const struct site *counterpart; // the other end, whose test counts too
  const struct site *previous;    // a call before the subject, which is left out of the fingerprint
  bool is_named_by_place;         // the condition and the error do not count, as they vary from run to run

  uint32_t entry;            // the id of its failure or event in the records, which rises with time
  const struct site *origin; // the HIP call that began it; never NULL
  const struct site *reader; // the one that got its error; may be NULL
  enum severity severity;
  uint64_t count;
  uint32_t flags;     // enum record_failure_flags
  const char *kernel; // its short name; NULL if no kernel is involved
  uint64_t bytes;     // of the allocation or the access, or 0

  const char *meaning; // "the program never sees this failure"
  struct label labels[MAX_LABELS];
  size_t label_count;
  const char *fix;               // "check the result of hipMalloc at sort.hip:41"; NULL in a note
  const struct frame *to_change; // the line that the fix speaks of; NULL for the subject's handler
  const char *refusal;           // why the launch was refused; may be NULL
  const char *doubt;       // what could not be told, and how to settle it; NULL if the finding is certain
  const char *explanation; // for --explain: lines, each with its line end; may be NULL
};

// Of the kind's usual severity, with the origin as its subject.
struct incident incident_new(enum kind kind, const struct site *origin, uint64_t count);
// Adds nothing if the label has no site.
void incident_add_label(struct incident *incident, struct label label);
// NULL if no label has that role.
const struct site *incident_site(const struct incident *incident, const char *role);

const struct frame *incident_line_to_change(const struct incident *incident);

// "stale hipErrorOutOfMemory"
const char *incident_title(const struct incident *incident);
// The title, and why it matters.
const char *incident_headline(const struct incident *incident);

const char *kind_name(enum kind kind);
const char *severity_name(enum severity severity);
