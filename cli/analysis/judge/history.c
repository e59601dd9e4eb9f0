// Judges what became of each failure. A failure and its steps form a tree, and each path from its root is the
// history of some occurrences. The steps establish facts, and policy.c turns the facts into verdicts.
#include "cli/analysis/frameworks/tests.h"
#include "cli/analysis/judge/changes.h"
#include "cli/analysis/judge/history_wording.h"
#include "cli/analysis/judge/judge.h"
#include "cli/analysis/judge/policy.h"
#include "cli/analysis/judge/wording.h"
#include "cli/numbers.h"
#include "cli/text.h"
#include "common/model.h"

// What is known at one node of a failure's tree, from the path that leads there.
struct history {
  const struct entry *failure; // NULL if this is no node, or one that can give no finding
  unsigned facts;
  const struct site *origin;
  const struct site *replaced_by;
  const struct site *earlier_reads[4];   // the last ones, to find pairs
  const struct site *unknown, *missing;  // what makes it MAYBE_SEEN, and what gives NO_EVIDENCE
  const struct entry *last_check;        // the last used read that gets it under the legacy rule
  const struct entry *first_sticky_read; // the first used one that gets it under the sticky rule alone
  const char *explanation;
  uint64_t went_on; // occurrences that have a further step
};

static unsigned fact_if(bool holds, enum fact fact) {
  return holds ? fact : 0;
}

static bool has_flag(const struct history *history, unsigned flag) {
  return history->failure->failure->flags & flag;
}

static const struct site *find_site(const struct judge *judge, const struct history *history, uint32_t id) {
  const struct site *site = site_table_find(judge->sites, judge->file, id, history->failure->failure->error);
  if (judge->relied_on)
    judge->relied_on(judge->context, site);
  return site;
}

static const char *runtime_of(const struct record_file *file) {
  const struct entry *first = &g_array_index(file->entries, struct entry, 0);
  return first->type == RECORD_PROCESS ? first->text[PROCESS_RUNTIME] : NULL;
}

static const char *missing_code_of(const struct record_file *file, const struct record_failure *failure) {
  enum { INVALID_DEVICE_FUNCTION = 98, NO_BINARY_FOR_GPU = 209 };
  if (!(failure->flags & FAILURE_LAUNCH) ||
      (failure->error != INVALID_DEVICE_FUNCTION && failure->error != NO_BINARY_FOR_GPU))
    return NULL;
  for (guint i = 0; i < file->entries->len; i++) {
    const struct entry *entry = &g_array_index(file->entries, struct entry, i);
    if (entry->type == RECORD_NOTE && g_str_equal(entry->text[NOTE_CAUSE], CAUSE_NO_CODE))
      return intern(entry->text[NOTE_SENTENCE]);
  }
  return failure->error == NO_BINARY_FOR_GPU ? "the kernel has no code for this GPU" : NULL;
}

static void explain(const struct judge *judge, struct history *history, const char *line) {
  if (judge->explains)
    history->explanation = intern_printf("%s%s\n", or_empty(history->explanation), line);
}

// `read` and `unknown` may be NULL.
static struct incident new_incident(const struct judge *judge, const struct history *history, enum kind kind,
                                    const struct entry *read, const struct site *unknown, uint64_t count) {
  const struct entry *failure = history->failure;
  uint32_t previous = has_flag(history, FAILURE_UNSEEN) ? failure->failure->previous_site
                                                        : changes_invalidating_site(judge->file, failure);
  struct incident incident = incident_new(kind, history->origin, count);
  incident.entry = failure->id;
  incident.error = intern(failure->text[FAILURE_ERROR_NAME]);
  incident.kernel = kernel_name(failure->text[FAILURE_KERNEL]);
  incident.flags = failure->failure->flags;
  incident.bytes = failure->failure->bytes;
  incident.previous = judge_site(judge, previous, failure->failure->error);
  incident.counterpart = incident.reader = read ? find_site(judge, history, read->step->site) : NULL;
  incident.explanation = history->explanation;
  describe_history(&incident, &(struct history_details){
                                  .runtime = runtime_of(judge->file),
                                  .replaced_by = kind == KIND_LEAK ? history->replaced_by : NULL,
                                  .unknown = unknown,
                                  .missing_code = missing_code_of(judge->file, failure->failure),
                                  .capture = judge_site(judge, failure->failure->capture_site, ERROR_NONE),
                                  .refusal = record_file_refusal(judge->file, failure),
                                  .calls_later = read ? read->step->calls_later : 0});
  return incident;
}

