// Writes the man page, the tables of the bash completion and docs/commands.md into the current folder.
#include <stdlib.h>

#include "cli/manual/manual.h"

char *commands_taking(const struct flag *flag) {
  GString *names = g_string_new(NULL);
  for (enum command command = 0; command < COMMAND_COUNT; command++)
    if (flag_is_for(flag, command))
      g_string_append_printf(names, "%s%s", names->len ? ", " : "", command_table[command].name);
  return g_string_free(names, false);
}

static void write_file(const char *name, void (*print)(void)) {
  if (freopen(name, "w", stdout)) {
    print();
    if (fflush(stdout) == 0)
      return;
  }
  perror(name);
  exit(EXIT_FAILURE);
}

int main(void) {
  write_file("hiperr.1", print_man_page);
  write_file("tables.bash", print_completion_tables);
  write_file("commands.md", print_reference_page);
}
