// A walk through the kernel takes a system call for each read. Its result depends on nothing but what it
// read, so a repeat is recognised by making all the same reads in one system call.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The caller has it to itself until replay_put. NULL if there is no memory. `hint` tells unlike walks apart.
struct replay *replay_take(uint64_t hint);
void replay_put(struct replay *replay);

// The walk's result if all that it read is unchanged. Else 0, and the replay is empty for a new walk.
uint64_t replay_result(struct replay *replay, int pid);

void replay_add(struct replay *replay, uintptr_t address, const void *bytes, size_t size);
void replay_end(struct replay *replay, uint64_t result);
