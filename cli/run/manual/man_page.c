#include "cli/run/manual/manual.h"

// Prints a line of text, with the macros that precede it.
static void print_text(const char *macros, const char *text) {
  printf("%s\\&", macros);
  for (; *text; text++)
    if (*text == '\\' || *text == '-')
      printf("\\%c", *text == '-' ? '-' : 'e');
    else
      putchar(*text);
  putchar('\n');
}

static void print_commands(void) {
  puts(".SH COMMANDS");
  for (const struct command_info *info = command_table; info < command_table + COMMAND_COUNT; info++) {
    print_text(".TP\n.B ", info->name);
    print_text("", info->summary);
    print_text("", info->details);
  }
}

static void print_flags(enum flag_group group) {
  g_autofree char *title = g_ascii_strup(group_titles[group], -1);
  printf(".SH %s\n", title);
  if (group == GROUP_SETTINGS)
    print_text("", SETTINGS_NOTE);
  for (const struct flag *flag = all_flags(); flag->name; flag++) {
    if (flag->group != group)
      continue;
    g_autofree char *synopsis = flag_synopsis(flag);
    g_autofree char *commands = commands_taking(flag);
    print_text(".TP\n.B ", synopsis);
    if (flag->setting)
      print_text(".TQ\n.B ", flag->setting->variable);
    print_text("", flag->help);
    printf("For %s.\n", commands);
  }
}

void print_man_page(void) {
  puts(".TH HIPERR 1 \"\" \"hiperr " HIPERR_VERSION "\"\n.nh\n.ad l\n.SH NAME");
  print_text("", "hiperr - " HIPERR_DESCRIPTION);
  puts(".SH SYNOPSIS\n.nf");
  for (const struct command_info *info = command_table; info < command_table + COMMAND_COUNT; info++) {
    printf("\\fBhiperr %s\\fR ", info->name);
    print_text("", info->operands);
  }
  puts("\\fBhiperr \\-\\-help\\fR | \\fB\\-\\-version\\fR\n.fi\n.SH DESCRIPTION");
  print_text(
      "", "HIP keeps a last error for each thread. Before 7.0 every call overwrote it (the legacy rule); "
          "from 7.0 on a failure stays until hipGetLastError reads it (the sticky rule). hiperr preloads a "
          "library into an unmodified program, follows both rules at once, and can answer by either.");
  print_commands();
  for (enum flag_group group = 0; group < GROUP_COUNT; group++)
    print_flags(group);
  puts(".SH EXIT STATUS");
  for (const struct exit_status_info *info = exit_status_table; info->status; info++) {
    print_text(".TP\n.B ", info->status);
    print_text("", info->meaning);
  }
  print_text(".SH SEE ALSO\n", "README.md and the pages beside it, in share/doc/hiperr of the installation.");
}
