// Signals: the counters by which the host and the GPU wait for each other.
#pragma once

#include "softgpu/base/abi.h"

hsa_signal_value_t signal_value(hsa_signal_t signal);
bool condition_holds(hsa_signal_value_t value, hsa_signal_condition_t condition, hsa_signal_value_t operand);

// Whether each is zero. Here and in signal_complete, a null handle stands for no signal.
bool signals_done(const hsa_signal_t *signals, size_t count);

// The rest need the monitor's lock.
void signal_add(hsa_signal_t signal, hsa_signal_value_t value);
void signal_complete(hsa_signal_t signal, uint64_t start_time);
void signal_retain(hsa_signal_t signal);
void signal_release(hsa_signal_t signal);
