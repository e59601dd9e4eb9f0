#include "cli/run/commands/reporting.h"

#include <stdlib.h>

#include "cli/analysis/records/folder.h"
#include "cli/message.h"
#include "cli/run/gaps/started_programs.h"
#include "common/runtime_rule.h"

struct report *begin_report(const struct request *request) {
  static struct report *volatile report; // it lives until the process ends, and is no leak
  g_autoptr(GError) error = NULL;
  if (!outputs_check(&request->report, &error) || !(report = report_new(&request->report, &error)))
    fail("%s", error->message);
  return report;
}

static struct record_file *load_if_records(const char *path, struct gaps *gaps) {
  return g_str_has_suffix(path, RECORD_SUFFIX) ? record_file_load(path, gaps) : NULL;
}

void merge_records(struct report *report, const GPtrArray *paths,
                   void (*inspect)(const struct record_file *, void *), void *context) {
  for (unsigned i = 0; i < paths->len; i++) {
    struct record_file *file = load_if_records(paths->pdata[i], report_gaps(report));
    if (!file)
      continue;
    if (inspect)
      inspect(file, context);
    report_add_file(report, file);
    record_file_free(file);
  }
}

GPtrArray *load_records(const GPtrArray *paths, struct gaps *gaps) {
  GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)record_file_free);
  for (unsigned i = 0; i < paths->len; i++) {
    struct record_file *file = load_if_records(paths->pdata[i], gaps);
    if (file)
      g_ptr_array_add(files, file);
  }
  return files;
}

const struct entry *process_that_called(const struct record_file *file) {
  const struct entry *first = &g_array_index(file->entries, struct entry, 0);
  return first->type == RECORD_PROCESS && file->coverage.calls ? first : NULL;
}

bool ran_on_runtime(const struct record_file *file, const char *runtime, struct gaps *gaps) {
  const struct entry *process = process_that_called(file);
  if (!process || !runtime)
    return true;
  const char *used = process->text[PROCESS_RUNTIME];
  g_autofree char *real = realpath(used, NULL);
  if (g_strcmp0(real, runtime) == 0 || process->process->release == RELEASE_CUDA)
    return true;
  add_gap(gaps, GAP_WRONG_RUNTIME, process->text[PROCESS_PROGRAM], "it ran on %s where %s was asked for",
          used, runtime);
  return false;
}

int finish_report(struct report *report, int status) {
  report_conclude(report);
  print_report(report);
  status = report_exit_status(report, status);
  g_autoptr(GError) error = NULL;
  if (!outputs_write(report, &error)) {
    say("%s", error->message);
    status = EXIT_HIPERR_FAILED;
  }
  return status;
}

void explain_silence(struct report *report, const char *command, char **variables) {
  if (report_process_count(report) == 0 && gaps_count(report_gaps(report)) == 0)
    explain_no_calls(command, variables, report_gaps(report));
}
