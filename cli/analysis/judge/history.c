// Judges what became of each failure. A failure and its steps form a tree, and each path from its root is the
// history of some occurrences. The steps establish facts, and two tables turn the facts into findings.
#include "cli/analysis/frameworks/tests.h"
#include "cli/analysis/judge/changes.h"
#include "cli/analysis/judge/history_wording.h"
#include "cli/analysis/judge/judge.h"
#include "cli/analysis/judge/wording.h"
#include "cli/numbers.h"
#include "cli/text.h"

enum fact {
  // Of the failure
  IS_NOT_READY = 1 << 0,
  IS_UNSTORED = 1 << 1,
  // Of its history so far
  SEEN = 1 << 2, // the program used it under the legacy rule: the call's result or outputs, or a read
  CLEARED = 1 << 3,
  CLEARED_IF_STICKY = 1 << 4, // by a drain that runs only where a Peek finds an error
  DRAINED_AT_ONCE = 1 << 5,   // the result is dropped, and a drain comes next
  REPLACED_AT_ONCE = 1 << 6,  // the result is dropped, and another failure comes next
  RETRIED = 1 << 7,           // replaced by a failure that has the same handler
  STOPS_PROGRAM = 1 << 8,
  HAS_FINDING = 1 << 9,
  // Of one read whose result is used
  LEGACY_GETS_IT = 1 << 10,
  STICKY_GETS_IT = 1 << 11,
  KEPT_LEGACY = 1 << 12, // by HIPERR_LEGACY_FOR
  ONLY_COMPARED = 1 << 13,
  IN_OTHER_TEST = 1 << 14,
};

#define NO_FINDING KIND_COUNT

// The first row whose facts all hold decides.
struct policy {
  unsigned facts;
  enum kind kind;
  const char *reason;
};

static const struct policy for_a_read[] = {
    {ONLY_COMPARED, NO_FINDING, "the read is only compared with another, which works under either rule"},
    {IS_NOT_READY | STICKY_GETS_IT, NO_FINDING, "the read gets it under both rules"},
    {IS_NOT_READY | LEGACY_GETS_IT, KIND_NOT_READY, "the read gets it under the legacy rule alone"},
    {LEGACY_GETS_IT | STICKY_GETS_IT | IN_OTHER_TEST, KIND_CROSS_TEST,
     "the read is not in the test that left it"},
    {LEGACY_GETS_IT, NO_FINDING, "the read checks the call that failed"},
    {KEPT_LEGACY, NO_FINDING, "HIPERR_LEGACY_FOR gives the read the legacy answer"},
    {CLEARED_IF_STICKY, NO_FINDING, "under the sticky rule, a drain comes before the read"},
    {STICKY_GETS_IT | SEEN, KIND_STALE,
     "the program has handled it, and the read gets it under the sticky rule alone"},
    {0, NO_FINDING, "the program has not seen it before this read"},
};

static const struct policy for_the_end[] = {
    {IS_NOT_READY, NO_FINDING, "a query that is not ready needs no check"},
    {DRAINED_AT_ONCE, NO_FINDING, "it is dropped on purpose, as a drain follows at once"},
    {SEEN | HAS_FINDING, NO_FINDING, "a read of it has a finding"},
    {SEEN | CLEARED, NO_FINDING, "the program sees it, and it is cleared"},
    {SEEN | CLEARED_IF_STICKY, NO_FINDING, "the program sees it, and drains it where a Peek finds it"},
    {SEEN | RETRIED, NO_FINDING, "the same line fails again, and only its last failure has to be cleared"},
    {SEEN | STOPS_PROGRAM, NO_FINDING, "the program stops on it"},
    {SEEN | IS_UNSTORED, NO_FINDING, "the program sees it, and the runtime does not store it"},
    {SEEN, KIND_LEAK, "the program sees it, and nothing clears it"},
    {0, KIND_LOST, "under the legacy rule, the program uses neither the call's result nor a read of it"},
};

static const struct policy *decide(const struct policy *row, unsigned facts) {
  while (row->facts & ~facts)
    row++;
  return row;
}

// What is known at one node of a failure's tree, from the path that leads there.
struct history {
  const struct entry *failure; // NULL if this is no node, or one that can give no finding
  unsigned facts;
  const struct site *origin;
  const struct site *replaced_by;
  const struct site *reference;          // the last read that is only compared with a later one
  const struct entry *first_sticky_read; // the first used one that the legacy rule does not share
  uint64_t went_on;                      // occurrences that have a further step
};

