#include <sys/wait.h>

#include "cli/analysis/frameworks/tests.h"
#include "cli/message.h"
#include "cli/run/commands/commands.h"
#include "cli/run/commands/explore/attempts.h"
#include "cli/run/commands/reporting.h"
#include "cli/run/environment/environment.h"
#include "cli/run/environment/folders.h"
#include "cli/run/processes/process.h"
#include "cli/run/runs/trials.h"
#include "cli/text.h"

struct exploration {
  const struct request *request;
  const char *runtime;
  char **environment;
  struct trials trials;
  struct report *report;
  struct trial listing;
  bool allocators_exit; // in the listing run, as opposed to _exit or a signal
  GHashTable *known_keys;
  GPtrArray *attempts; // grows while they are tried
  size_t done;
};

struct attempt_run {
  struct trial trial; // first, so that a trial that has ended leads here
  struct attempt *attempt;
  bool is_one_test;
};

static struct trial new_trial(const struct exploration *exploration, const char *name, const char *keys) {
  return (struct trial){
      .name = name,
      .command = g_strdupv(exploration->request->operands),
      .environment = g_environ_setenv(g_strdupv(exploration->environment), "HIPERR_EXPLORE", keys, true),
      .timeout = exploration->request->timeout};
}

static void take_results(struct exploration *exploration, const GPtrArray *records,
                         const struct attempt *after, bool is_one_test) {
  // A test on its own also makes the allocations that an earlier test made for it.
  g_autoptr(GArray) found =
      new_allocation_sites(records, report_sites(exploration->report), exploration->known_keys, is_one_test);
  attempts_add(exploration->attempts, found, after);
  report_begin_rerun(exploration->report);
  for (unsigned i = 0; i < records->len; i++)
    report_add_file(exploration->report, records->pdata[i]);
}

static void list_sites(struct exploration *exploration) {
  struct trials *trials = &exploration->trials;
  struct trial *listing = &exploration->listing;
  *listing = new_trial(exploration, "list", "list");
  say("running once to list the allocation sites");
  trials_start(trials, listing);
  trials_wait(trials);
  if (trials->interrupted_by)
    die_by_signal(trials->interrupted_by);
  g_autofree char *end = trial_describe(listing);
  if (listing->timed_out)
    fail("the command ended with %s before any allocation was failed; raise --timeout", end);
  if (listing->status != 0)
    say("warning: the command ends with %s even when no allocation is failed", end);
  trials->run.summary.cut_short_by = trial_cut_short_by(listing);
  g_autoptr(GPtrArray) records = load_records(listing->run.files, report_gaps(exploration->report));
  for (unsigned i = 0; i < records->len; i++)
    ran_on_runtime(records->pdata[i], exploration->runtime, trials->run.gaps);
  exploration->allocators_exit = !allocator_never_exited(records, listing->pid, false);
  take_results(exploration, records, NULL, false);
}

static void start_attempt(struct exploration *exploration, struct attempt *attempt, bool wants_one_test) {
  struct attempt_run *run = g_new0(struct attempt_run, 1);
  struct trial *trial = &run->trial;
  *trial = new_trial(exploration, attempt->keys, attempt->keys);
  trial->quiet = true;
  if (trial->timeout == 0)
    trial->timeout = 10 * exploration->listing.seconds + 10;
  const char *test = attempt->allocation.site->test;
  run->attempt = attempt;
  run->is_one_test = wants_one_test && test &&
                     test_select_among(test, exploration->listing.tests, scratch_folder(), &trial->command,
                                       &trial->environment);
  trials_start(&exploration->trials, trial);
}

// A shell turns its child's signal into a status, and CTest into a line of output. Make leaves only a
// failure, and a pipeline not even that.
static bool crashed(const struct exploration *exploration, const struct trial *trial,
                    const GPtrArray *records) {
  const struct trial *listing = &exploration->listing;
  int status = shell_status(trial->status);
  bool is_new = status != shell_status(listing->status);
  if (is_new && status > 128 && status < 128 + SIGRTMIN)
    return true;
  if (outcomes_count(trial->tests, OUTCOME_CRASHED) > outcomes_count(listing->tests, OUTCOME_CRASHED) &&
      trial->tests->ctest_folders->len > 0)
    return true;
  return (exploration->allocators_exit || (is_new && status != 0)) &&
         allocator_never_exited(records, trial->pid, true);
}

