#include <sys/wait.h>

#include "cli/run/commands/commands.h"
#include "cli/run/commands/reporting.h"
#include "cli/run/environment/environment.h"
#include "cli/run/processes/process.h"
#include "cli/run/runs/foreground.h"
#include "cli/text.h"

int run_command(const struct request *request) {
  struct report *report = begin_report(request);
  const char *runtime = runtime_named("--runtime", request->runtime);
  g_auto(GStrv) environment = command_environment(request, runtime);
  struct run run = run_begin(request->settings.record_dir, "run", request->operands);
  environment = run_enter(&run, environment);

  int ended = run_in_foreground(request->operands, environment, &run);

  run.summary.cut_short_by = WIFSIGNALED(ended) ? intern_take(describe_status(ended)) : NULL;
  check_runtimes(run.folder, runtime, run.gaps);
  run_end(&run, report);
  g_free(run.folder);
  explain_silence(report, request->operands[0]);
  int status = finish_report(report, shell_status(ended));
  if (WIFSIGNALED(ended) && status == shell_status(ended))
    die_by_signal(WTERMSIG(ended));
  return status;
}
