// A case is a small function in the shape of real code. Its name starts with the verdict that is right for
// it.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>

#pragma GCC diagnostic ignored "-Wunused-result"
#define APART __attribute__((noinline))

struct Case {
  Case(const char *name, void (*body)(), bool starts_stale);
  const char *name;
  void (*body)();
  bool starts_stale; // after a failure that was seen, and a call that succeeded
  const Case *next;
};

#define CASE_AFTER(name, starts_stale)                      \
  APART static void name();                                 \
  static const Case name##_case(#name, name, starts_stale); \
  APART static void name()
#define CASE(name) CASE_AFTER(name, false)
#define STALE_CASE(name) CASE_AFTER(name, true)

constexpr int no_device = 9999;
extern volatile int sink, choice;

// These lie in another file, where the compiler cannot see them.
void makes_calls();
void consume(const hipError_t *errors, int count);
