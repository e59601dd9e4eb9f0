#include "cli/run/options/interface.h"

#include <stdio.h>
#include <string.h>

#include "common/text.h"

const struct command_info command_table[COMMAND_COUNT] = {
    [COMMAND_RUN] =
        {"run", "[OPTIONS] -- COMMAND...", "Run a command, then report who left each error and who read it.",
         "Child processes are followed, and signals are passed on. The report goes to stderr and covers this run alone, even in a --record-dir that holds others. Ends with the command's own status, death by signal included."},
    [COMMAND_COMPARE] =
        {"compare", "[OPTIONS] -- COMMAND...", "Run a command under both rules, and show what changes.",
         "Compares the exit status and each test that CTest, GoogleTest, Catch2, doctest, pytest or unittest prints. A difference stands beside the finding that explains it. If no finding does, both runs are repeated, and only what differs again counts. The runs read stdin if it is a file, and otherwise get no input. Ends with 0 if the outcome is the same, with 1 if it is not or there is an error finding, and with 125 if a gap leaves no verdict."},
    [COMMAND_EXPLORE] =
        {"explore", "[OPTIONS] -- COMMAND...",
         "Fail each allocation site in turn, and show what comes of it.",
         "Runs the command once to list the sites, then once for each with that site out of memory. A retry or fallback that this reaches is tried too. Under CTest, GoogleTest and pytest, only the test that owns the site runs again. Only the first run's output is shown; --record-dir keeps the others'. Input is as for compare. Ends with the first run's status. A site at which the program crashes or hangs is the finding crash, and one that is not tried or not reached is a gap."},
    [COMMAND_REPORT] =
        {"report", "[OPTIONS] DIR...", "Merge the records in and below folders into one report.",
         "The folders may come from several runs, ranks and machines. A run or folder that saw no HIP call is a gap. Ends with 0, unless --error-exitcode applies."},
    [COMMAND_DOCTOR] =
        {"doctor", "[OPTIONS] [PROGRAM]",
         "Say which runtime and rule a program gets, and whether hiperr can follow it.",
         "The program is read, not run; LD_LIBRARY_PATH counts as it would in a run. With no program, lists the runtimes that the loader finds. Ends with 1 if there is a problem, else with 0."},
};

const char *const group_titles[GROUP_COUNT] = {"Options", "Report options", "Settings"};

const struct exit_status_info exit_status_table[] = {
    {"0", "compare found the same outcome on both sides, or doctor found no problem."},
    {"1", "compare found a difference or an error finding, or doctor found a problem."},
    {"N", "With --error-exitcode N, there is a finding that is neither suppressed nor in the baseline."},
    {"124", "run ended the command at its --timeout."},
    {"125",
     "hiperr itself failed; or a gate (compare, or any command with --error-exitcode) has a gap; or a gate or explore saw no HIP call."},
    {"126", "The command cannot be executed."},
    {"127", "The command was not found."},
    {"other", "run and explore pass on the command's own status."},
    {NULL, NULL},
};

static const char *parse_switch(void *field, const char *value) {
  (void)value;
  *(bool *)field = true;
  return NULL;
}

static const char *parse_path(void *field, const char *value) {
  *(const char **)field = value;
  return *value ? NULL : "a path";
}

static const char *parse_target(void *field, const char *value) {
  parse_path(field, value);
  return !*value || g_ascii_strncasecmp(value, "gfx", 3) == 0 ? NULL : "a target, such as gfx942";
}

static const char *parse_globs(void *field, const char *value) {
  return parse_path(field, value) ? "globs, such as 'check_*,*/helpers.hpp'" : NULL;
}

static bool parse_number(int *field, const char *value, uint64_t least, uint64_t most) {
  uint64_t number = 0;
  if (!text_to_number(value, &number) || number < least || number > most)
    return false;
  *field = (int)number;
  return true;
}

static const char *parse_status(void *field, const char *value) {
  return parse_number(field, value, 0, 255) ? NULL : "a number from 1 to 255, or 0 for no gate";
}