static void report_gap(const struct judge *judge, const struct site *site) {
  if (judge->lacks_evidence)
    judge->lacks_evidence(judge->context, site);
}

// The program gets the failure at this site under the legacy rule.
static void take_result(struct history *history, const struct site *site) {
  enum use use = site->result.use;
  history->facts |= fact_if(site->result.is_tested, SEEN) | fact_if(site->stops_program, STOPS_PROGRAM) |
                    fact_if(use == USE_UNKNOWN || use == USE_NO_EVIDENCE, MAYBE_SEEN) |
                    fact_if(use == USE_NO_EVIDENCE, NO_EVIDENCE);
  if (use == USE_UNKNOWN)
    history->unknown = site;
  else if (use == USE_NO_EVIDENCE)
    history->missing = site;
}

static struct history begin_history(const struct judge *judge, const struct entry *failure) {
  struct history history = {.failure = failure};
  if (has_flag(&history, FAILURE_PERMANENT | FAILURE_FAULT) || changes_remove_failure(judge->file, failure))
    return (struct history){0};
  const struct site *origin = history.origin = find_site(judge, &history, failure->failure->site);
  bool is_unstored = has_flag(&history, FAILURE_UNSTORED);
  history.facts = fact_if(has_flag(&history, FAILURE_NOT_READY), IS_NOT_READY) |
                  fact_if(is_unstored, IS_UNSTORED) |
                  fact_if(judge->file->state != RECORDS_WHOLE, IS_DAMAGED);
  if (has_flag(&history, FAILURE_UNSEEN)) {
    history.facts |= SEEN; // the site is another call's, and the run has a gap anyway
  } else if (has_flag(&history, FAILURE_CHEVRON)) {
    explain(judge, &history, "a launch with <<<>>> has no result");
  } else {
    take_result(&history, origin);
    history.facts |= fact_if(origin->outputs_examined || (origin->drained && is_unstored), SEEN);
    explain(judge, &history, describe_use(origin));
    if (origin->outputs_examined)
      explain(judge, &history, "the program tests what the call was to write");
  }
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

static bool is_second_of_a_pair(const struct history *history, const struct site *reader) {
  for (size_t i = 0; i < G_N_ELEMENTS(history->earlier_reads) && history->earlier_reads[i]; i++)
    if (site_is_paired_with(history->earlier_reads[i], reader))
      return true;
  return false;
}

static void judge_check(const struct judge *judge, struct history *history, const struct entry *step,
                        const struct site *reader) {
  uint32_t flags = step->step->flags;
  unsigned facts = history->facts | fact_if(flags & STEP_LEGACY_READ, LEGACY_GETS_IT) |
                   fact_if(flags & STEP_STICKY_READ, STICKY_GETS_IT) |
                   fact_if(flags & STEP_KEPT_LEGACY, KEPT_LEGACY) |
                   fact_if(is_second_of_a_pair(history, reader), ONLY_COMPARED) |
                   fact_if(is_in_other_test(history, reader), IN_OTHER_TEST);
  if (flags & STEP_LEGACY_READ)
    history->last_check = step;
  // Had the program seen the failure, this read would make it stale. That makes it the reader of a lost one.
  if (!history->first_sticky_read && reader->result.use == USE_USED &&
      policy_for_read(facts | SEEN)->verdict == KIND_STALE)
    history->first_sticky_read = step;

  const struct policy *row = policy_for_read(facts);
  explain(judge, history, intern_printf("that read %s", row->reason));
  uint64_t reads = add_counts(step->counters.count, step->counters.repeats);
  // A warning must not take the place of the `lost` error that an unseen failure may yet get.
  history->facts |=
      fact_if(row->verdict == KIND_STALE || (row->verdict != VERDICT_FINE && facts & SEEN), HAS_FINDING);
  if (row->verdict == VERDICT_FINE || !reads)
    return;
  if (reader->result.use == USE_NO_EVIDENCE) {
    report_gap(judge, reader);
    return;
  }
  const struct site *unknown = reader->result.use == USE_UNKNOWN ? reader : NULL;
  struct incident incident = new_incident(judge, history, row->verdict, step, unknown, reads);
  judge->found(judge->context, &incident);
}

static void take_read(const struct judge *judge, struct history *history, const struct entry *step,
                      const struct site *reader) {
  explain(judge, history, describe_use(reader));
  if (step->step->flags & STEP_LEGACY_READ)
    take_result(history, reader);
  if (reader->result.use != USE_DROPPED)
    judge_check(judge, history, step, reader);
  for (size_t i = G_N_ELEMENTS(history->earlier_reads) - 1; i > 0; i--)
    history->earlier_reads[i] = history->earlier_reads[i - 1];
  history->earlier_reads[0] = reader;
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
    explain(judge, history,
            intern_printf("a failure of %s at %s replaces it", site->call, calling_frame(site)->place));
  } else {
    history->facts |=
        fact_if(flags & STEP_CLEARED && is_at_once && site->result.use == USE_DROPPED, DRAINED_AT_ONCE);
    take_read(judge, history, step, site);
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

// hiperr does not follow an exception to its handler. If one is thrown for a failure that nothing replaces,
// and the process fails, it takes that for the cause. A test framework would have caught it.
static bool ended_by_exception(const struct judge *judge, const struct history *history, bool is_last) {
  bool has_failed = !judge->file->has_exited || judge->file->exit_status;
  const struct site *handler =
      history->last_check ? find_site(judge, history, history->last_check->step->site) : history->origin;
  return has_failed && handler->may_raise && !handler->test && !history->replaced_by &&
         (is_last || !(history->facts & CLEARED));
}

static void add_note(const struct judge *judge, const struct history *history, const struct policy *row,
                     uint64_t count) {
  struct incident note = new_incident(judge, history, KIND_NONE, history->last_check, NULL, count);
  if (row->verdict == VERDICT_STOPPED) {
    note.condition = "stopped";
    note.meaning = intern_printf("the program stopped on %s", note.error);
  } else {
    note.condition = row->verdict == VERDICT_KILLED ? "killed" : row->reason;
    note.meaning = intern_printf("%s is %s, as %s", note.error,
                                 row->verdict == VERDICT_KILLED ? "not judged" : "no finding", row->reason);
  }
  judge->noted(judge->context, &note);
}

static void end_occurrences(const struct judge *judge, struct history *history, unsigned facts,
                            uint64_t count) {
  const struct policy *row = policy_for_end(facts);
  if (row->verdict < KIND_COUNT) {
    bool is_lost = row->verdict == KIND_LOST;
    explain(judge, history, row->reason);
    struct incident incident =
        new_incident(judge, history, row->verdict, is_lost ? history->first_sticky_read : NULL,
                     is_lost ? history->unknown : NULL, count);
    judge->found(judge->context, &incident);
  } else if (row->verdict == VERDICT_GAP) {
    report_gap(judge, history->missing);
  } else if (judge->noted &&
             (row->verdict != VERDICT_FINE || (judge->explains && row->facts != HAS_FINDING))) {
    add_note(judge, history, row, count);
  }
}

// Judges the occurrences whose history ends at this node.
static void end_history(const struct judge *judge, struct history *history, const struct entry *node,
                        bool is_last) {
  uint64_t others = add_counts(history->went_on, node->counters.untracked);
  if (node->counters.count <= others)
    return;
  uint64_t count = node->counters.count - others,
           killed = history->replaced_by ? 0 : MIN(node->interrupted, count);
  unsigned facts = history->facts | fact_if(ended_by_exception(judge, history, is_last), STOPS_PROGRAM);
  if (killed)
    end_occurrences(judge, history, facts | WAS_KILLED, killed);
  if (count > killed)
    end_occurrences(judge, history, facts, count - killed);
}

void judge_histories(const struct judge *judge) {
  const struct entry *entries = (const void *)judge->file->entries->data;
  guint count = judge->file->entries->len;
  struct history *histories = g_new0(struct history, count);
  const struct entry *last_failure = NULL;

  // A parent always comes before its steps.
  for (guint i = 0; i < count; i++) {
    const struct entry *entry = &entries[i];
    if (entry->type == RECORD_FAILURE) {
      histories[i] = begin_history(judge, entry);
      last_failure = entry;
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
      end_history(judge, &histories[i], &entries[i], histories[i].failure == last_failure);
  g_free(histories);
}
