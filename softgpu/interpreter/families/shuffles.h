// Fixed patterns in which lanes read each other: DPP and ds_swizzle_b32.
#pragma once

#include "../translation.h"

// For the handlers "shuffle" and "shuffle_into".
struct shuffle {
  // A lane of one of the two groups of eight from which this lane's group reads; negative for the second.
  int32_t indices[LANES];
  uint8_t groups[LANES / 8][2];
  uint8_t lanes[LANES];
  uint64_t valid;    // the lanes that have a lane to read
  uint64_t enabled;  // those that may be written
  uint64_t tolerant; // those that read zero from a missing or inactive lane, and are not disabled by it
  bool reads_inactive;
};

bool has_dpp(const struct instruction *instruction);

// Gives the shuffled rows, and switches off the lanes that are not to be written until emit_dpp_end.
struct source emit_dpp_source(struct translation *translation, unsigned row, unsigned count);
void emit_dpp_end(struct translation *translation); // does nothing without DPP

// v_mov_b32 with DPP, in one step.
void emit_dpp_move(struct translation *translation);
