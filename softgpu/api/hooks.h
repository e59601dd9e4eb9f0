// What the software GPU adds to HSA. Programs find them with dlsym(RTLD_DEFAULT, ...).
#pragma once

#include <stdint.h>

// While `on`, no packet or copy completes, so that queries answer hipErrorNotReady.
void softhsa_hold(int on);

// Reports a memory fault on the first GPU. Returns 1 if the runtime took it and 0 if it listens for none,
// as before HIP 7.
int softhsa_fault(void);

// NULL if kernel bodies execute, and otherwise a text such as "SOFTHSA_EXECUTE is 0".
const char *softhsa_why_kernels_are_skipped(void);

// The wave-instructions of all kernels that have ended.
uint64_t softhsa_instruction_count(void);
