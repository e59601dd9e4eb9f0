// System calls, made directly. Unlike the C library's, these leave errno alone, are no cancellation points
// and reach no other preload, so they may be made under the lock.
#pragma once

#include <stdint.h>
#include <sys/syscall.h>

// Reaching such a variable calls nothing either.
// Under an audit library, all of it must fit into the few hundred bytes that the loader has to spare.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

// The result, or an errno negated.
static inline long system_call_with(long number, const uint64_t arguments[6]) {
  __asm__ volatile("mov 24(%[all]), %%r10; mov 32(%[all]), %%r8; mov 40(%[all]), %%r9; syscall"
                   : "+a"(number)
                   : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), [all] "r"(arguments)
                   : "rcx", "r8", "r9", "r10", "r11", "memory");
  return number;
}

#define SYSTEM_CALL_OF(number, a, b, c, d, e, f, ...)                                                     \
  system_call_with(number, (const uint64_t[]){(uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d), \
                                              (uint64_t)(e), (uint64_t)(f)})
#define system_call(...) SYSTEM_CALL_OF(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))
