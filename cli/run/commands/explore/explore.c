#include <sys/wait.h>

#include "cli/analysis/frameworks/selection.h"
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
  enum test_scope scope;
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
  const char *end = trial_describe(listing);
  if (listing->timed_out)
    fail("the command ended with %s before any allocation was failed; raise --timeout", end);
  if (listing->status != 0 && !trials->interrupted_by)
    say("warning: the command ends with %s even when no allocation is failed", end);
  trials->run.summary.cut_short_by = trial_cut_short_by(listing);
  g_autoptr(GPtrArray) records = load_records(listing->run.files, report_gaps(exploration->report));
  for (unsigned i = 0; i < records->len; i++)
    ran_on_runtime(records->pdata[i], exploration->runtime, trials->run.gaps);
  exploration->allocators_exit = !allocator_never_exited(records, listing->pid, false);
  take_results(exploration, records, NULL, false);
}

static void start_attempt(struct exploration *exploration, struct attempt *attempt, enum test_scope scope) {
  struct attempt_run *run = g_new0(struct attempt_run, 1);
  struct trial *trial = &run->trial;
  *trial = new_trial(exploration, attempt->keys, attempt->keys);
  trial->quiet = true;
  if (trial->timeout == 0)
    trial->timeout = 10 * exploration->listing.seconds + 10;
  struct test_selection selection = {attempt->allocation.site->test, attempt->allocation.program,
                                     exploration->listing.tests, scratch_folder()};
  run->attempt = attempt;
  run->scope = select_tests(&selection, scope, &trial->command, &trial->environment);
  trials_start(&exploration->trials, trial);
}

// The name of a test of CTest's that crashes, and did not in the first run; else NULL.
static const char *newly_crashed_test(const struct outcomes *tests, const struct outcomes *first) {
  for (unsigned i = 0; tests->ctest_folders->len && i < tests->tests->len; i++) {
    const struct test *test = tests->tests->pdata[i];
    if (outcome_of(test) == OUTCOME_CRASHED &&
        outcome_of(outcomes_find(first, test->name)) != OUTCOME_CRASHED)
      return test->name;
  }
  return NULL;
}

// How a process of the trial crashed, interned; NULL if none did. A shell turns its child's signal into a
// status, and CTest into a line of output. Make leaves only a failure, and a pipeline not even that.
static const char *crash_of(const struct exploration *exploration, const struct trial *trial,
                            const GPtrArray *records) {
  const struct trial *listing = &exploration->listing;
  int status = shell_status(trial->status);
  bool is_new = status != shell_status(listing->status);
  if (is_new && status > 128 && status < 128 + SIGRTMIN)
    return describe_status(W_EXITCODE(0, status - 128));
  const char *test = newly_crashed_test(trial->tests, listing->tests);
  if (test)
    return intern_printf("a crash of the test %s", test);
  bool is_abrupt = (exploration->allocators_exit || (is_new && status != 0)) &&
                   allocator_never_exited(records, trial->pid, true);
  return is_abrupt ? "a process that never called exit" : NULL;
}

static enum attempt_result result_of(const struct attempt_run *run, enum handling handling,
                                     bool has_crashed) {
  if (run->trial.timed_out)
    return RESULT_TIMED_OUT;
  if (handling == HANDLING_NOT_REACHED)
    return RESULT_NOT_REACHED;
  if (has_crashed)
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
  struct site_table *sites = report_sites(exploration->report);
  const struct site *site = attempt->allocation.site;
  g_autoptr(GPtrArray) records = load_records(trial->run.files, report_gaps(exploration->report));
  enum handling handling = handling_at(records, sites, site);
  const char *crash = crash_of(exploration, trial, records);
  enum attempt_result result = result_of(run, handling, crash);
  // A test may need the ones before it to reach the site, and an error that it leaves is read by a later one.
  bool is_unread = result == RESULT_LEFT_BEHIND && handling == HANDLING_LEAKED;
  if ((run->scope < SCOPE_COMMAND && result == RESULT_NOT_REACHED) ||
      (run->scope == SCOPE_TEST && is_unread)) {
    remove_folder(trial->run.folder);
    start_attempt(exploration, attempt, run->scope + 1);
    return;
  }
  report_begin_rerun(exploration->report);
  attempt->result = result;
  if (result == RESULT_CRASHES)
    attempt->end = crash;
  else if (trial->timed_out || trial->status != exploration->listing.status)
    attempt->end = trial_describe(trial);
  if (result == RESULT_CRASHES || result == RESULT_TIMED_OUT)
    report_add_crash(exploration->report, process_failed_at(records, sites, site), site,
                     attempt->allocation.bytes, attempt->end, attempt->keys);
  take_results(exploration, records, attempt, run->scope == SCOPE_TEST);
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
        start_attempt(exploration, attempt, SCOPE_TEST);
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
  explain_silence(report, request->operands[0], environment);
  int status = shell_status(exploration.listing.status);
  trial_clear(&exploration.listing);
  status = finish_report(report, status);
  if (saw_hip)
    attempts_print(attempts);
  if (trials->interrupted_by)
    die_by_signal(trials->interrupted_by);
  return saw_hip ? status : EXIT_HIPERR_FAILED;
}
