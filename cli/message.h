// What the command says on stderr. Each message is one line, in which foreign text stays text.
#pragma once

#include <glib.h>
#include <stdio.h>

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

void print_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define say(...) print_line(stderr, "hiperr: " __VA_ARGS__)

// Says why, and ends with the status that means that hiperr itself failed.
_Noreturn void fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Ends as env does when it cannot start a program.
_Noreturn void fail_to_execute(const char *program, int error);
