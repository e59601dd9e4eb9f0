// Which card the GPUs are: the one that SOFTHSA_ISA names, or else one for which the process has code.
#pragma once

#include "softgpu/base/settings.h"
#include "softgpu/interpreter/interpreter.h"

#include <stdint.h>

// The figures of one product.
struct model {
  const char *processor;
  uint32_t chip_id, compute_units, chiplets, memory_bus_bits, cache_line_bytes, l1_kib, l2_kib;
};

struct card {
  const struct model *model;
  char isa[MAX_ISA_LENGTH + 1]; // "gfx90a:sramecc+:xnack-"
  const struct target *target;  // NULL if the interpreter does not execute it
  bool is_rdna;
  bool reaches_host_memory;          // with xnack+, a kernel may use any memory of the process
  char why_kernels_are_skipped[128]; // empty if they execute
};

// Chosen at the first call, and then kept.
const struct card *card(void);

// Tells the observer, once, if the process has device code, but none that the card executes.
void card_check_code(void);
