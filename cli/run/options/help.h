#pragma once

#include <stdio.h>

#include "cli/run/options/interface.h"

void print_overview(FILE *out);
void print_command_help(enum command command);
