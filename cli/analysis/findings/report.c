#include "cli/analysis/findings/report.h"

#include "cli/analysis/binary/source_files.h"
#include "cli/analysis/findings/baseline.h"
#include "cli/analysis/findings/fingerprint.h"
#include "cli/analysis/findings/suppressions.h"
#include "cli/input.h"
#include "cli/text.h"
#include "common/settings.h"

static bool check_folder(const char *option, const char *path, GError **error) {
  return !path || g_file_test(path, G_FILE_TEST_IS_DIR) ||
         refuse(error, "%s: %s is not a folder", option, path);
}

struct report *report_new(const struct report_options *options, GError **error) {
  if (!check_folder("--sysroot", options->sysroot, error) ||
      !check_folder("--source-root", options->source_root, error))
    return NULL;
  struct suppressions *suppressions =
      options->suppressions ? suppressions_read(options->suppressions, error) : NULL;
  if (options->suppressions && !suppressions)
    return NULL;
  struct baseline *baseline = options->baseline ? baseline_read(options->baseline, error) : NULL;
  if (options->baseline && !baseline) {
    g_clear_pointer(&suppressions, suppressions_free);
    return NULL;
  }

  struct report *report = g_new(struct report, 1);
  *report = (struct report){
      .options = *options,
      .suppressions = suppressions,
      .baseline = baseline,
      .coverage = {.tests = text_set_new(), .running_calls = text_set_new()},
      .merged = finding_table_new(),
      .suppressed = finding_table_new(),
      .noted = finding_table_new(),
      .crashes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
      .consequences = g_ptr_array_new(),
      .left_out = g_hash_table_new(NULL, NULL),
      .note_set = text_set_new(),
      .gap_set = gaps_new(),
      .site_results = g_array_new(false, false, sizeof(struct site_result)),
  };
  source_files_look_in(options->sysroot, options->source_root);
  report->sites = site_table_new(options->sysroot, report->note_set);
  site_table_skip_frames(report->sites, options->skip_frames);
  return report;
}

static gboolean is_new(void *finding, G_GNUC_UNUSED void *same, G_GNUC_UNUSED void *context) {
  return !((const struct finding *)finding)->in_baseline;
}

// A new consequence of a cause that the baseline accepts may be a mistake of its own.
static bool is_listed_under_another(const struct finding *finding) {
  return !finding->stands_alone && (finding->in_baseline || g_hash_table_find(finding->causes, is_new, NULL));
}

const GPtrArray *report_findings(struct report *report) {
  if (report->findings)
    return report->findings;
  g_autoptr(GPtrArray) all = finding_table_sorted(report->merged);
  fingerprints_assign(all);
  if (report->baseline)
    baseline_mark(report->baseline, all);
  report->findings = g_ptr_array_new();
  g_ptr_array_set_size(report->consequences, 0);
  for (guint i = 0; i < all->len; i++)
    g_ptr_array_add(is_listed_under_another(all->pdata[i]) ? report->consequences : report->findings,
                    all->pdata[i]);
  return report->findings;
}

void report_leave_out(struct report *report, const struct finding *finding) {
  g_hash_table_add(report->left_out, (void *)finding);
}

size_t report_process_count(const struct report *report) {
  return report->coverage.processes;
}

void report_begin_rerun(struct report *report) {
  report->run++;
}

struct site_table *report_sites(struct report *report) {
  return report->sites;
}

struct gaps *report_gaps(struct report *report) {
  return report->gap_set;
}

void report_require_gpu(const struct report *report, struct gaps *gaps) {
  const struct coverage *coverage = &report->coverage;
  if (coverage->processes && coverage->processes_without_gpu == coverage->processes &&
      !has_gap(gaps, GAP_NO_GPU))
    add_gap(gaps, coverage->has_amd_runtime ? GAP_NO_GPU : GAP_NO_NVIDIA_GPU, NULL,
            "no process found a GPU, so no call could be judged");
}

void report_cut_short(struct report *report, const char *cause) {
  report->coverage.cut_short_by = intern(cause);
}

void report_add_site_result(struct report *report, const struct site_result *result) {
  g_array_append_vals(report->site_results, result, 1);
}

void report_set_comparison(struct report *report, const struct compare_result *comparison) {
  report->comparison = *comparison;
}

static void note_weak_matches(struct report *report) {
  const GPtrArray *findings = report_findings(report);
  size_t count = 0;
  for (guint i = 0; i < findings->len; i++) {
    const struct finding *finding = findings->pdata[i];
    count += finding->in_baseline && !finding->fingerprint.source && finding->first.subject->handler->line;
  }
  if (count)
    text_set_add(
        report->note_set,
        intern_printf("the baseline accepts %zu finding%s by name alone, so a new one could pass for a fixed "
                      "one; name the folder of the source with --sysroot or --source-root",
                      count, plural(count)));
}

// Explore's own list says on which of its failures the program stops.
static GPtrArray *list_non_findings(const struct report *report) {
  GPtrArray *noted = finding_table_sorted(report->noted);
  for (guint i = noted->len; report->site_results->len && !report->options.explain && i-- > 0;)
    if (((const struct finding *)noted->pdata[i])->first.flags & FAILURE_INJECTED)
      g_ptr_array_remove_index(noted, i);
  return noted;
}

void report_conclude(struct report *report) {
  if (!report->coverage.processes && !gaps_count(report->gap_set))
    add_gap(
        report->gap_set, GAP_NO_CALLS, NULL,
        "the command may not use HIP, link its runtime statically, load it with RTLD_DEEPBIND, be setuid, "
        "or start the program without LD_PRELOAD (sudo, env -i, a container, another host)");
  note_weak_matches(report);
  report->non_findings = list_non_findings(report);
  report->gaps = gaps_sorted(report->gap_set);
  report->notes = text_set_sorted(report->note_set);
  report->unused_suppressions = g_ptr_array_new();
  if (report->suppressions)
    suppressions_list_unused(report->suppressions, report->unused_suppressions);
}

bool report_can_vouch(const struct report *report) {
  return report->coverage.processes && (report->options.allow_gaps || !gaps_count(report->gap_set));
}

bool report_is_whole(const struct report *report) {
  const struct coverage *coverage = &report->coverage;
  return report_can_vouch(report) && coverage->processes_without_gpu < coverage->processes &&
         !coverage->cut_short_by;
}

int report_exit_status(struct report *report, int status) {
  if (!report->options.error_exitcode)
    return status;
  const GPtrArray *findings = report_findings(report);
  for (guint i = 0; i < findings->len; i++)
    if (finding_fails(findings->pdata[i], &report->options))
      return report->options.error_exitcode;
  return report_can_vouch(report) ? status : EXIT_HIPERR_FAILED;
}