static const char *parse_jobs(void *field, const char *value) {
  return parse_number(field, value, 1, MAX_JOBS) ? NULL : "a number from 1 to 256";
}

static const char *parse_run_count(void *field, const char *value) {
  return parse_number(field, value, 1, 1000000) ? NULL : "a number from 1 to 1000000";
}

static const char *parse_seconds(void *field, const char *value) {
  char *end = NULL;
  double seconds = g_ascii_strtod(value, &end);
  *(double *)field = seconds;
  return !*end && seconds > 0 && seconds <= 1e6 ? NULL : "seconds, above 0 and at most 1000000";
}

static const char *parse_severity(void *field, const char *value) {
  bool warning = g_ascii_strcasecmp(value, "warning") == 0;
  *(enum severity *)field = warning ? SEVERITY_WARNING : SEVERITY_ERROR;
  return warning || g_ascii_strcasecmp(value, "error") == 0 ? NULL : "error or warning";
}

enum {
  FOR_EXPLORE = 1 << COMMAND_EXPLORE,
  FOR_COMPARE = 1 << COMMAND_COMPARE,
  FOR_DOCTOR = 1 << COMMAND_DOCTOR,
  FOR_LAUNCHING = FOR_EXPLORE | FOR_COMPARE | 1 << COMMAND_RUN,
  FOR_REPORTING = FOR_LAUNCHING | 1 << COMMAND_REPORT,
};

#define INTO(parser, member) .parse = (parser), .field = offsetof(struct request, member)

static const struct flag own_flags[] = {
    {"soft-gpu", "TARGET",
     "Run the real HIP runtime on the software GPU, which needs no hardware. TARGET is the card that it acts as, such as gfx942. Without one, each process gets a card for which it has code.",
     GROUP_LAUNCH, FOR_LAUNCHING | FOR_DOCTOR, INTO(parse_target, soft_gpu), .is_argument_optional = true},
    {"races", NULL, "Also look for races on a workgroup's shared memory. This implies --soft-gpu.",
     GROUP_LAUNCH, FOR_LAUNCHING, INTO(parse_switch, races)},
    {"runtime", "PATH",
     "Run on this HIP library, or on the one in this ROCm folder, whichever release the program was linked with.",
     GROUP_LAUNCH, FOR_LAUNCHING | FOR_DOCTOR, INTO(parse_path, runtime)},
    {"against", "PATH",
     "Compare the program's own runtime, or that of --runtime, with this one. Each follows its own rule.",
     GROUP_LAUNCH, FOR_COMPARE, INTO(parse_path, against)},
    {"timeout", "SECONDS",
     "End each run of the command after this long, and report what was seen and what was still running. Without it, explore allows each site ten times what the first run took, plus 10 seconds.",
     GROUP_LAUNCH, FOR_LAUNCHING, INTO(parse_seconds, timeout)},
    {"max-runs", "N", "Try at most N sites; the default is 100.", GROUP_LAUNCH, FOR_EXPLORE,
     INTO(parse_run_count, max_runs)},
    {"jobs", "N", "Try N sites at once; the default is 1, as the runs share the device's memory.",
     GROUP_LAUNCH, FOR_EXPLORE, INTO(parse_jobs, jobs), .letter = 'j'},
    {"error-exitcode", "N",
     "End with N if there is an error finding, and otherwise with 125 if there is a gap or no HIP call was seen.",
     GROUP_REPORT, FOR_REPORTING, INTO(parse_status, report.error_exitcode)},
    {"allow-gaps", NULL,
     "Judge what was seen, and do not end with 125 for a gap, which is whatever hiperr could not follow or judge.",
     GROUP_REPORT, FOR_REPORTING, INTO(parse_switch, report.allow_gaps)},
    {"fail-on", "SEVERITY",
     "The least finding that counts for --error-exitcode and for compare: error (the default) or warning.",
     GROUP_REPORT, FOR_REPORTING, INTO(parse_severity, report.fail_on)},
    {"baseline", "FILE", "Fail only on findings that are not in this earlier JSON report.", GROUP_REPORT,
     FOR_REPORTING, INTO(parse_path, report.baseline)},
    {"suppressions", "FILE", "Leave out the findings that match a kind:pattern line of FILE.", GROUP_REPORT,
     FOR_REPORTING, INTO(parse_path, report.suppressions)},
    {"gen-suppressions", NULL, "Print a suppression for each finding.", GROUP_REPORT, FOR_REPORTING,
     INTO(parse_switch, report.gen_suppressions)},
    {"explain", NULL,
     "With each finding, and each failure that got none, print why: what was used or dropped, and where.",
     GROUP_REPORT, FOR_REPORTING, INTO(parse_switch, report.explain)},
    {"skip-frames", "GLOBS",
     "Comma-separated globs of functions or source files that only hand a failure on. Findings then point at their callers.",
     GROUP_REPORT, FOR_REPORTING, INTO(parse_globs, report.skip_frames)},
    {"json", "FILE", "Also write the report as JSON.", GROUP_REPORT, FOR_REPORTING,
     INTO(parse_path, report.json)},
    {"junit", "FILE", "Also write the report as JUnit XML.", GROUP_REPORT, FOR_REPORTING,
     INTO(parse_path, report.junit)},
    {"sarif", "FILE", "Also write the report as SARIF 2.1.0.", GROUP_REPORT, FOR_REPORTING,
     INTO(parse_path, report.sarif)},
    {"source-root", "DIR", "What the paths in SARIF are relative to; the default is the current folder.",
     GROUP_REPORT, FOR_REPORTING, INTO(parse_path, report.source_root)},
    {"sysroot", "DIR", "Look for the recorded binaries under DIR first, to report on another machine.",
     GROUP_REPORT, FOR_REPORTING, INTO(parse_path, report.sysroot)},
};