static unsigned fact_if(bool holds, enum fact fact) {
  return holds ? fact : 0;
}

static bool has_flag(const struct history *history, enum record_failure_flags flag) {
  return history->failure->failure->flags & flag;
}

static const struct site *find_site(const struct judge *judge, const struct history *history, uint32_t id) {
  const struct site *site = judge_site(judge, id, history->failure->failure->error);
  if (site && judge->relied_on)
    judge->relied_on(judge->context, site);
  return site;
}

static const char *runtime_of(const struct record_file *file) {
  const struct entry *first = &g_array_index(file->entries, struct entry, 0);
  return first->type == RECORD_PROCESS ? first->text[PROCESS_RUNTIME] : NULL;
}

// `read` may be NULL.
static void report(const struct judge *judge, const struct history *history, enum kind kind,
                   const struct entry *read, uint64_t count) {
  const struct entry *failure = history->failure;
  uint32_t previous = has_flag(history, FAILURE_UNSEEN) ? failure->failure->previous_site
                                                        : changes_invalidating_site(judge->file, failure);
  struct incident incident = incident_new(kind, history->origin, count);
  incident.error = intern(failure->text[FAILURE_ERROR_NAME]);
  incident.kernel = kernel_name(failure->text[FAILURE_KERNEL]);
  incident.flags = failure->failure->flags;
  incident.bytes = failure->failure->bytes;
  incident.previous = find_site(judge, history, previous);
  incident.counterpart = incident.reader = read ? find_site(judge, history, read->step->site) : NULL;
  describe_history(&incident, &(struct history_details){runtime_of(judge->file),
                                                        kind == KIND_LEAK ? history->replaced_by : NULL,
                                                        read ? read->step->calls_later : 0});
  judge->found(judge->context, &incident);
}

static struct history begin_history(const struct judge *judge, const struct entry *failure) {
  struct history history = {.failure = failure};
  if (has_flag(&history, FAILURE_PERMANENT) || changes_remove_failure(judge->file, failure))
    return (struct history){0};
  const struct site *origin = history.origin = find_site(judge, &history, failure->failure->site);
  bool is_unstored = has_flag(&history, FAILURE_UNSTORED);
  history.facts =
      fact_if(has_flag(&history, FAILURE_NOT_READY), IS_NOT_READY) | fact_if(is_unstored, IS_UNSTORED);
  if (has_flag(&history, FAILURE_UNSEEN))
    history.facts |= SEEN; // the site is another call's, and the run has a gap anyway
  else if (!has_flag(&history, FAILURE_CHEVRON))
    history.facts |=
        fact_if(origin->result_used || origin->outputs_examined || (origin->drained && is_unstored), SEEN) |
        fact_if(origin->stops_program, STOPS_PROGRAM);
  return history;
}

// A test framework's listener runs between the tests. If it reads hipExtGetLastError, it also gets a failure
// that the test has cleared with hipGetLastError.
static bool is_in_other_test(const struct history *history, const struct site *reader) {
  const struct site *origin = history->origin;
  if (!origin->test || has_flag(history, FAILURE_UNSEEN))
    return false;
  if (!reader->test)
    return reads_the_ext_slot(reader);
  bool types_differ = origin->test_type && reader->test_type && origin->test_type != reader->test_type;
  return types_differ || tests_differ(origin->test, reader->test);
}

static bool is_of_a_pair(struct history *history, const struct site *reader) {
  bool is_second = history->reference && site_is_reference_for(history->reference, reader);
  bool is_first = site_is_reference(reader);
  if (is_first)
    history->reference = reader;
  return is_first || is_second;
}

