#include "cli/run/options/help.h"

#include <string.h>

enum { PAGE_WIDTH = 80, COMMAND_COLUMN = 11, FLAG_COLUMN = 24 };

// Prints `text` in lines that start at `indent`; the cursor is already there.
static void print_wrapped(FILE *out, const char *text, int indent) {
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  int column = indent + fprintf(out, "%s", words[0]);
  for (char **word = words + 1; *word; word++) {
    if (column + 1 + (int)strlen(*word) > PAGE_WIDTH)
      column = fprintf(out, "\n%*s%s", indent, "", *word) - 1;
    else
      column += fprintf(out, " %s", *word);
  }
  fputc('\n', out);
}

static void print_item(FILE *out, const char *term, const char *text, int indent) {
  int column = fprintf(out, "  %s", term);
  if (column + 2 > indent)
    fprintf(out, "\n%*s", indent, "");
  else
    fprintf(out, "%*s", indent - column, "");
  print_wrapped(out, text, indent);
}

void print_overview(FILE *out) {
  for (int i = 0; i < COMMAND_COUNT; i++)
    fprintf(out, "%-6s hiperr %s %s\n", i == 0 ? "Usage:" : "", command_table[i].name,
            command_table[i].operands);
  fputs("       hiperr --help | --version\n\n", out);
  print_wrapped(out, HIPERR_DESCRIPTION ".", 0);
  fputs("\nCommands:\n", out);
  for (int i = 0; i < COMMAND_COUNT; i++)
    print_item(out, command_table[i].name, command_table[i].summary, COMMAND_COLUMN);
  fputs("\nExamples:\n"
        "  hiperr run -- ./tests                 which checks differ on HIP 7, and why\n"
        "  hiperr run --mode legacy -- ./tests   run under the rule of HIP 6.4\n"
        "  hiperr compare -- ctest               which tests change with the rule\n"
        "\n'hiperr run --help' lists a command's options, and 'man hiperr' has them all.\n",
        out);
}

static void print_flags(enum command command, enum flag_group group) {
  bool titled = false;
  for (const struct flag *flag = all_flags(); flag->name; flag++) {
    if (flag->group != group || !flag_is_for(flag, command))
      continue;
    if (!titled)
      printf("\n%s:\n", group_titles[group]);
    titled = true;
    g_autofree char *synopsis = flag_synopsis(flag);
    g_autofree char *text = flag->setting ? g_strdup_printf("%s [%s]", flag->help, flag->setting->variable)
                                          : g_strdup(flag->help);
    print_item(stdout, synopsis, text, FLAG_COLUMN);
  }
}

void print_command_help(enum command command) {
  const struct command_info *info = &command_table[command];
  printf("Usage: hiperr %s %s\n\n", info->name, info->operands);
  g_autofree char *text = g_strjoin(" ", info->summary, info->details, NULL);
  print_wrapped(stdout, text, 0);
  for (enum flag_group group = 0; group < GROUP_COUNT; group++)
    print_flags(command, group);
}
