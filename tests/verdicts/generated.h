// What the programs of generator.py have in common.
#pragma once

#include <hip/hip_runtime_api.h>
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#define APART __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))

inline volatile int one = 1, work;
inline int shown, bad_device = 9999;
inline size_t too_many_bytes = size_t{1} << 44;

APART inline void show(long number) {
  std::printf(" %ld", number);
}

APART inline void may_throw() {
  if (!one)
    throw 1;
  std::fflush(stderr);
}

struct Guard {
  int number = one;
  APART ~Guard() {
    work = number;
  }
};

struct Failure {
  hipError_t code;
};

template <class T> void ignore(const T &) {
}

struct Program {
  const char *name;
  void (*body)();
};

inline void *run(void *program) {
  static_cast<Program *>(program)->body();
  return nullptr;
}

template <size_t count> int run_all(Program (&programs)[count]) {
  if (std::getenv("SUCCEED")) {
    bad_device = 0;
    too_many_bytes = 1;
  }
  if (hipSetDevice(0) != hipSuccess)
    return 1;
  for (Program &program : programs) {
    setenv("PYTEST_CURRENT_TEST", program.name, 1);
    std::printf("%s:", program.name);
    shown = 0;
    pthread_t thread;
    pthread_create(&thread, nullptr, run, &program);
    pthread_join(thread, nullptr);
    std::printf(" %d\n", shown);
  }
  return 0;
}
