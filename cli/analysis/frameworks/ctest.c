// CTest. It prints only names and verdicts, and keeps each test's command and output in a log.
#include "cli/analysis/frameworks/framework.h"
#include "cli/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static enum outcome outcome_in(const char *verdict) {
  static const struct {
    const char *words;
    enum outcome outcome;
  } verdicts[] = {
      {"   Passed", OUTCOME_PASSED},   {"***Exception", OUTCOME_CRASHED}, {"***Timeout", OUTCOME_TIMED_OUT},
      {"***Skipped", OUTCOME_SKIPPED}, {"***Not Run", OUTCOME_SKIPPED},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++)
    if (g_str_has_prefix(verdict, verdicts[i].words))
      return verdicts[i].outcome;
  return OUTCOME_FAILED;
}

// CTest may show the output of failed tests alone, so what other frameworks print under it cannot be
// compared.
static bool read_line(struct outcomes *outcomes, void *state, const char *line) {
  bool *is_running = state;
  static const char project[] = "Test project ";
  if (g_str_has_prefix(line, project) && line[strlen(project)] == '/') {
    g_ptr_array_add(outcomes->ctest_folders, g_strdup(line + strlen(project)));
    outcomes->saw_framework = true;
    *is_running = true;
  } else if (g_str_has_prefix(line, "Total Test time (real) =")) {
    *is_running = false;
  } else if (*is_running && strstr(line, " ...")) {
    // The name may hold dots too: the padding is the last, and a crash puts some words before its verdict.
    g_auto(GStrv) result =
        match("^[ \\d/]*Test +#\\d+: (.+) \\.{3,}(?:[\\w ]*(?=\\*))?((?:\\*\\*\\*|   Passed).*)", line);
    if (result)
      outcomes_add(outcomes, result[1], outcome_in(result[2]));
  }
  return *is_running;
}

static char **split_command(const char *quoted) {
  char **words = g_strsplit(quoted, "\" \"", -1);
  for (char **word = words; *word; word++) {
    g_autofree char *written = *word;
    char *real = g_path_is_absolute(written) ? realpath(written, NULL) : NULL;
    *word = real ? real : g_path_get_basename(written);
  }
  return words;
}

static void read_log(struct outcomes *outcomes, FILE *log,
                     void (*feed)(struct outcomes *, const char *, size_t)) {
  struct test *test = NULL;
  g_autofree char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, log) > 0;) {
    g_auto(GStrv) name = strstr(line, " Test: ") ? match("^\\d+/\\d+ Test: (.+)", line) : NULL;
    g_auto(GStrv) command = test && !test->command ? match("^Command: \"(.*)\"$", line) : NULL;
    if (name) {
      test = g_hash_table_lookup(outcomes->by_name, name[1]);
    } else if (command) {
      test->command = split_command(command[1]);
      test->inner = outcomes_new();
    } else if (test && test->inner) {
      feed(test->inner, line, strlen(line));
    }
  }
}

// The newest, as a dashboard run (ctest -T Test) puts a tag in the name.
static FILE *open_log(const char *folder) {
  g_autofree char *temporary = g_build_filename(folder, "Testing/Temporary", NULL);
  g_autoptr(GDir) logs = g_dir_open(temporary, 0, NULL);
  g_autofree char *newest = NULL;
  gint64 newest_time = 0;
  for (const char *name; logs && (name = g_dir_read_name(logs));) {
    g_autofree char *path = g_build_filename(temporary, name, NULL);
    struct stat status;
    if (!g_pattern_match_simple("LastTest.log*", name) && !g_pattern_match_simple("LastTest_*.log*", name))
      continue;
    if (stat(path, &status) != 0)
      continue;
    gint64 time = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
    if (time > newest_time) {
      newest_time = time;
      g_free(newest);
      newest = g_steal_pointer(&path);
    }
  }
  return newest ? fopen(newest, "re") : NULL;
}

static void finish(struct outcomes *outcomes, void (*feed)(struct outcomes *, const char *, size_t)) {
  for (unsigned i = 0; i < outcomes->ctest_folders->len; i++) {
    FILE *log = open_log(outcomes->ctest_folders->pdata[i]);
    if (log) {
      read_log(outcomes, log, feed);
      fclose(log);
    }
  }
}

// Of several -R, the last counts.
static bool select_programs(char **names, char ***command) {
  bool is_ctest = false;
  for (char **word = *command; *word; word++)
    is_ctest |= g_str_equal(file_name(*word), "ctest");
  if (!is_ctest)
    return false;
  GString *pattern = g_string_new(NULL);
  for (char **name = names; *name; name++) {
    g_autofree char *escaped = g_regex_escape_string(*name, -1);
    g_string_append_printf(pattern, "%s^%s$", name == names ? "" : "|", escaped);
  }
  size_t count = g_strv_length(*command);
  *command = g_renew(char *, *command, count + 3);
  memcpy(*command + count, (char *[]){g_strdup("-R"), g_string_free(pattern, false), NULL},
         3 * sizeof(char *));
  return true;
}

const struct framework ctest = {
    .read_line = read_line,
    .state_size = sizeof(bool),
    .finish = finish,
    .select_programs = select_programs,
};
