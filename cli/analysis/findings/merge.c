// Merges what the records of one process hold into a report.
#include "cli/analysis/findings/consequences.h"
#include "cli/analysis/findings/report.h"
#include "cli/analysis/findings/suppressions.h"
#include "cli/analysis/judge/allocations.h"
#include "cli/analysis/judge/judge.h"
#include "cli/analysis/judge/wording.h"
#include "cli/numbers.h"
#include "cli/text.h"
#include "common/model.h"
#include "common/runtime_rule.h"

enum { MAX_UNFINISHED_LAUNCHES = 5 };

struct merge {
  struct report *report;
  struct process process;
  bool is_on_cuda, has_no_gpu;
  bool has_crash; // a `crash` then says how it ended, and notes would only repeat that
  GArray *incidents;
  GHashTable *missing_binaries, *unread_code; // text sets: why a result could not be judged
};

static void add_note(const struct merge *merge, const char *text) {
  const char *program = merge->process.program ? file_name(merge->process.program) : "a process";
  text_set_add(merge->report->note_set, intern_printf("in %s: %s", program, text));
}

static void merge_note(struct merge *merge, const struct entry *note) {
  static const char *const harmless[] = {CAUSE_NO_GPU, CAUSE_KERNELS_SKIPPED, CAUSE_SETTING,
                                         CAUSE_PYTHON, CAUSE_NO_RUNTIME,      NULL};
  const char *cause = note->text[NOTE_CAUSE], *sentence = note->text[NOTE_SENTENCE];
  merge->has_no_gpu |= g_str_equal(cause, CAUSE_NO_GPU);
  merge->report->coverage.kernels_were_skipped |= g_str_equal(cause, CAUSE_KERNELS_SKIPPED);
  if (!g_strv_contains(harmless, cause))
    add_noted_gap(merge->report->gap_set, cause, merge->process.program, sentence);
  else
    add_note(merge, sentence);
}

static void read_process(struct merge *merge, const struct entry *entry) {
  if (entry->type != RECORD_PROCESS)
    return;
  merge->process.host = entry->text[PROCESS_HOST];
  merge->process.program = entry->text[PROCESS_PROGRAM];
  merge->process.rank = entry->process->rank;
  merge->is_on_cuda = entry->process->release == RELEASE_CUDA;
}

static void read_circumstances(struct merge *merge, const struct record_file *file) {
  for (guint i = 0; i < file->entries->len; i++) {
    const struct entry *entry = &g_array_index(file->entries, struct entry, i);
    read_process(merge, entry);
    if (entry->type == RECORD_NOTE) {
      merge_note(merge, entry);
    } else if (entry->type == RECORD_FAILURE) {
      merge->has_no_gpu |= (entry->failure->flags & FAILURE_PERMANENT) != 0;
    }
  }
}

static bool is_inside_call(const struct record_file *file, uint32_t site) {
  for (guint i = 0; i < file->running->len; i++)
    if (g_array_index(file->running, struct running_call, i).site == site)
      return true;
  return false;
}

static void note_what_was_running(const struct merge *merge, const struct record_file *file) {
  for (guint i = 0; i < file->running->len; i++) {
    const struct running_call *call = &g_array_index(file->running, struct running_call, i);
    const char *what =
        call->kernel ? intern_printf("%s(%s)", call->name, kernel_name(call->kernel)) : call->name;
    const struct site *site =
        judge_site(&(struct judge){.file = file, .sites = merge->report->sites}, call->site, ERROR_NONE);
    add_note(merge, intern_printf("%s%s%s was running when the process ended", what, site ? " at " : "",
                                  site ? users_place(site) : ""));
    text_set_add(merge->report->coverage.running_calls, call->name);
  }
  g_autoptr(GPtrArray) launches = record_file_fault(file) ? NULL : record_file_suspects(file);
  for (guint i = 0; launches && i < MIN(launches->len, MAX_UNFINISHED_LAUNCHES); i++) {
    const struct entry *launch = launches->pdata[i];
    if (is_inside_call(file, launch->launch->site))
      continue;
    const struct site *site = site_table_find(merge->report->sites, file, launch->launch->site, ERROR_NONE);
    const char *kernel = kernel_name(launch->text[LAUNCH_KERNEL_NAME]);
    add_note(merge, intern_printf("%s, launched at %s, may still have been running",
                                  kernel ? kernel : "a kernel", users_place(site)));
  }
}

static uint64_t add_known_counts(uint64_t a, uint64_t b) {
  return a == COUNT_UNKNOWN || b == COUNT_UNKNOWN ? COUNT_UNKNOWN : add_counts(a, b);
}

static void merge_coverage(const struct merge *merge, const struct record_coverage *counts) {
  struct coverage *coverage = &merge->report->coverage;
  coverage->processes++;
  coverage->has_amd_runtime |= !merge->is_on_cuda;
  coverage->processes_without_gpu += merge->has_no_gpu;
  coverage->calls = add_known_counts(coverage->calls, counts->calls);
  coverage->reads = add_known_counts(coverage->reads, counts->reads);
  coverage->launches = add_known_counts(coverage->launches, counts->launches);
  coverage->failures = add_counts(coverage->failures, counts->failures);
}

static void collect_incident(void *context, const struct incident *incident) {
  g_array_append_vals(((struct merge *)context)->incidents, incident, 1);
}

