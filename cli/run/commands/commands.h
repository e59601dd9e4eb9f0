// Each returns the status to end with, unless the process has to end by a signal.
#pragma once

#include "cli/run/options/interface.h"

int run_command(const struct request *request);
int compare_command(const struct request *request);
int explore_command(const struct request *request);
int report_command(const struct request *request);
int doctor_command(const struct request *request);
