#include <string.h>

#include "cli/analysis/frameworks/selection.h"
#include "cli/message.h"
#include "cli/run/commands/commands.h"
#include "cli/run/commands/compare/test_order.h"
#include "cli/run/commands/reporting.h"
#include "cli/run/environment/environment.h"
#include "cli/run/processes/process.h"
#include "cli/text.h"

struct side {
  const char *name;  // "legacy"
  const char *where; // "under legacy"
  enum mode mode;
  const char *runtime; // NULL for the program's own
  struct trial trial;

  struct gaps *gaps;
  GHashTable *programs; // a text set: the file names of those that called HIP
  size_t processes_as_asked;
};

static struct side side_of_rule(enum mode mode, const char *runtime) {
  return (struct side){.name = mode_name(mode),
                       .where = intern_take(g_strconcat("under ", mode_name(mode), NULL)),
                       .mode = mode,
                       .runtime = runtime};
}

static struct side side_of_runtime(const char *name, const char *runtime) {
  return (struct side){.name = name,
                       .where = runtime ? intern_take(g_strconcat("on ", file_name(runtime), NULL))
                                        : "on its own runtime",
                       .mode = MODE_NATIVE,
                       .runtime = runtime};
}

static void check_process(const struct record_file *file, void *context) {
  struct side *side = context;
  const struct entry *process = process_that_called(file);
  if (!process)
    return;
  const char *program = process->text[PROCESS_PROGRAM], *mode = process->text[PROCESS_MODE];
  text_set_add(side->programs, file_name(program));
  if (strcmp(mode, mode_name(side->mode)) != 0)
    add_gap(side->gaps, GAP_WRONG_MODE, program, "it ran under %s where compare asked for %s", mode,
            mode_name(side->mode));
  else if (ran_on_runtime(file, side->runtime, side->gaps))
    side->processes_as_asked++;
}

struct compare_session {
  const struct request *request;
  struct report *report;
  struct trials trials;
  struct side sides[2];
  struct pair pair;
  int started, planned; // runs
  bool fixes_order, has_repeated;
};

static void clear_side(struct side *side) {
  if (!side->programs)
    return;
  trial_clear(&side->trial);
  g_clear_pointer(&side->programs, g_hash_table_unref);
}

static void run_side(struct compare_session *session, struct side *side) {
  const struct request *request = session->request;
  struct trial *trial = &side->trial;
  clear_side(side);
  *trial = (struct trial){.name = side->name,
                          .command = g_strdupv(request->operands),
                          .environment = g_environ_setenv(command_environment(request, side->runtime),
                                                          "HIPERR_MODE", mode_name(side->mode), true),
                          .timeout = request->timeout};
  if (session->fixes_order)
    trial->environment = fix_test_order(trial->environment);
  say("[%d/%d] running %s", ++session->started, session->planned, side->where);
  trials_start(&session->trials, trial);
  trials_wait(&session->trials);
  say("[%d/%d] the run %s took %.1f s and ended with %s", session->started, session->planned, side->where,
      trial->seconds, trial_describe(trial));
  if (trial_cut_short_by(trial))
    session->trials.run.summary.cut_short_by = trial_cut_short_by(trial);

  side->gaps = session->trials.run.gaps;
  side->programs = text_set_new();
  side->processes_as_asked = 0;
  report_begin_rerun(session->report);
  merge_records(session->report, trial->run.files, check_process, side);
}

// Why the side is nothing to compare with, even if gaps are allowed; NULL if it is. Also makes the gap.
static const char *defect_of(const struct side *side, const struct side *other) {
  if (outcomes_ran_no_test(side->trial.tests)) {
    add_gap(side->gaps, GAP_NO_TESTS, NULL, "the run %s ran no test", side->where);
    return "ran no test";
  }
  bool is_idle = g_hash_table_size(side->programs) == 0;
  bool may_not_load = side->runtime != other->runtime && side->trial.status != 0;
  if (is_idle && g_hash_table_size(other->programs) > 0)
    add_gap(side->gaps, may_not_load ? GAP_IDLE_ON_RUNTIME : GAP_IDLE_RUN, NULL,
            "the run %s made no HIP call", side->where);
  if (is_idle)
    return "made no HIP call";
  if (side->processes_as_asked == 0)
    return side->mode == MODE_NATIVE ? "did not use the runtime and mode asked for" : "used another mode";
  return NULL;
}

