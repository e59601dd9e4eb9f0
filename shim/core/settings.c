#include "core/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "core/path_pattern.h"
#include "core/text.h"

static const char *const mode_names[] = {"native", "legacy", "sticky", NULL};
static const char *const log_names[] = {"off", "diffs", "errors", "calls", NULL};

const char *mode_name(enum mode mode) {
  return mode_names[mode];
}

static bool expected(char *problem, const char *valid) {
  snprintf(problem, SETTING_MAX_PROBLEM, "expected %s", valid);
  return false;
}

static int position_of(const char *value, const char *const *names) {
  for (int i = 0; names[i]; i++)
    if (strcasecmp(value, names[i]) == 0)
      return i;
  return -1;
}

static bool parse_mode(struct settings *settings, const char *value, char *problem) {
  int mode = position_of(value, mode_names);
  if (mode < 0)
    return expected(problem, "native, legacy or sticky");
  settings->mode = (enum mode)mode;
  return true;
}

static bool parse_log(struct settings *settings, const char *value, char *problem) {
  int level = position_of(value, log_names);
  if (level < 0)
    return expected(problem, "off, diffs, errors or calls");
  settings->log = (enum log_level)level;
  return true;
}

static bool keep_text(char field[SETTING_MAX_TEXT], const char *value) {
  snprintf(field, SETTING_MAX_TEXT, "%s", value);
  return true;
}

static bool parse_log_file(struct settings *settings, const char *value, char *problem) {
  char path[SETTING_MAX_TEXT];
  if (!path_pattern_expand(value, path, sizeof path))
    return expected(problem, "a path of under 4096 bytes, in which each % starts %p, %h, %q{VAR} or %%");
  return keep_text(settings->log_file, value);
}

static bool parse_record_dir(struct settings *settings, const char *value, char *problem) {
  (void)problem;
  return keep_text(settings->record_dir, value);
}

static bool parse_legacy_for(struct settings *settings, const char *value, char *problem) {
  (void)problem;
  return keep_text(settings->legacy_for, value);
}

static bool parse_memory_limit(struct settings *settings, const char *value, char *problem) {
  if (strcasecmp(value, "device") == 0)
    settings->memory_limit = MEMORY_LIMIT_DEVICE;
  else if (!text_to_bytes(value, &settings->memory_limit))
    return expected(problem, "a size above zero such as 8G, 1.5GiB or 512M, or 'device'");
  return true;
}

static bool parse_fail(struct settings *settings, const char *value, char *problem) {
  return injections_parse(&settings->injections, value, problem);
}

static bool parse_explore(struct settings *settings, const char *value, char *problem) {
  settings->explore = strcasecmp(value, "list") == 0 ? EXPLORE_LIST : EXPLORE_FAIL;
  return settings->explore == EXPLORE_LIST || text_to_number(value, &settings->explore_key) ||
         expected(problem, "'list' or the decimal key of an allocation site");
}

const struct setting setting_table[] = {
    {"HIPERR_MODE", "mode", "MODE",
     "The rule that the readers follow: native (the runtime's own; the default), legacy (as HIP 6.4) or sticky (as HIP 7).",
     parse_mode},
    {"HIPERR_LOG", "log", "LEVEL",
     "What is logged: off, diffs (reads on which the two rules differ, once for each pair of sites), errors (also each failure) or calls (every call). The default is diffs, and off under the launcher.",
     parse_log},
    {"HIPERR_LOG_FILE", "log-file", "FILE",
     "Append the log to FILE, not to stderr. %p stands for the pid, %h for the host, %q{VAR} for a variable.",
     parse_log_file},
    {"HIPERR_RECORD_DIR", "record-dir", "DIR", "Where each process writes its records, for hiperr report.",
     parse_record_dir},
    {"HIPERR_LEGACY_FOR", "legacy-for", "GLOBS",
     "Comma-separated globs of module names or paths. Reads made from those modules get legacy answers, whatever the mode.",
     parse_legacy_for},
    {"HIPERR_MEMORY_LIMIT", "memory-limit", "SIZE",
     "Make each device look this small: 8G, 1.5GiB, 512M (all powers of 1024), or device for its real size.",
     parse_memory_limit},
    {"HIPERR_FAIL", "fail", "FUNCTION:ERROR[@N]",
     "Fail every call of FUNCTION, or only its Nth, without running it. ERROR is a name or a number. Separate several with commas.",
     parse_fail},
    {"HIPERR_EXPLORE", NULL, "SITE",
     "Set by hiperr explore, to list the allocation sites or to fail one of them.", parse_explore},
};
const size_t setting_count = sizeof setting_table / sizeof *setting_table;

void settings_set_defaults(struct settings *settings) {
  settings->log = LOG_DIFFS;
}

bool setting_apply(const struct setting *setting, const char *value, struct settings *settings,
                   char *problem) {
  char copy[SETTING_MAX_TEXT];
  if ((size_t)snprintf(copy, sizeof copy, "%s", value) >= sizeof copy)
    return expected(problem, "a value of under 4096 bytes");
  const char *trimmed = text_trim(copy);
  if (!*trimmed || setting->parse(settings, trimmed, problem))
    return true;
  text_make_printable(problem);
  return false;
}

bool settings_read_environment(struct settings *settings) {
  for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
    const char *value = secure_getenv(setting->variable);
    char problem[SETTING_MAX_PROBLEM];
    if (value && !setting_apply(setting, value, settings, problem)) {
      char shown[120];
      snprintf(shown, sizeof shown, "%s", value);
      text_make_printable(shown);
      dprintf(STDERR_FILENO, "hiperr: %s='%s': %s\n", setting->variable, shown, problem);
      return false;
    }
  }
  return true;
}

void settings_warn_of_unknown_variables(void) {
  for (char **entry = environ; entry && *entry; entry++) {
    if (strncasecmp(*entry, "HIPERR_", strlen("HIPERR_")) != 0)
      continue;
    char name[120];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
    text_make_printable(name);
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < setting_count; i++)
      nearest_name_offer(&nearest, setting_table[i].variable);
    if (strcmp(name, nearest.best) != 0)
      dprintf(STDERR_FILENO, "hiperr: warning: %s is not a setting; the nearest is %s\n", name, nearest.best);
  }
}
