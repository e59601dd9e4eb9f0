// Merges what the records of a folder hold into a report.
#pragma once

#include "cli/output/report/state.h"

bool merge_folder(struct report *report, const char *folder, GError **error);