static void find_idle_programs(const struct side *side, const struct side *other) {
  g_autoptr(GPtrArray) programs = text_set_sorted(other->programs);
  for (unsigned i = 0; i < programs->len; i++)
    if (!g_hash_table_contains(side->programs, programs->pdata[i]))
      add_gap(side->gaps, GAP_IDLE_PROGRAM, programs->pdata[i], "it called HIP only %s", other->where);
}

// Why there is no verdict, interned; NULL if there can be one.
static const char *check_sides(const struct side sides[2]) {
  const char *reason = NULL;
  for (int i = 1; i >= 0; i--) {
    const char *defect = defect_of(&sides[i], &sides[!i]);
    if (defect)
      reason = intern_printf("the run %s %s", sides[i].where, defect);
  }
  if (!reason && sides[0].trial.timed_out && sides[1].trial.timed_out)
    return "both runs timed out; raise --timeout";
  // After a failure, a driver may well leave the other programs out.
  for (int i = 0; i < 2 && !reason && sides[0].trial.status == sides[1].trial.status; i++)
    find_idle_programs(&sides[i], &sides[!i]);
  return reason;
}

// Returns why there is no verdict, as check_sides does.
static const char *run_pair(struct compare_session *session) {
  session->planned += 2;
  for (int i = 0; i < 2 && !session->trials.interrupted_by; i++)
    run_side(session, &session->sides[i]);
  return session->trials.interrupted_by ? "it was interrupted" : check_sides(session->sides);
}

// Returns the differences, or NULL and why there is no verdict.
static GArray *run_until_settled(struct compare_session *session, const char **no_verdict) {
  if ((*no_verdict = run_pair(session)))
    return NULL;
  // The variables for a fixed seed would override the user's own, so they are set only where that is needed.
  if (differ_in_test_order(&session->pair, session->report)) {
    say("the runs shuffled their tests differently, so both run again with one seed");
    session->fixes_order = true;
    if ((*no_verdict = run_pair(session)))
      return NULL;
  }
  g_autoptr(GArray) first = find_differences(&session->pair, session->report);
  if (first->len == 0 || is_any_explained(first))
    return g_steal_pointer(&first);

  say("the runs differ, but no finding says why; a flaky test or mixed output would not do so again");
  session->has_repeated = true;
  if ((*no_verdict = run_pair(session)))
    return NULL;
  GArray *second = find_differences(&session->pair, session->report);
  keep_repeated_differences(second, first);
  return second;
}

// A failure hides what would have followed it. Another gap, such as a missing GPU, is its likely cause.
static void check_failure(struct compare_session *session) {
  for (const struct side *side = session->sides; side < session->sides + 2; side++)
    if ((side->trial.status != 0 || side->trial.timed_out) && gaps_count(report_gaps(session->report)) == 0)
      add_gap(
          report_gaps(session->report), GAP_BOTH_FAIL, NULL,
          "the command ends with %s for another reason than the %s, so what follows that failure was not compared",
          trial_describe(&side->trial), session->pair.are_runtimes ? "runtime" : "rule");
}