// A crash was counted when it was added. It stands among the incidents here to take what led to it.
static void collect_crashes(struct merge *merge, const struct judge *judge) {
  for (guint i = 0; g_hash_table_size(merge->report->crashes) && i < judge->file->entries->len; i++) {
    const struct entry *entry = &g_array_index(judge->file->entries, struct entry, i);
    if (entry->type != RECORD_FAILURE || !(entry->failure->flags & FAILURE_INJECTED))
      continue;
    const struct site *site = judge_site(judge, entry->failure->site, entry->failure->error);
    struct incident *crash = g_hash_table_lookup(merge->report->crashes, site->identity);
    if (crash) {
      merge->has_crash = true;
      crash->entry = entry->id;
      collect_incident(merge, crash);
    }
  }
}

// Suppressions apply before merging: one that names a caller must not hide the same line's other callers.
// Returns NULL for a note, and if it is suppressed.
static struct finding *merge_incident(const struct merge *merge, const struct incident *incident) {
  struct report *report = merge->report;
  g_clear_pointer(&report->findings, g_ptr_array_unref);
  if (incident->kind == KIND_NONE)
    finding_table_add(report->noted, incident, &merge->process);
  else if (report->suppressions && suppressions_match(report->suppressions, incident))
    finding_table_add(report->suppressed, incident, &merge->process);
  else
    return finding_table_add(report->merged, incident, &merge->process);
  return NULL;
}

static void merge_with_causes(const struct merge *merge) {
  const struct incident *all = (const void *)merge->incidents->data;
  guint count = merge->incidents->len;
  struct causal_link *links = link_consequences(merge->incidents);
  struct finding **findings = g_new0(struct finding *, count);
  for (guint i = 0; i < count; i++)
    if (!links[i].is_same && !(all[i].kind == KIND_NONE && merge->has_crash))
      findings[i] = merge_incident(merge, &all[i]);
  for (guint i = 0; i < count; i++) {
    struct finding *cause = links[i].cause ? findings[links[i].cause - all] : NULL;
    if (findings[i] && cause && cause != findings[i])
      g_hash_table_add(findings[i]->causes, cause);
    else if (findings[i])
      findings[i]->stands_alone = true;
  }
  g_free(findings);
  g_free(links);
}

static void merge_site(void *context, const struct site *site) {
  text_set_add(((const struct merge *)context)->report->coverage.tests, site->test);
}

static void merge_missing_evidence(void *context, const struct site *site) {
  const struct merge *merge = context;
  if (site->missing)
    text_set_add(merge->missing_binaries, site->result.reason);
  else
    text_set_add(merge->unread_code,
                 intern_take(g_strjoin("; ", site->result.reason, site->result.advice, NULL)));
}

static void add_gaps_of_evidence(const struct merge *merge, enum gap_cause cause, GHashTable *set) {
  g_autoptr(GPtrArray) reasons = text_set_sorted(set);
  for (guint i = 0; i < reasons->len; i++)
    add_gap(merge->report->gap_set, cause, merge->process.program, "a failure is not judged: its result %s",
            (const char *)reasons->pdata[i]);
}

static void merge_incidents(struct merge *merge, const struct record_file *file) {
  g_autoptr(GHashTable) missing_binaries = merge->missing_binaries = text_set_new();
  g_autoptr(GHashTable) unread_code = merge->unread_code = text_set_new();
  merge->incidents = g_array_new(false, false, sizeof(struct incident));
  const struct judge judge = {.file = file,
                              .sites = merge->report->sites,
                              .explains = merge->report->options.explain,
                              .context = merge,
                              .found = collect_incident,
                              .noted = collect_incident,
                              .relied_on = merge_site,
                              .lacks_evidence = merge_missing_evidence};
  collect_crashes(merge, &judge);
  judge_process(&judge);
  merge_with_causes(merge);
  g_array_unref(merge->incidents);
  add_gaps_of_evidence(merge, GAP_MISSING_BINARY, missing_binaries);
  add_gaps_of_evidence(merge, GAP_UNREAD_CODE, unread_code);
}

void report_add_crash(struct report *report, const struct record_file *file, const struct site *allocation,
                      uint64_t bytes, const char *ending, const char *keys) {
  struct merge merge = {
      .report = report,
      .process = {.number = report->coverage.processes + 1, .run = report->run, .rank = -1}};
  if (file)
    read_process(&merge, &g_array_index(file->entries, struct entry, 0));
  struct incident *crash = g_new(struct incident, 1);
  *crash = crash_incident(allocation, bytes, ending, keys);
  struct finding *finding = merge_incident(&merge, crash);
  if (finding)
    finding->stands_alone = true;
  crash->count = 0;
  g_hash_table_insert(report->crashes, (void *)allocation->identity, crash);
}

void report_add_file(struct report *report, const struct record_file *file) {
  struct merge merge = {
      .report = report,
      .process = {.number = report->coverage.processes + 1, .run = report->run, .rank = -1}};
  read_circumstances(&merge, file);
  bool holds_only_notes = !file->coverage.calls && !file->coverage.failures && !file->running->len;
  if (!holds_only_notes)
    merge_coverage(&merge, &file->coverage);
  // Without a GPU every call fails, and no program can clear that.
  if (!holds_only_notes && !merge.has_no_gpu)
    merge_incidents(&merge, file);
  if (file->is_running)
    add_gap(report->gap_set, GAP_STILL_RUNNING, merge.process.program,
            "the process was still running, so its later calls are missing");
  else if (!file->has_exited && file->running->len && !merge.has_crash)
    note_what_was_running(&merge, file);
}
