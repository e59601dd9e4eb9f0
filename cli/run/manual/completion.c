#include <string.h>

#include "cli/run/manual/manual.h"

static bool accepts(const struct flag *flag, const char *value) {
  static struct request request;
  char problem[SETTING_MAX_PROBLEM];
  return flag_apply(flag, value, &request, problem);
}

// A flag's keywords are those words of its help that its parser accepts, so that no second list can go stale.
static void print_keywords(const struct flag *flag) {
  g_auto(GStrv) words = g_strsplit_set(flag->help, " ,.:;()", -1);
  g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
  for (char **word = words; *word; word++)
    if (g_ascii_islower(**word) && accepts(flag, *word) && g_hash_table_add(printed, *word))
      printf(" %s", *word);
}

static void print_value_case(const struct flag *flag) {
  printf("    --%s", flag->name);
  if (flag->letter)
    printf(" | -%c", flag->letter);
  if (g_strv_contains((const char *[]){"FILE", "PATH", "DIR", NULL}, flag->argument)) {
    printf(") _hiperr_offer %s ;;\n", flag->argument[0] == 'D' ? "-d" : "-f");
    return;
  }
  printf(") _hiperr_offer -W '");
  if (!accepts(flag, "anything"))
    print_keywords(flag);
  puts("' ;;");
}

static void print_flags_case(enum command command) {
  printf("    %s) flags='--help", command_table[command].name);
  for (const struct flag *flag = all_flags(); flag->name; flag++)
    if (flag_is_for(flag, command))
      printf(" --%s", flag->name);
  puts("' ;;");
}

void print_completion_tables(void) {
  printf("\n_hiperr_commands='");
  for (enum command command = 0; command < COMMAND_COUNT; command++)
    printf("%s ", command_table[command].name);
  puts("--help --version'\n\n_hiperr_flags_of() {\n  case $1 in");
  for (enum command command = 0; command < COMMAND_COUNT; command++)
    print_flags_case(command);
  puts("  esac\n}\n\n_hiperr_value_of() {\n  case $1 in");
  for (const struct flag *flag = all_flags(); flag->name; flag++)
    if (flag->argument)
      print_value_case(flag);
  puts("    *) return 1 ;;\n  esac\n  return 0\n}");
}
