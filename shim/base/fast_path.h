// The tables of the fast path, on which a wrapper makes a call itself. On the slow path it goes through C.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Why every call of a function must take the slow path.
enum slow_path_reason {
  SLOW_PATH_ALWAYS = 1 << 0,
  SLOW_PATH_CHANGES = 1 << 1,
  SLOW_PATH_KERNELS = 1 << 2,
  SLOW_PATH_UNSEEN_CALLS = 1 << 3,
  SLOW_PATH_DESTROYED_STREAMS = 1 << 4,
};

void fast_path_disable(int function, enum slow_path_reason reason, bool is_disabled);

// Whether that is the one reason why the function takes the slow path.
bool fast_path_is_disabled_only_for(int function, enum slow_path_reason reason);

// Lets the wrappers call these targets, but for the functions that are disabled.
void fast_path_open(void *const *targets, bool runtime_has_rule);

// If the runtime has the mode's rule, a read with nothing pending is only passed on. From now on, an answer
// other than success takes the slow path.
void fast_path_check_reads(void);

// Code on this address's page is the program's own, and calls the observed runtime. That is ignored if the
// callers have been forgotten since fast_path_generation gave `generation_before`.
void fast_path_admit_caller(uintptr_t address, unsigned generation_before);
void fast_path_forget_callers(void);
unsigned fast_path_generation(void);
