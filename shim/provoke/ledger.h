// The live allocations under a memory limit, and their sum for each device.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct ledger_entry {
  uint64_t bytes;
  int device;
  unsigned references; // a handle lives until it is released and every mapping of it is gone
};

uint64_t ledger_live_bytes(int device);

// False if the device's sum would exceed the limit. The key is a pointer or a handle.
bool ledger_add(uint64_t key, uint64_t bytes, int device, uint64_t limit);

// A free takes two steps around the real call: once that has run, another thread can be given the same
// address, and if it fails the allocation is still live.
struct ledger_entry ledger_begin_release(uint64_t key);
void ledger_end_release(uint64_t key, struct ledger_entry entry, bool has_succeeded);

void ledger_retain(uint64_t handle);
void ledger_map(uint64_t address, uint64_t bytes, uint64_t handle);
void ledger_unmap(uint64_t address, uint64_t bytes);
void ledger_reset(int device);
