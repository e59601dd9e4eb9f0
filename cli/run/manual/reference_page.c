#include "cli/run/manual/manual.h"

static void print_commands(void) {
  for (const struct command_info *info = command_table; info < command_table + COMMAND_COUNT; info++)
    printf("\n## %s\n\n    hiperr %s %s\n\n%s\n%s\n", info->name, info->name, info->operands, info->summary,
           info->details);
}

static void print_flags(enum flag_group group) {
  printf("\n## %s\n\n", group_titles[group]);
  if (group == GROUP_SETTINGS)
    puts(SETTINGS_NOTE "\n");
  puts("| Flag | For | Meaning |\n|---|---|---|");
  for (const struct flag *flag = all_flags(); flag->name; flag++) {
    if (flag->group != group)
      continue;
    g_autofree char *synopsis = flag_synopsis(flag);
    g_autofree char *commands = commands_taking(flag);
    printf("| `%s`", synopsis);
    if (flag->setting)
      printf(", `%s`", flag->setting->variable);
    printf(" | %s | %s |\n", commands, flag->help);
  }
}

void print_reference_page(void) {
  puts(
      "<!-- Generated from cli/run/options/interface.c and common/settings.c: build, then copy "
      "build/cli/run/manual/commands.md here. -->\n"
      "# Commands, options and settings\n\n"
      "`hiperr COMMAND --help` and `man hiperr` say the same. An option that takes a value can be given once.");
  print_commands();
  for (enum flag_group group = 0; group < GROUP_COUNT; group++)
    print_flags(group);
  puts("\n## Exit status\n\n| Status | Meaning |\n|---|---|");
  for (const struct exit_status_info *info = exit_status_table; info->status; info++)
    printf("| %s | %s |\n", info->status, info->meaning);
}
