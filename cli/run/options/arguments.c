#include "cli/run/options/arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/run/options/help.h"
#include "common/text.h"

// getopt gives a flag's letter, or else this plus its position.
enum { FIRST_CODE = 256 };

static int code_of(const struct flag *flag) {
  return flag->letter ? flag->letter : FIRST_CODE + (int)(flag - all_flags());
}

static const struct flag *flag_with_code(int code) {
  for (const struct flag *flag = all_flags(); flag->name; flag++)
    if (code_of(flag) == code)
      return flag;
  return NULL;
}

static enum command command_named(const char *name) {
  struct nearest_name nearest = {.wanted = name};
  for (enum command command = 0; command < COMMAND_COUNT; command++) {
    if (strcmp(name, command_table[command].name) == 0)
      return command;
    nearest_name_offer(&nearest, command_table[command].name);
  }
  if (name[0] == '-')
    fail("a command comes before the options, as in: hiperr run %s ...", name);
  if (nearest.distance > 2)
    fail("'%s' is not a command; to run a program: hiperr run -- %s", name, name);
  fail("'%s' is not a command; the nearest is '%s'", name, nearest.best);
}

static _Noreturn void refuse_unknown(const char *word, enum command command) {
  const char *name = word + strspn(word, "-");
  char wanted[64];
  snprintf(wanted, sizeof wanted, "%.*s", (int)strcspn(name, "="), name);
  struct nearest_name nearest = {.wanted = wanted};
  nearest_name_offer(&nearest, "help");
  g_autoptr(GString) completions = g_string_new(NULL);
  for (const struct flag *flag = all_flags(); flag->name; flag++) {
    if (!flag_is_for(flag, command))
      continue;
    nearest_name_offer(&nearest, flag->name);
    if (g_str_has_prefix(word, "--") && g_str_has_prefix(flag->name, wanted))
      g_string_append_printf(completions, "%s--%s", completions->len ? " or " : "", flag->name);
  }
  if (completions->len)
    fail("'%s' is too short; write %s", word, completions->str);
  fail("%s has no option '%s'; the nearest is --%s", command_table[command].name, word, nearest.best);
}

static _Noreturn void refuse(int code, const char *word, enum command command) {
  const struct flag *flag = flag_with_code(optopt);
  if (flag && code == ':')
    fail("--%s needs a value: --%s %s", flag->name, flag->name, flag->argument);
  if (flag)
    fail("--%s takes no value", flag->name);
  char letter[] = {'-', (char)optopt, '\0'};
  refuse_unknown(optopt && optopt != 'h' ? letter : word, command);
}

static void take_flag(const struct flag *flag, const char *value, struct request *request) {
  const char *command = command_table[request->command].name;
  if (!flag_is_for(flag, request->command))
    fail("--%s does not apply to %s; see 'hiperr %s --help'", flag->name, command, command);
  if (g_str_has_prefix(value, "--"))
    fail("--%s needs a value before '%s': --%s %s", flag->name, value, flag->name, flag->argument);
  char problem[SETTING_MAX_PROBLEM];
  if (!flag_apply(flag, value, request, problem))
    fail("--%s '%.120s': %s", flag->name, value, problem);
  if (flag->setting)
    g_setenv(flag->setting->variable, value, true);
}

// Every command's flags are listed, so that one of another command is named as such.
static GArray *list_for_getopt(GString *letters) {
  GArray *options = g_array_new(true, true, sizeof(struct option));
  g_array_append_vals(options, &(struct option){.name = "help", .val = 'h'}, 1);
  for (const struct flag *flag = all_flags(); flag->name; flag++) {
    int argument = flag->is_argument_optional ? optional_argument : required_argument;
    struct option option = {flag->name, flag->argument ? argument : no_argument, NULL, code_of(flag)};
    g_array_append_val(options, option);
    if (flag->letter)
      g_string_append_printf(letters, "%c%s", flag->letter, flag->argument ? ":" : "");
  }
  return options;
}

static void read_flags(int argc, char **argv, struct request *request) {
  // With "+", all that follows a program's name is that program's.
  g_autoptr(GString) letters = g_string_new(command_starts_a_program(request->command) ? "+:h" : ":h");
  g_autoptr(GArray) options = list_for_getopt(letters);
  g_autoptr(GHashTable) given = g_hash_table_new(NULL, NULL);
  for (int code;
       (code = getopt_long(argc, argv, letters->str, (struct option *)options->data, NULL)) != -1;) {
    if (code == 'h') {
      print_command_help(request->command);
      exit(EXIT_SUCCESS);
    }
    const struct flag *flag = flag_with_code(code);
    if (!flag)
      refuse(code, argv[optind - 1], request->command);
    // A second value would silently replace the first.
    if (optarg && !g_hash_table_add(given, (void *)flag))
      fail("--%s is given twice; it takes one value", flag->name);
    if (optarg || !flag->is_argument_optional || !g_hash_table_contains(given, flag))
      take_flag(flag, optarg ? optarg : "", request);
  }
  request->operands = argv + optind;
}

static void answer_plain_questions(int argc, char **argv) {
  if (argc < 2) {
    print_overview(stderr);
    exit(EXIT_HIPERR_FAILED);
  }
  bool help = g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]);
  if (help && argc > 2)
    print_command_help(command_named(argv[2]));
  else if (help)
    print_overview(stdout);
  else if (strcmp(argv[1], "--version") == 0)
    puts("hiperr " HIPERR_VERSION);
  else
    return;
  exit(EXIT_SUCCESS);
}

static void configure_soft_gpu(struct request *request) {
  if (request->races && !request->soft_gpu)
    request->soft_gpu = "";
  if (request->races)
    g_setenv("SOFTHSA_RACES", "1", true);
  if (request->soft_gpu && *request->soft_gpu)
    g_setenv("SOFTHSA_ISA", request->soft_gpu, true);
}

void read_arguments(int argc, char **argv, struct request *request) {
  answer_plain_questions(argc, argv);
  request->command = command_named(argv[1]);
  request->jobs = 1;
  request->max_runs = DEFAULT_MAX_RUNS;
  read_flags(argc - 1, argv + 1, request);
  configure_soft_gpu(request);

  const struct command_info *info = &command_table[request->command];
  size_t count = g_strv_length(request->operands);
  if (request->command == COMMAND_DOCTOR ? count > 1 : count == 0)
    fail("usage: hiperr %s %s", info->name, info->operands);
  if (request->report.fail_on != SEVERITY_ERROR && !request->report.error_exitcode &&
      request->command != COMMAND_COMPARE)
    say("warning: --fail-on has no effect without --error-exitcode");
  if (command_starts_a_program(request->command) &&
      !(settings_read_environment(&request->settings) && settings_check_paths(&request->settings, true)))
    exit(EXIT_HIPERR_FAILED);
}
