#pragma once

#include "cli/run/options/interface.h"

// Fills a zeroed request, and turns the flags of settings into variables of this process, which its children
// inherit. Ends the process after --help, --version or a mistake.
void read_arguments(int argc, char **argv, struct request *request);
