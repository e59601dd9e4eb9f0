// Writes the man page, the tables of the bash completion and docs/commands.md into the current folder.
#include <stdlib.h>

#include "cli/run/manual/manual.h"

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
