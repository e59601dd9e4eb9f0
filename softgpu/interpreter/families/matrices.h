// A matrix instruction: D = A B + C, for one or more blocks of square matrices that are spread over all
// lanes, active or not. matrix_shapes.c reads it from an instruction, and matrices.c computes it.
#pragma once

#include "../translation.h"

// In the order of their names in matrix_shapes.c.
enum element {
  FLOAT,
  DOUBLE,
  SHORTENED_FLOAT,
  HALF,
  BRAIN_FLOAT,
  FP8,
  BF8,
  SIGNED_BYTE,
  UNSIGNED_BYTE,
  UNSIGNED_NIBBLE,
  SIGNED_NIBBLE
};

enum { MAX_PER_LANE = 16 };

struct factor {
  enum element element;
  unsigned row;
  uint32_t negated;     // the sign bits to flip in each register, or in the high half of a double
  bool is_rearranged;   // `lanes` is not the identity
  uint8_t lanes[LANES]; // whose elements stand in for each lane's
};

// A lane has `per_lane` neighbouring elements of a row of A, and of a column of B.
struct product {
  struct factor a, b;
  struct source c;
  enum element result;            // SIGNED_BYTE stands for integers of 32 bits
  unsigned size, depth, per_lane; // A is size x depth
  unsigned blocks;                // not for WMMA, where every 16 lanes have all of A and B
  bool is_wmma, flushes, saturates;
  bool uses_high_halves; // for results of 16 bits
  uint32_t negated_addend;
  // A sparse A has half as many elements. Two bits of an index give the place of each among four.
  bool is_sparse;
  unsigned index_row, index_shift;
};
