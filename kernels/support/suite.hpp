// For the cases that are GoogleTest suites.
#pragma once

#include "workload.hpp"

#include <gtest/gtest.h>

inline bool fixed;

inline int run_suite(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  fixed = is_fixed_form(argc, argv);
  return RUN_ALL_TESTS();
}

// Makes GoogleTest print an error's name, not its number.
inline void PrintTo(hipError_t error, std::ostream *out) {
  *out << hipGetErrorName(error);
}
