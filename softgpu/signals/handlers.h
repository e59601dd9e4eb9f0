// Functions that HIP wants called when a signal reaches a value. They run on a thread of their own.
// Every function here needs the monitor's lock.
#pragma once

#include "softgpu/base/abi.h"

// False if the thread cannot be started.
bool handlers_add(hsa_signal_t signal, hsa_signal_condition_t condition, hsa_signal_value_t operand,
                  hsa_amd_signal_handler function, void *argument);

void handlers_notify(void);
void handlers_stop(void); // none is called any more

// Whether a handler runs or is about to, and the caller could wait for it.
bool handlers_are_due(void);

void handlers_forget_thread(void); // in the child of a fork
