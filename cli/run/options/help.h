#ifndef HIPERR_CLI_OPTIONS_HELP_H
#define HIPERR_CLI_OPTIONS_HELP_H

#include "cli/run/options/interface.h"

void print_overview(FILE *out);
void print_command_help(enum command command);

#endif
