// The test frameworks that hiperr knows. Where two could answer, the earlier one does.
#pragma once

#include "cli/analysis/frameworks/framework.h"

extern const struct framework ctest, googletest, catch2, doctest, pytest, unittest;

static const struct framework *const frameworks[] = {&ctest,   &googletest, &catch2,
                                                     &doctest, &pytest,     &unittest};
enum { FRAMEWORK_COUNT = G_N_ELEMENTS(frameworks) };