// Where the runs have no difference. Returns the status.
static int judge_alike(const struct compare_session *session, struct compare_result *result) {
  size_t failing = 0, failing_changes = 0, other_changes = 0;
  const GPtrArray *findings = report_findings(session->report);
  for (unsigned i = 0; i < findings->len; i++) {
    const struct finding *finding = findings->pdata[i];
    bool fails = finding_fails(finding, &session->request->report);
    failing += fails;
    // The two rules cannot show these.
    if (!session->pair.are_runtimes && finding_depends_on_release(finding) && !finding->in_baseline)
      *(fails ? &failing_changes : &other_changes) += 1;
  }
  const char *both = session->pair.are_runtimes ? "on both runtimes" : "under both rules";
  const char *same = intern_printf("the %s is the same %s", result->tests ? "outcome" : "exit status", both);
  if (failing) {
    result->verdict = "fails";
    result->text =
        failing == failing_changes
            ? intern_printf(
                  "the rules make no difference, but HIP 7.0 does: see the %zu finding%s of the kind 'changed'",
                  failing, plural(failing))
            : intern_printf("%s, but %zu finding%s fail%s the gate", same, failing, plural(failing),
                            failing == 1 ? "s" : "");
    return 1;
  }
  if (!report_can_vouch(session->report)) {
    result->text = "no verdict, as the runs have a gap; --allow-gaps judges what was seen";
    return EXIT_HIPERR_FAILED;
  }
  const char *compared = result->tests
                             ? intern_printf("%zu test%s compared", result->tests, plural(result->tests))
                             : "no test compared, as the output names none";
  result->verdict = "same";
  result->text = intern_printf(
      "%s: %s, %s%s", same, trial_describe(&session->sides[0].trial), compared,
      other_changes ? "; but HIP 7.0 may differ, as the warnings of the kind 'changed' say" : "");
  return 0;
}

static int judge_runs(struct compare_session *session, const GArray *differences,
                      struct compare_result *result) {
  result->tests =
      MAX(outcomes_total(session->sides[0].trial.tests), outcomes_total(session->sides[1].trial.tests));
  if (differ_in_test_order(&session->pair, session->report))
    add_gap(report_gaps(session->report), GAP_TEST_ORDER, NULL,
            "the two runs had different seeds for the order of their tests");
  if (differences->len == 0) {
    check_failure(session);
    return judge_alike(session, result);
  }
  print_differences(differences, session->has_repeated, session->report);
  for (unsigned i = 0; i < differences->len; i++)
    g_array_append_vals(result->differences,
                        &g_array_index(differences, struct explained_difference, i).difference, 1);
  result->verdict = "differs";
  result->text =
      intern_printf("the outcome differs between the %s", session->pair.are_runtimes ? "runtimes" : "rules");
  return 1;
}

int compare_command(const struct request *request) {
  struct compare_session session = {.request = request, .report = begin_report(request)};
  const char *own = runtime_named("--runtime", request->runtime);
  const char *other = runtime_named("--against", request->against);
  struct side *sides = session.sides;
  sides[0] = other ? side_of_runtime("own", own) : side_of_rule(MODE_LEGACY, own);
  sides[1] = other ? side_of_runtime("against", other) : side_of_rule(MODE_STICKY, own);
  session.pair = (struct pair){{&sides[0].trial, &sides[1].trial}, {sides[0].where, sides[1].where}, other};

  trials_begin(&session.trials, request);
  const char *no_verdict = NULL;
  g_autoptr(GArray) differences = run_until_settled(&session, &no_verdict);
  trials_end(&session.trials, session.report);
  explain_silence(session.report, request->operands[0], sides[0].trial.environment);

  struct compare_result result = {.sides = {sides[0].name, sides[1].name},
                                  .verdict = "none",
                                  .differences = g_array_new(false, false, sizeof(struct difference))};
  if (no_verdict)
    result.text = intern_printf("no verdict, as %s", no_verdict);
  int status = differences ? judge_runs(&session, differences, &result) : EXIT_HIPERR_FAILED;
  report_set_comparison(session.report, &result);
  status = finish_report(session.report, status);
  say("compare: %s", result.text);
  if (session.trials.interrupted_by)
    die_by_signal(session.trials.interrupted_by);
  clear_side(&sides[0]);
  clear_side(&sides[1]);
  return status;
}
