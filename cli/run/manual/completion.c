#include "cli/run/manual/manual.h"

static void print_value_case(const struct flag *flag) {
  printf("    --%s", flag->name);
  if (flag->letter)
    printf(" | -%c", flag->letter);
  printf(") _hiperr_offer_value '%s' ;;\n", flag->argument);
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
    if (flag->argument && !flag->is_argument_optional)
      print_value_case(flag);
  puts("    *) return 1 ;;\n  esac\n  return 0\n}");
}
