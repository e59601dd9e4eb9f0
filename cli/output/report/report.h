#pragma once

#include "cli/output/output.h"

#define report_new(options, error) (outputs_check(options, error) ? report_new(options, error) : NULL)
#define report_print(report) (report_conclude(report), print_report(report))
#define report_write_files outputs_write
#define report_free(report) (void)(report)
