// `hiperr run`, and `hiperr report`, which reports on earlier runs.
#include <sys/wait.h>

#include "cli/analysis/records/folder.h"
#include "cli/run/commands/commands.h"
#include "cli/run/commands/reporting.h"
#include "cli/run/environment/environment.h"
#include "cli/run/processes/process.h"
#include "cli/run/runs/foreground.h"
#include "cli/run/runs/shards.h"

enum { EXIT_TIMED_OUT = 124 };

struct runtime_check {
  const char *runtime;
  struct gaps *gaps;
};

static void check_runtime(const struct record_file *file, void *context) {
  const struct runtime_check *check = context;
  ran_on_runtime(file, check->runtime, check->gaps);
}

int run_command(const struct request *request) {
  struct report *report = begin_report(request);
  const char *runtime = runtime_named("--runtime", request->runtime);
  g_auto(GStrv) environment = command_environment(request, runtime);
  struct run run = run_begin(request->settings.record_dir, "run", request->operands);
  environment = run_enter(&run, environment);

  int ended = run_in_foreground(request->operands, environment, request->timeout, &run);

  bool timed_out = ended == TIMED_OUT, was_killed = !timed_out && WIFSIGNALED(ended);
  run.summary.cut_short_by = timed_out    ? describe_timeout(request->timeout)
                             : was_killed ? describe_status(ended)
                                          : NULL;
  run_close(&run);
  merge_records(report, run.files, check_runtime, &(struct runtime_check){runtime, run.gaps});
  run_end(&run, report);
  run_clear(&run);
  explain_silence(report, request->operands[0], environment);
  int status = finish_report(report, timed_out ? EXIT_TIMED_OUT : shell_status(ended));
  if (was_killed && status == shell_status(ended))
    die_by_signal(WTERMSIG(ended));
  return status;
}

int report_command(const struct request *request) {
  struct report *report = begin_report(request);
  g_autoptr(GHashTable) visited = visited_set_new(); // the folders may overlap
  for (char **folder = request->operands; *folder; folder++) {
    g_autoptr(GPtrArray) files = list_files(*folder, visited, report_gaps(report));
    merge_records(report, files, NULL, NULL);
  }
  shards_judge(request->operands, report);
  report_require_gpu(report, report_gaps(report));
  return finish_report(report, 0);
}
