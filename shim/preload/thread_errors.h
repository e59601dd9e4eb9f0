// Each thread's error under both rules, kept in step with the calls that it makes.
#ifndef HIPERR_PRELOAD_THREAD_ERRORS_H
#define HIPERR_PRELOAD_THREAD_ERRORS_H

#include "preload/call.h"

void thread_errors_success(const struct call *call);
void thread_errors_failure(const struct call *call, int error);
void thread_errors_not_ready(int function, uintptr_t return_address);

// Takes what the runtime's reader gave, and returns what the program is to get.
int thread_errors_read(const struct call *call, int real_answer);

#endif
