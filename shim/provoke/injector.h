// HIPERR_FAIL: which calls are to fail.
#pragma once

#include <stdbool.h>

void injector_begin(void);
void injector_warn_of_missing_functions(void);
bool injector_concerns(int function);

// Counts a call, and gives the error with which it must fail, or 0.
int injector_error_for(int function);
