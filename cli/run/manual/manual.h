// Each prints one file from the tables of cli/run/options/interface.h. They run during the build.
#pragma once

#include <stdio.h>

#include "cli/run/options/interface.h"

void print_man_page(void);
void print_reference_page(void);
void print_completion_tables(void);

// What both pages say above the settings.
#define SETTINGS_NOTE \
  "Each flag sets a variable, which also works with LD_PRELOAD=libhiperr.so and no launcher. Values ignore letter case and surrounding blanks, and an empty one means unset. A wrong value ends the process with status 125."