static void judge_read(const struct judge *judge, struct history *history, const struct entry *step,
                       const struct site *reader) {
  uint32_t flags = step->step->flags;
  history->facts |= fact_if(flags & STEP_LEGACY_READ, SEEN);
  unsigned facts = history->facts | fact_if(flags & STEP_LEGACY_READ, LEGACY_GETS_IT) |
                   fact_if(flags & STEP_STICKY_READ, STICKY_GETS_IT) |
                   fact_if(flags & STEP_KEPT_LEGACY, KEPT_LEGACY) |
                   fact_if(is_of_a_pair(history, reader), ONLY_COMPARED) |
                   fact_if(is_in_other_test(history, reader), IN_OTHER_TEST);
  if ((facts & (LEGACY_GETS_IT | ONLY_COMPARED)) == LEGACY_GETS_IT && reader->stops_program)
    history->facts |= STOPS_PROGRAM;
  // If the program had seen the failure, this read would make it stale. It is then the reader of a lost one.
  if (!history->first_sticky_read && decide(for_a_read, facts | SEEN)->kind == KIND_STALE)
    history->first_sticky_read = step;

  const struct policy *row = decide(for_a_read, facts);
  uint64_t reads = add_counts(step->counters.count, step->counters.repeats);
  history->facts |= fact_if(row->kind != NO_FINDING, HAS_FINDING);
  if (row->kind != NO_FINDING && reads)
    report(judge, history, row->kind, step, reads);
}

static void take_step(const struct judge *judge, struct history *history, const struct entry *step) {
  uint32_t flags = step->step->flags;
  const struct site *site = find_site(judge, history, step->step->site);
  history->facts |= fact_if(flags & STEP_CLEARED, CLEARED) |
                    fact_if(flags & STEP_STICKY_READ && site->drained, CLEARED_IF_STICKY);
  bool is_at_once = !has_flag(history, FAILURE_CHEVRON) &&
                    site_goes_straight_to(history->origin, site, step->step->calls_later);
  if (flags & STEP_REPLACED) {
    history->replaced_by = site;
    history->facts |=
        fact_if(is_at_once, REPLACED_AT_ONCE) | fact_if(site->identity == history->origin->identity, RETRIED);
  } else if (site->result_used) {
    judge_read(judge, history, step, site);
  } else {
    history->facts |= fact_if(flags & STEP_CLEARED && is_at_once, DRAINED_AT_ONCE);
  }
}

// In `(void)a(); (void)b(); (void)hipGetLastError();` the drain finds only b's failure, but is meant for a's
// too.
static void share_drains(struct history *histories, guint count) {
  g_autoptr(GHashTable) drained = g_hash_table_new(NULL, NULL);
  for (bool grew = true; grew;) {
    grew = false;
    for (guint i = count; i-- > 0;) {
      struct history *history = &histories[i];
      if (history->facts & REPLACED_AT_ONCE && g_hash_table_contains(drained, history->replaced_by->identity))
        history->facts |= DRAINED_AT_ONCE;
      if (history->facts & DRAINED_AT_ONCE)
        grew |= g_hash_table_add(drained, (void *)history->origin->identity);
    }
  }
}

// hiperr does not follow an exception to its handler. If one is thrown for the thread's last failure and the
// process fails, it takes that for the cause. A test framework would have caught it.
static bool ended_by_exception(const struct judge *judge, const struct history *history) {
  bool has_failed = !judge->file->has_exited || judge->file->exit_status;
  return has_failed && history->origin->may_raise && !history->origin->test && !history->replaced_by;
}

// Judges the occurrences whose history ends at this node.
static void end_history(const struct judge *judge, const struct history *history, const struct entry *node) {
  uint64_t others = add_counts(history->went_on, node->counters.untracked);
  if (node->counters.count <= others)
    return;
  const struct policy *row =
      decide(for_the_end, history->facts | fact_if(ended_by_exception(judge, history), STOPS_PROGRAM));
  if (row->kind != NO_FINDING)
    report(judge, history, row->kind, row->kind == KIND_LOST ? history->first_sticky_read : NULL,
           node->counters.count - others);
}

void judge_histories(const struct judge *judge) {
  const struct entry *entries = (const void *)judge->file->entries->data;
  guint count = judge->file->entries->len;
  g_autofree struct history *histories = g_new0(struct history, count);

  // A parent always comes before its steps.
  for (guint i = 0; i < count; i++) {
    const struct entry *entry = &entries[i];
    if (entry->type == RECORD_FAILURE) {
      histories[i] = begin_history(judge, entry);
    } else if (entry->type == RECORD_STEP) {
      struct history *parent = &histories[record_file_parent(judge->file, entry->step) - entries];
      parent->went_on = add_counts(parent->went_on, entry->counters.count);
      histories[i] = *parent;
      histories[i].went_on = 0;
      if (histories[i].failure)
        take_step(judge, &histories[i], entry);
    }
  }
  share_drains(histories, count);
  for (guint i = 0; i < count; i++)
    if (histories[i].failure)
      end_history(judge, &histories[i], &entries[i]);
}
