#include "common/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/path_pattern.h"
#include "common/text.h"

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
  char copy[SETTING_MAX_TEXT];
  keep_text(copy, value);
  settings->lists_allocations = true;
  settings->explore_key_count = 0;
  for (char *rest = copy, *item = NULL; (item = text_next_item(&rest));)
    if (strcasecmp(item, "list") != 0 &&
        (settings->explore_key_count == MAX_EXPLORE_KEYS ||
         !text_to_number(item, &settings->explore_keys[settings->explore_key_count++])))
      return expected(problem, "'list' or the decimal keys of at most 8 allocation sites");
  return true;
}

static bool parse_record_status(struct settings *settings, const char *value, char *problem) {
  return record_status_parse(value, &settings->record_status) ||
         expected(problem, "what the launcher has set");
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
    {"HIPERR_EXPLORE", NULL, "SITES",
     "Set by hiperr explore, to list the allocation sites and to fail some of them.", parse_explore},
    {RECORD_STATUS_VARIABLE, NULL, "ADDRESS",
     "Set by the launcher: where a process tells it that it cannot write its records.", parse_record_status},
    {"HIPERR_RUNTIME", NULL, "LIBRARIES",
     "Set by --runtime: the libraries that replace those which the program asks for.", NULL},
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
  if (!*trimmed || !setting->parse || setting->parse(settings, trimmed, problem))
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

// Why the path cannot be written, or 0. Of a folder, any number of levels may be missing.
static int obstacle_to(const char *path, bool is_folder) {
  struct stat status;
  if (stat(path, &status) == 0) {
    if (S_ISDIR(status.st_mode) != is_folder)
      return is_folder ? ENOTDIR : EISDIR;
    return access(path, W_OK) == 0 ? 0 : errno;
  }
  char parent[SETTING_MAX_TEXT];
  keep_text(parent, path);
  for (int error = errno; error == ENOENT; error = errno) {
    char *slash = strrchr(parent, '/');
    if (slash)
      slash[slash == parent] = '\0';
    if (access(slash ? parent : ".", W_OK) == 0)
      return 0;
    if (!is_folder || !slash)
      break;
  }
  return errno;
}

static bool is_usable(const char *complaint, const char *path, bool is_folder, bool is_launcher) {
  int error = path[0] ? obstacle_to(path, is_folder) : 0;
  if (!error || (error == EACCES && !is_launcher))
    return true;
  char shown[SETTING_MAX_TEXT];
  keep_text(shown, path);
  text_make_printable(shown);
  dprintf(STDERR_FILENO, "hiperr: %s %s: %s\n", complaint, shown, strerror(error));
  return false;
}

bool settings_check_paths(const struct settings *settings, bool is_launcher) {
  // The launcher's own pid, host and variables say nothing of the program's.
  char log_file[SETTING_MAX_TEXT] = "";
  if (settings->log != LOG_OFF && !(is_launcher && path_pattern_folder_varies(settings->log_file)))
    path_pattern_expand(settings->log_file, log_file, sizeof log_file);
  return is_usable("HIPERR_LOG_FILE: cannot write", log_file, false, is_launcher) &&
         is_usable("HIPERR_RECORD_DIR: cannot write records in", settings->record_dir, true, is_launcher);
}

static bool is_a_setting(const char *variable) {
  for (size_t i = 0; i < setting_count; i++)
    if (strcmp(variable, setting_table[i].variable) == 0)
      return true;
  return false;
}

void settings_visit_unknown_variables(void (*visit)(const char *sentence)) {
  for (char **entry = environ; entry && *entry; entry++) {
    if (strncasecmp(*entry, "HIPERR_", strlen("HIPERR_")) != 0)
      continue;
    char name[120];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
    if (is_a_setting(name))
      continue;
    text_make_printable(name);
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < setting_count; i++)
      nearest_name_offer(&nearest, setting_table[i].variable);
    char sentence[SETTING_MAX_PROBLEM];
    snprintf(sentence, sizeof sentence, "%s is not a setting; the nearest is %s", name, nearest.best);
    visit(sentence);
  }
}

static void warn(const char *sentence) {
  dprintf(STDERR_FILENO, "hiperr: warning: %s\n", sentence);
}

void settings_warn_of_unknown_variables(void) {
  settings_visit_unknown_variables(warn);
}
