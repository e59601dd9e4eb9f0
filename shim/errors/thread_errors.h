// Each thread's error under both rules, kept in step with the calls that it makes. docs/dev/library.md has
// the states as a table, and a worked trace.
#pragma once

#include "shim/base/call.h"

// Once the observed runtime is known. Returns whether the mode's rule is that runtime's own.
bool thread_errors_begin(void);

// Whether the function works even where the runtime lacks it, as hipExtGetLastError does in a chosen mode.
bool thread_errors_stand_in_for(int function);

void thread_errors_success(const struct call *call);
void thread_errors_failure(struct call *call, int error);
void thread_errors_not_ready(struct caller caller);

// Takes what the runtime's reader gave, and returns what the program is to get.
// If an error was pending, thread_errors_catch_up must have come before that reader.
int thread_errors_read(const struct call *call, int real_answer);

// A call of hiperr's own goes between these two, so that the program cannot tell where hiperr emulates.
void thread_errors_catch_up(void);
void thread_errors_resume(void);

// In place of thread_errors_catch_up, for a call that the program must not notice where hiperr watches
// either.
void thread_errors_set_aside(void);

// Whether a read that gives this error may have it from a failure that hiperr has seen.
bool thread_errors_expect(int error);

// From now on some calls go around the library. So that their failures can be placed, every call goes through
// C, where thread_errors_before_call asks the runtime what has happened since the last.
void thread_errors_expect_unseen_calls(void);
void thread_errors_before_call(const struct call *call);
