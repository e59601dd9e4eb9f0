#include <string.h>

#include "cli/message.h"
#include "cli/run/commands/commands.h"
#include "cli/run/commands/compare/differences.h"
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

static void run_side(struct trials *trials, struct side *side, int step, struct report *report) {
  struct trial *trial = &side->trial;
  say("[%d/2] running %s", step, side->where);
  trials_start(trials, trial);
  trials_wait(trials);
  if (trials->interrupted_by)
    die_by_signal(trials->interrupted_by);
  g_autofree char *end = trial_describe(trial);
  say("[%d/2] the run %s took %.1f s and ended with %s", step, side->where, trial->seconds, end);
  if (trial_cut_short_by(trial))
    trials->run.summary.cut_short_by = trial_cut_short_by(trial);

  side->gaps = trials->run.gaps;
  side->programs = text_set_new();
  report_begin_rerun(report);
  merge_records(report, trial->run.files, check_process, side);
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

// The two rules cannot show these. Of those that are new, it counts the ones that fail a gate, or the others.
static size_t count_other_changes(struct report *report, const struct report_options *options, bool failing) {
  const GPtrArray *findings = report_findings(report);
  size_t count = 0;
  for (unsigned i = 0; i < findings->len; i++) {
    const struct finding *finding = findings->pdata[i];
    count += finding_depends_on_release(finding) && !finding->in_baseline &&
             finding_fails(finding, options) == failing;
  }
  return count;
}

struct verdict_line {
  int status;
  char *text;
};

static struct verdict_line judge(const struct request *request, const struct side sides[2],
                                 const char *no_verdict, struct report *report) {
  if (no_verdict)
    return (struct verdict_line){EXIT_HIPERR_FAILED, g_strconcat("no verdict, as ", no_verdict, NULL)};
  const struct pair pair = {
      {&sides[0].trial, &sides[1].trial}, {sides[0].where, sides[1].where}, request->against};
  const char *both = pair.are_runtimes ? "runtimes" : "rules";
  if (!print_differences(&pair, report))
    return (struct verdict_line){1, g_strconcat("the outcome differs between the ", both, NULL)};
  size_t changes = pair.are_runtimes ? 0 : count_other_changes(report, &request->report, true);
  if (changes)
    return (struct verdict_line){
        1, g_strdup_printf(
               "the rules make no difference, but HIP 7.0 does: see the %zu finding%s of the kind 'changed'",
               changes, plural(changes))};
  if (!report_can_vouch(report))
    return (struct verdict_line){
        EXIT_HIPERR_FAILED,
        g_strdup("no verdict, as the runs have a gap; --allow-gaps judges what was seen")};
  size_t tests = outcomes_total(sides[0].trial.tests);
  g_autofree char *end = trial_describe(&sides[0].trial);
  bool may_change = !pair.are_runtimes && count_other_changes(report, &request->report, false);
  return (struct verdict_line){
      0, g_strdup_printf("the outcome is the same %s both %s: %s, %zu test%s compared%s",
                         pair.are_runtimes ? "on" : "under", both, end, tests, plural(tests),
                         may_change ? "; but HIP 7.0 may differ, as the warnings of the kind 'changed' say"
                                    : "")};
}

int compare_command(const struct request *request) {
  struct report *report = begin_report(request);
  const char *own = runtime_named("--runtime", request->runtime);
  const char *other = runtime_named("--against", request->against);
  struct side sides[2] = {other ? side_of_runtime("own", own) : side_of_rule(MODE_LEGACY, own),
                          other ? side_of_runtime("against", other) : side_of_rule(MODE_STICKY, own)};
  for (struct side *side = sides; side < sides + 2; side++)
    side->trial = (struct trial){.name = side->name,
                                 .command = g_strdupv(request->operands),
                                 .environment = g_environ_setenv(command_environment(request, side->runtime),
                                                                 "HIPERR_MODE", mode_name(side->mode), true),
                                 .timeout = request->timeout};

  struct trials trials;
  trials_begin(&trials, request);
  run_side(&trials, &sides[0], 1, report);
  run_side(&trials, &sides[1], 2, report);
  const char *no_verdict = check_sides(sides);
  trials_end(&trials, report);

  struct verdict_line verdict = judge(request, sides, no_verdict, report);
  explain_silence(report, request->operands[0]);
  int status = finish_report(report, verdict.status);
  say("compare: %s", verdict.text);
  g_free(verdict.text);
  for (struct side *side = sides; side < sides + 2; side++) {
    trial_clear(&side->trial);
    g_hash_table_unref(side->programs);
  }
  return status;
}
