#include "cli/output/report/merge.h"

#include "cli/analysis/findings/baseline.h"
#include "cli/analysis/findings/suppressions.h"
#include "cli/analysis/judge/changes.h"
#include "cli/analysis/judge/history.h"
#include "cli/analysis/records/folder.h"
#include "cli/intern.h"
#include "cli/numbers.h"
#include "cli/text.h"
#include "common/runtime_rule.h"

struct merge {
  struct report *report;
  struct process process;
  const char *runtime;
  bool is_on_cuda, has_no_gpu;
  GHashTable *missing_binaries; // a text set
};

static void add_note(const struct merge *merge, const char *text) {
  const char *program = merge->process.program ? file_name(merge->process.program) : "a process";
  text_set_add(merge->report->notes, intern_take(g_strdup_printf("in %s: %s", program, text)));
}

static void merge_note(struct merge *merge, const struct entry *note) {
  const char *cause = note->text[NOTE_CAUSE], *sentence = note->text[NOTE_SENTENCE];
  merge->has_no_gpu |= g_str_equal(cause, CAUSE_NO_GPU);
  merge->report->coverage.kernels_were_skipped |= g_str_equal(cause, CAUSE_KERNELS_SKIPPED);
  if (record_cause_is_gap(cause))
    gaps_add(merge->report->gaps, cause, merge->process.program, NULL, "%s", sentence);
  else
    add_note(merge, sentence);
}

static void read_circumstances(struct merge *merge, const struct record_file *file) {
  for (guint i = 0; i < file->entries->len; i++) {
    const struct entry *entry = &g_array_index(file->entries, struct entry, i);
    if (entry->type == RECORD_PROCESS) {
      merge->process.host = entry->text[PROCESS_HOST];
      merge->process.program = entry->text[PROCESS_PROGRAM];
      merge->process.rank = entry->process->rank;
      merge->is_on_cuda = entry->process->release == RELEASE_CUDA;
      merge->runtime = intern(entry->text[PROCESS_RUNTIME]);
    } else if (entry->type == RECORD_NOTE) {
      merge_note(merge, entry);
    } else if (entry->type == RECORD_FAILURE) {
      merge->has_no_gpu |= (entry->failure->flags & FAILURE_PERMANENT) != 0;
    }
  }
}

static void merge_ending(const struct merge *merge, const struct record_file *file) {
  if (file->is_running) {
    gaps_add(merge->report->gaps, "still-running", merge->process.program,
             "make the command wait for it, or report again when it has ended",
             "the process was still running, so its later calls are missing");
    return;
  }
  for (guint i = 0; !file->has_exited && i < file->running_calls->len; i++) {
    const char *call = file->running_calls->pdata[i];
    g_autofree char *note = g_strdup_printf("%s was running when the process ended", call);
    add_note(merge, note);
    text_set_add(merge->report->coverage.running_calls, call);
  }
}

static void merge_coverage(const struct merge *merge, const struct record_coverage *counts) {
  struct coverage *coverage = &merge->report->coverage;
  coverage->processes++;
  coverage->has_amd_runtime |= !merge->is_on_cuda;
  coverage->processes_without_gpu += merge->has_no_gpu;
  coverage->has_uncounted_calls |= !counts->is_known;
  coverage->calls = add_counts(coverage->calls, counts->calls);
  coverage->reads = add_counts(coverage->reads, counts->reads);
  coverage->failures = add_counts(coverage->failures, counts->failures);
}

// Suppressions apply before merging: one that names a caller must not hide the same line's other callers.
static void merge_incident(void *context, const struct incident *found) {
  const struct merge *merge = context;
  struct report *report = merge->report;
  struct incident incident = *found;
  incident.runtime = merge->runtime;
  if (report->suppressions && suppressions_match(report->suppressions, &incident)) {
    finding_table_add(report->suppressed, &incident, &merge->process);
    return;
  }
  struct finding *finding = finding_table_add(report->findings, &incident, &merge->process);
  if (report->baseline)
    baseline_observe(report->baseline, finding, &incident);
}

static void merge_site(void *context, const struct site *site) {
  const struct merge *merge = context;
  text_set_add(merge->report->coverage.tests, site->test);
  text_set_add(merge->missing_binaries, site->missing);
}

static void judge_process(struct merge *merge, const struct record_file *file) {
  struct report *report = merge->report;
  g_autoptr(GHashTable) missing_binaries = merge->missing_binaries = text_set_new();
  struct history_observer observer = {
      .sites = report->sites, .found = merge_incident, .context = merge, .relied_on = merge_site};
  history_judge(file, &observer);
  changes_judge(file, &observer);

  g_autoptr(GPtrArray) reasons = text_set_sorted(missing_binaries);
  for (guint i = 0; i < reasons->len; i++)
    gaps_add(report->gaps, "missing-binary", merge->process.program,
             "keep the binaries until the report is made, or name their folder with --sysroot",
             "%s, so it is unknown whether its failures were checked", (const char *)reasons->pdata[i]);
}

static void merge_process(const struct record_file *file, void *context) {
  struct report *report = context;
  struct merge merge = {
      .report = report,
      .process = {.number = report->coverage.processes + 1, .run = report->run, .rank = -1}};
  read_circumstances(&merge, file);
  merge_ending(&merge, file);
  bool holds_only_notes = file->coverage.is_known && !file->coverage.calls && !file->coverage.failures &&
                          !file->running_calls->len;
  if (holds_only_notes)
    return;
  merge_coverage(&merge, &file->coverage);
  // Without a GPU every call fails, and no program can clear that.
  if (!merge.has_no_gpu)
    judge_process(&merge, file);
}

static void merge_gap(const char *cause, const char *message, void *report) {
  gaps_add(((struct report *)report)->gaps, cause, NULL, NULL, "%s", message);
}

bool merge_folder(struct report *report, const char *folder, GError **error) {
  struct folder_reader reader = {
      .visit = merge_process, .context = report, .visited = report->visited, .gap = merge_gap};
  return folder_read(&reader, folder, error);
}