static struct flag flag_of(const struct setting *setting) {
  bool set_by_compare = strcmp(setting->flag, "mode") == 0;
  return (struct flag){.name = setting->flag,
                       .argument = setting->argument,
                       .help = setting->help,
                       .group = GROUP_SETTINGS,
                       .commands = FOR_LAUNCHING & ~(set_by_compare << COMMAND_COMPARE),
                       .setting = setting};
}

const struct flag *all_flags(void) {
  static struct flag *flags;
  if (flags)
    return flags;
  size_t count = G_N_ELEMENTS(own_flags);
  flags = g_new0(struct flag, count + setting_count + 1);
  memcpy(flags, own_flags, sizeof own_flags);
  for (size_t i = 0; i < setting_count; i++)
    if (setting_table[i].flag)
      flags[count++] = flag_of(&setting_table[i]);
  return flags;
}

bool flag_is_for(const struct flag *flag, enum command command) {
  return flag->commands & 1U << command;
}

char *commands_taking(const struct flag *flag) {
  GString *names = g_string_new(NULL);
  for (enum command command = 0; command < COMMAND_COUNT; command++)
    if (flag_is_for(flag, command))
      g_string_append_printf(names, "%s%s", names->len ? ", " : "", command_table[command].name);
  return g_string_free(names, false);
}

bool command_starts_a_program(enum command command) {
  return FOR_LAUNCHING & 1U << command;
}

bool flag_apply(const struct flag *flag, const char *value, struct request *request, char *problem) {
  if (flag->setting)
    return setting_apply(flag->setting, value, &request->settings, problem);
  const char *expected = flag->parse((char *)request + flag->field, value);
  if (expected)
    snprintf(problem, SETTING_MAX_PROBLEM, "expected %s", expected);
  return !expected;
}

char *flag_synopsis(const struct flag *flag) {
  GString *synopsis = g_string_new(NULL);
  if (flag->letter)
    g_string_append_printf(synopsis, "-%c, ", flag->letter);
  g_string_append_printf(synopsis, "--%s", flag->name);
  if (flag->argument)
    g_string_append_printf(synopsis, flag->is_argument_optional ? "[=%s]" : " %s", flag->argument);
  return g_string_free(synopsis, false);
}
