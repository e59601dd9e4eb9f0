// Each returns the status to end with, unless the process has to end by a signal.
#ifndef HIPERR_CLI_COMMANDS_H
#define HIPERR_CLI_COMMANDS_H

#include "cli/run/options/interface.h"

int run_command(const struct request *request);
int compare_command(const struct request *request);
int explore_command(const struct request *request);
int report_command(const struct request *request);
int doctor_command(const struct request *request);

#endif
