#include "cli/output/report/report.h"

#include "cli/analysis/findings/baseline.h"
#include "cli/analysis/findings/fingerprint.h"
#include "cli/analysis/findings/suppressions.h"
#include "cli/analysis/records/folder.h"
#include "cli/input.h"
#include "cli/intern.h"
#include "cli/output/report/merge.h"
#include "cli/output/writers/outputs.h"
#include "cli/output/writers/text.h"
#include "common/settings.h"

static bool check_folder(const char *option, const char *path, GError **error) {
  return !path || g_file_test(path, G_FILE_TEST_IS_DIR) ||
         refuse(error, "%s: %s is not a folder", option, path);
}

struct report *report_new(const struct report_options *options, GError **error) {
  if (!check_folder("--sysroot", options->sysroot, error) ||
      !check_folder("--source-root", options->source_root, error) || !outputs_check(options, error))
    return NULL;

  struct report *report = g_new0(struct report, 1);
  report->options = *options;
  report->notes = text_set_new();
  report->gaps = gaps_new();
  report->site_results = g_array_new(false, false, sizeof(struct site_result));
  report->sites = site_table_new(options->sysroot, report->notes);
  if (options->skip_frames)
    site_table_skip_frames(report->sites, options->skip_frames);
  report->sources = sources_new(&report->options);
  report->coverage = (struct coverage){.tests = text_set_new(), .running_calls = text_set_new()};
  report->visited = visited_set_new();
  report->left_out = g_hash_table_new(NULL, NULL);
  report->findings = finding_table_new();
  report->suppressed = finding_table_new();
  if (options->suppressions)
    report->suppressions = suppressions_read(options->suppressions, error);
  bool failed = options->suppressions && !report->suppressions;
  if (options->baseline && !failed) {
    report->baseline = baseline_read(options->baseline, error);
    failed = !report->baseline;
  }
  if (failed)
    g_clear_pointer(&report, report_free);
  return report;
}

void report_free(struct report *report) {
  if (!report)
    return;
  g_clear_pointer(&report->suppressions, suppressions_free);
  g_clear_pointer(&report->baseline, baseline_free);
  g_clear_pointer(&report->sorted, g_ptr_array_unref);
  g_hash_table_unref(report->findings);
  g_hash_table_unref(report->suppressed);
  g_hash_table_unref(report->visited);
  g_hash_table_unref(report->left_out);
  site_table_free(report->sites);
  g_hash_table_unref(report->notes);
  sources_free(report->sources);
  g_hash_table_unref(report->coverage.tests);
  g_hash_table_unref(report->coverage.running_calls);
  gaps_free(report->gaps);
  g_array_unref(report->site_results);
  g_free(report);
}

bool report_add_folder(struct report *report, const char *folder, GError **error) {
  g_clear_pointer(&report->sorted, g_ptr_array_unref);
  return merge_folder(report, folder, error);
}

const GPtrArray *report_findings(struct report *report) {
  if (report->sorted)
    return report->sorted;
  report->sorted = finding_table_sorted(report->findings);
  fingerprints_assign(report->sorted, report->sources);
  if (report->baseline)
    baseline_mark(report->baseline, report->sorted, report->sources);
  return report->sorted;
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
  return report->gaps;
}

void report_require_gpu(const struct report *report, struct gaps *gaps) {
  const struct coverage *coverage = &report->coverage;
  if (coverage->processes && coverage->processes_without_gpu == coverage->processes &&
      !gaps_include(gaps, CAUSE_NO_GPU))
    gaps_add(gaps, CAUSE_NO_GPU, NULL,
             coverage->has_amd_runtime ? "run on one, or give --soft-gpu" : "run on one",
             "no process found a GPU, so no call could be judged");
}

void report_cut_short(struct report *report, const char *cause) {
  report->coverage.cut_short_by = intern(cause);
}

void report_add_site_result(struct report *report, const struct site_result *result) {
  g_array_append_vals(report->site_results, result, 1);
}

static void explain_no_calls(struct report *report) {
  if (!report->coverage.processes && !gaps_count(report->gaps))
    gaps_add(
        report->gaps, "no-calls", NULL, "try: hiperr doctor PROGRAM",
        "the command may not use HIP, link its runtime statically, load it with RTLD_DEEPBIND, be setuid, or "
        "start the program without LD_PRELOAD (sudo, env -i, a container, another host)");
}

static struct contents gather_contents(struct report *report) {
  explain_no_calls(report);
  struct contents contents = {
      .options = &report->options,
      .findings = report_findings(report),
      .left_out = report->left_out,
      .suppressed = g_hash_table_size(report->suppressed),
      .gaps = gaps_sorted(report->gaps),
      .notes = text_set_sorted(report->notes),
      .unused_suppressions = g_ptr_array_new(),
      .site_results = report->site_results,
      .coverage = &report->coverage,
      .can_vouch = report_can_vouch(report),
      .sources = report->sources,
  };
  if (report->suppressions)
    suppressions_list_unused(report->suppressions, contents.unused_suppressions);
  return contents;
}

static void clear_contents(struct contents *contents) {
  g_ptr_array_unref(contents->gaps);
  g_ptr_array_unref(contents->notes);
  g_ptr_array_unref(contents->unused_suppressions);
}

void report_print(struct report *report) {
  struct contents contents = gather_contents(report);
  write_text(&contents, stderr);
  clear_contents(&contents);
}

bool report_write_files(struct report *report, GError **error) {
  struct contents contents = gather_contents(report);
  bool written = outputs_write(&contents, error);
  clear_contents(&contents);
  return written;
}

bool report_can_vouch(const struct report *report) {
  return report->coverage.processes && (report->options.allow_gaps || !gaps_count(report->gaps));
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