static enum attempt_result result_of(const struct exploration *exploration, const struct attempt_run *run,
                                     enum handling handling, const GPtrArray *records) {
  if (run->trial.timed_out)
    return RESULT_TIMED_OUT;
  if (handling == HANDLING_NOT_REACHED)
    return RESULT_NOT_REACHED;
  if (crashed(exploration, &run->trial, records))
    return RESULT_CRASHES;
  if (handling == HANDLING_CLEARED)
    return run->attempt->allocation.site->stops_program ? RESULT_STOPS : RESULT_CLEARED;
  return handling == HANDLING_IGNORED ? RESULT_IGNORED : RESULT_LEFT_BEHIND;
}

static size_t planned(const struct exploration *exploration) {
  return MIN(exploration->attempts->len, (size_t)exploration->request->max_runs);
}

static void judge_attempt(struct exploration *exploration, struct attempt_run *run) {
  struct attempt *attempt = run->attempt;
  struct trial *trial = &run->trial;
  g_autoptr(GPtrArray) records = load_records(trial->run.files, report_gaps(exploration->report));
  enum handling handling = handling_at(records, report_sites(exploration->report), attempt->allocation.site);
  enum attempt_result result = result_of(exploration, run, handling, records);
  // A test may need the ones before it to reach the site, and an error that it leaves is read by a later one.
  if (run->is_one_test &&
      (result == RESULT_NOT_REACHED || (result == RESULT_LEFT_BEHIND && handling == HANDLING_LEAKED))) {
    remove_folder(trial->run.folder);
    start_attempt(exploration, attempt, false);
    return;
  }
  attempt->result = result;
  attempt->end = trial->status != exploration->listing.status ? intern_take(trial_describe(trial)) : NULL;
  if (result == RESULT_CRASHES && !attempt->end)
    attempt->end = "a process that never called exit";
  take_results(exploration, records, attempt, run->is_one_test);
  g_autofree char *progress = attempt_describe(attempt);
  say("[%zu/%zu] %s", ++exploration->done, planned(exploration), progress);
}

static void try_sites(struct exploration *exploration) {
  struct trials *trials = &exploration->trials;
  for (size_t next = 0;;) {
    while (next < planned(exploration) && (int)trials->running->len < exploration->request->jobs &&
           !trials->interrupted_by) {
      struct attempt *attempt = exploration->attempts->pdata[next++];
      if (attempt->depth <= MAX_EXPLORE_KEYS)
        start_attempt(exploration, attempt, true);
    }
    g_autofree struct attempt_run *ended = (struct attempt_run *)trials_wait(trials);
    if (!ended)
      return;
    if (!trials->interrupted_by)
      judge_attempt(exploration, ended);
    trial_clear(&ended->trial);
  }
}

int explore_command(const struct request *request) {
  g_autoptr(GHashTable) known_keys = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func(g_free);
  struct report *report = begin_report(request);
  const char *runtime = runtime_named("--runtime", request->runtime);
  g_auto(GStrv) environment = command_environment(request, runtime);
  struct exploration exploration = {.request = request,
                                    .runtime = runtime,
                                    .environment = environment,
                                    .report = report,
                                    .known_keys = known_keys,
                                    .attempts = attempts};
  struct trials *trials = &exploration.trials;
  trials_begin(trials, request);
  list_sites(&exploration);
  try_sites(&exploration);
  attempts_report(attempts, report, trials->run.gaps);
  trials_end(trials, report);

  bool saw_hip = report_process_count(report) > 0;
  explain_silence(report, request->operands[0]);
  int status = shell_status(exploration.listing.status), gate = request->report.error_exitcode;
  trial_clear(&exploration.listing);
  status = finish_report(report, status);
  bool is_fatal = saw_hip && attempts_print(attempts);
  if (trials->interrupted_by)
    die_by_signal(trials->interrupted_by);
  if (is_fatal && gate)
    return gate;
  return saw_hip ? status : EXIT_HIPERR_FAILED;
}
