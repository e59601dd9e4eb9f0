// The tables by which a wrapper makes a call itself, and does not go through C.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Why every call of a function must go through C.
enum detour {
  DETOUR_ALWAYS = 1 << 0,
  DETOUR_CHANGES = 1 << 1,
  DETOUR_FIRST_LAUNCH = 1 << 2,
  DETOUR_UNSEEN_CALLS = 1 << 3,
};

void routes_detour(int function, enum detour reason, bool is_needed);

// Lets the wrappers call these targets, but for the detours.
void routes_open(void *const *targets, bool runtime_has_rule);

// Code on this address's page is the program's own, and calls the observed runtime. `asked_at` is what
// routes_forgettings gave before that was worked out.
void routes_admit_caller(uintptr_t address, unsigned asked_at);
void routes_forget_callers(void);
unsigned routes_forgettings(void);
