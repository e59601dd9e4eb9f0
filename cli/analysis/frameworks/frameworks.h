#pragma once

#include "cli/analysis/frameworks/framework.h"

enum { FRAMEWORK_COUNT = 6 };

// Where two could answer, the earlier one does.
extern const struct framework *const frameworks[FRAMEWORK_COUNT];
