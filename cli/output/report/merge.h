// Merges what the records of a folder hold into a report.
#ifndef HIPERR_CLI_REPORT_MERGE_H
#define HIPERR_CLI_REPORT_MERGE_H

#include "cli/output/report/state.h"

bool merge_folder(struct report *report, const char *folder, GError **error);

#endif
