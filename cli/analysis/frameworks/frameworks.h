#ifndef HIPERR_CLI_FRAMEWORKS_FRAMEWORKS_H
#define HIPERR_CLI_FRAMEWORKS_FRAMEWORKS_H

#include "cli/analysis/frameworks/framework.h"

enum { FRAMEWORK_COUNT = 6 };

// Where two could answer, the earlier one does.
extern const struct framework *const frameworks[FRAMEWORK_COUNT];

#endif
