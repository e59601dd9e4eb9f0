// A wave's registers, and the steps into which its instructions are translated.
#pragma once

#include "interpreter.h"

#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define ALL_LANES UINT64_MAX

enum { LANES = 64, REGISTERS_OF_A_KIND = 256, GWS_BARRIERS = 64 };

// A row is one 32-bit value for each lane. A 64-bit value takes two, the low half first.
typedef uint32_t row_t[LANES];

enum {
  ROW_ZERO = 0,      // two rows that are never written
  ROW_DISCARDED = 2, // two rows for results that nobody wants
  ROW_OFFSETS = 4,   // where each lane's access goes
  ROW_PACKED = 5,    // four rows for lanes' values as they lie in memory
  ROW_TEMPORARY = 9, // what the steps of one instruction hand on to each other
  ROW_V0 = 40,
  ROW_A0 = ROW_V0 + REGISTERS_OF_A_KIND,
  ROW_COUNT = ROW_A0 + REGISTERS_OF_A_KIND,
};

// Up to SCALAR_EXEC, these are the hardware's numbers.
enum {
  SCALAR_FLAT_SCRATCH = 102,
  SCALAR_XNACK_MASK = 104,
  SCALAR_VCC = 106,
  SCALAR_TTMP = 108,
  SCALAR_M0 = 124,
  SCALAR_EXEC = 126,
  SCALAR_SCC = 128,
  SCALAR_ZERO = 130, // a pair that is never written
  SCALAR_TEMPORARY = 132,
  SCALAR_COUNT = 144,
};

// The fields of the MODE register.
enum {
  MODE_ROUND_SHIFT = 0,
  MODE_DENORMAL_SHIFT = 4,
  MODE_WIDE_SHIFT = 2, // from a field for 32-bit floats to its twin for 16 and 64 bits
  MODE_DX10_CLAMP = 1 << 8,
  MODE_IEEE = 1 << 9,
};

// Why a wave's steps gave control back.
enum stop {
  STOP_BRANCH, // to the step's target
  STOP_JUMP,   // to the address in wave->jump
  STOP_YIELD,  // the other waves go first
  STOP_SLEEP,  // the same, and it has nothing to do
  STOP_RETRY,  // like STOP_SLEEP, but the same step runs again
  STOP_BARRIER,
  STOP_END,
  STOP_FAULT,
};

// A source's value in a lane is rows[row][lane] ^ scalars[scalar] ^ constant, where what it does not use is
// zero. So one handler takes vector registers, scalar registers and constants, negated or not, with no
// branch.
struct __attribute__((packed, aligned(4))) source {
  uint64_t constant;
  uint16_t row, scalar;
};

struct wave;
struct step;
typedef enum stop handler(struct wave *wave, const struct step *step);

// Most instructions become one step; modifiers add steps before and after it.
struct step {
  handler *run;
  union {
    struct source sources[3];
    const struct step *target; // of a branch, once it has been taken
  };
  uint32_t parameter;        // means what the handler says
  uint32_t offset;           // of the instruction, in the code object
  uint16_t ordinal;          // of the instruction, among those that were decoded with it
  uint16_t destination;      // a row, or for scalar results a scalar register
  uint8_t flag_in, flag_out; // scalar pairs with a bit for each lane: carries, conditions
  int8_t inverted;           // -1 to invert flag_out
};

// A stretch of the kernel's address space, and where it lies in the host's.
struct window {
  uint64_t start, size;
  char *host;
};

enum { WINDOWS = 32 };

// What the waves of a workgroup share.
struct surroundings {
  struct window windows[2][WINDOWS]; // for reading and for writing: what steps have lately accessed
  char *lds;
  uint32_t lds_size, scratch_size; // the latter for each lane
  const struct launch *launch;
  uint64_t *gws_barriers; // the grid's
  struct kernel_fault fault;
};

struct wave {
  uint32_t scalars[SCALAR_COUNT];
  const struct step *at;
  struct surroundings *group;
  char *scratch; // rows: the lanes' memory is interleaved, four bytes at a time
  uint64_t jump;
  uint32_t mode, hardware_id;
  uint32_t mxcsr, wide_mxcsr; // the mode in the host's terms, for 32-bit floats and for the others
  _Alignas(64) row_t rows[ROW_COUNT];
};

// Each handler ends in this tail call, or in stop_at.
ALWAYS_INLINE enum stop next_step(struct wave *wave, const struct step *step) {
  return step[1].run(wave, step + 1);
}

ALWAYS_INLINE enum stop stop_at(struct wave *wave, const struct step *step, enum stop why) {
  wave->at = step;
  return why;
}

ALWAYS_INLINE uint64_t scalar_pair(const struct wave *wave, unsigned index) {
  uint64_t value;
  memcpy(&value, &wave->scalars[index], sizeof value);
  return value;
}

ALWAYS_INLINE void set_scalar_pair(struct wave *wave, unsigned index, uint64_t value) {
  memcpy(&wave->scalars[index], &value, sizeof value);
}

ALWAYS_INLINE uint64_t active_lanes(const struct wave *wave) {
  return scalar_pair(wave, SCALAR_EXEC);
}

// The part of a source that all lanes share.
ALWAYS_INLINE uint32_t uniform32(const struct wave *wave, const struct source *source) {
  return wave->scalars[source->scalar] ^ (uint32_t)source->constant;
}

ALWAYS_INLINE uint64_t uniform64(const struct wave *wave, const struct source *source) {
  return scalar_pair(wave, source->scalar) ^ source->constant;
}

ALWAYS_INLINE uint64_t lane_pair(const struct wave *wave, unsigned row, unsigned lane) {
  return wave->rows[row][lane] | (uint64_t)wave->rows[row + 1][lane] << 32;
}

#define FOR_EACH_LANE_OF(mask, lane) \
  for (uint64_t rest = (mask), lane; rest && ((lane) = __builtin_ctzll(rest), true); rest &= rest - 1)

// Describes the fault in the wave's surroundings, and gives STOP_FAULT.
__attribute__((cold, format(printf, 4, 5))) enum stop
wave_fault(struct wave *wave, const struct step *step, enum kernel_fault_kind kind, const char *format, ...);

// Sets the MODE register. The caller loads wave->mxcsr.
void wave_set_mode(struct wave *wave, uint32_t mode);

// The clobber keeps the arithmetic on registers' contents on its side of the change.
ALWAYS_INLINE void load_mxcsr(uint32_t value) {
  __asm__ volatile("ldmxcsr %0" : : "m"(value) : "memory");
}

// The host has one floating-point mode where the GPU has two, and nearly always they are the same.
ALWAYS_INLINE void switch_mode(const struct wave *wave, bool wide, uint32_t mxcsr) {
  if (wide && UNLIKELY(wave->wide_mxcsr != wave->mxcsr))
    load_mxcsr(mxcsr);
}

enum {
  DEFAULT_MXCSR = 0x1f80,
  MXCSR_ROUND_SHIFT = 13,
  MXCSR_FLUSH_INPUTS = 0x40,
  MXCSR_FLUSH_RESULTS = 0x8000
};

// A product with this flushes denormals and quiets NaNs as the mode says; the compiler would drop a
// literal 1.
extern const float opaque_one;
