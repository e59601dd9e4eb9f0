#include "cli/run/commands/reporting.h"

#include <stdlib.h>

#include "cli/analysis/records/folder.h"
#include "cli/message.h"
#include "cli/run/commands/commands.h"
#include "cli/run/environment/program.h"
#include "cli/run/runs/runs.h"
#include "common/runtime_rule.h"

struct report *begin_report(const struct request *request) {
  g_autoptr(GError) error = NULL;
  struct report *report = report_new(&request->report, &error);
  if (!report)
    fail("%s", error->message);
  return report;
}

void merge_records(struct report *report, const char *folder) {
  g_autoptr(GError) error = NULL;
  if (!report_add_folder(report, folder, &error))
    fail("%s", error->message);
}

static void ignore_gap(const char *cause, const char *message, void *context) {
  (void)cause, (void)message, (void)context;
}

void visit_records(const char *folder, void (*visit)(const struct record_file *, void *), void *context) {
  g_autoptr(GHashTable) visited = visited_set_new();
  folder_read(
      &(struct folder_reader){.visit = visit, .context = context, .visited = visited, .gap = ignore_gap},
      folder, NULL);
}

const struct entry *process_that_called(const struct record_file *file) {
  const struct entry *first = &g_array_index(file->entries, struct entry, 0);
  return first->type == RECORD_PROCESS && (!file->coverage.is_known || file->coverage.calls) ? first : NULL;
}

bool ran_on_runtime(const struct entry *process, const char *runtime, struct gaps *gaps) {
  const char *used = process->text[PROCESS_RUNTIME];
  g_autofree char *real = runtime ? realpath(used, NULL) : NULL;
  if (g_strcmp0(real, runtime) == 0 || process->process->release == RELEASE_CUDA)
    return true;
  add_gap(gaps, GAP_WRONG_RUNTIME, process->text[PROCESS_PROGRAM], "it ran on %s where %s was asked for",
          used, runtime);
  return false;
}

struct runtime_check {
  const char *runtime;
  struct gaps *gaps;
};

static void check_runtime(const struct record_file *file, void *context) {
  const struct runtime_check *check = context;
  const struct entry *process = process_that_called(file);
  if (process)
    ran_on_runtime(process, check->runtime, check->gaps);
}

void check_runtimes(const char *folder, const char *runtime, struct gaps *gaps) {
  if (runtime)
    visit_records(folder, check_runtime, &(struct runtime_check){runtime, gaps});
}

int finish_report(struct report *report, int status) {
  report_print(report);
  status = report_exit_status(report, status);
  g_autoptr(GError) error = NULL;
  if (!report_write_files(report, &error)) {
    say("%s", error->message);
    status = EXIT_HIPERR_FAILED;
  }
  report_free(report);
  return status;
}

void explain_silence(const struct report *report, const char *program) {
  if (report_process_count(report) > 0)
    return;
  g_autoptr(scoped_binary) file = program_open(program);
  const char *obstacle = file ? preload_obstacle(file) : NULL;
  if (obstacle)
    say("%s %s", program, obstacle);
}

int report_command(const struct request *request) {
  struct report *report = begin_report(request);
  for (char **folder = request->operands; *folder; folder++) {
    merge_records(report, *folder);
    stored_runs_judge(*folder, report);
  }
  report_require_gpu(report, report_gaps(report));
  return finish_report(report, 0);
}
