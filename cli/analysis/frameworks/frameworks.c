#include "cli/analysis/frameworks/frameworks.h"

extern const struct framework ctest, googletest, catch2, doctest, pytest, unittest;

const struct framework *const frameworks[] = {&ctest, &googletest, &catch2, &doctest, &pytest, &unittest};
