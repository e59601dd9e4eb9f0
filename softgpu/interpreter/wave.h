// A wave's registers, and the steps into which its instructions are translated.
#pragma once

#include "interpreter.h"

#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define ALL_LANES UINT64_MAX

// A wave of 32 has the same registers as one of 64, and its upper lanes are never active.
enum { LANES = 64, MAX_WAVES = 32, REGISTERS_OF_A_KIND = 256 };

// A row is one 32-bit value for each lane. A 64-bit value takes two, the low half first.
typedef uint32_t row_t[LANES];

enum {
  ROW_ZERO = 0,         // two rows that are never written
  ROW_LANE_OFFSETS = 2, // four times each lane's number; never written
  ROW_DISCARDED = 3,    // two rows for results that nobody wants
  ROW_OFFSETS = 5,      // where each lane's access goes
  ROW_SPARE = 6,        // for a handler's own use
  ROW_TEMPORARY = 7,    // what the steps of one instruction hand on to each other
  ROW_V0 = 40,
  ROW_A0 = ROW_V0 + REGISTERS_OF_A_KIND,
  ROW_COUNT = ROW_A0 + REGISTERS_OF_A_KIND,
};

// Up to SCALAR_EXEC, these are CDNA's numbers.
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
  SCALAR_SAVED_EXEC = 134,
  SCALAR_DISCARDED = 136, // room for the widest result that nobody wants
  SCALAR_COUNT = 152,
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
  STOP_BRANCH, // to the offset in the step's first source
  STOP_JUMP,   // to wave->jump; in a call, the second source is the return address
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
  struct source sources[3];
  uint32_t offset; // of the instruction, in the code object
  union {
    uint32_t parameter; // a constant of the handler's arithmetic, such as a shift
    struct {
      int32_t displacement; // added to each lane's address
      uint8_t size;
      union {
        struct __attribute__((packed)) { // of an atomic
          uint8_t operation;
          uint16_t second_row; // of its second operand
        };
        struct { // of a step that logs an access
          uint8_t kind;
          bool is_tentative; // see checks/speculation.h
        };
      };
    } access;
    const struct step *target; // of a branch, once it has been taken
    const struct shuffle *shuffle;
    const struct product *product;
  };
  uint16_t ordinal;          // of the instruction, among those that were decoded with it
  uint16_t destination;      // a row, or for scalar results a scalar register
  uint8_t flag_in, flag_out; // scalar registers with a bit for each lane: carries, conditions
  int8_t inverted;           // -1 to invert flag_out
};

enum direction { READ, WRITE };

// A stretch of the kernel's address space, and where it lies in the host's.
struct window {
  uint64_t start, size;
  char *host;
};

enum { WINDOWS = 32, GWS_BARRIERS = 64, KNOWN_SITES = 256, MAX_CALL_DEPTH = 1024 };

// The ranges that steps have lately read and written.
struct windows {
  struct window in_bounds[2][WINDOWS], out_of_bounds[2];
};

// What the workgroups of a grid share, and change atomically.
struct grid_shared {
  uint64_t gws_barriers[GWS_BARRIERS];
  uint64_t polls[KNOWN_SITES], races[KNOWN_SITES]; // sets of hashes; see races.c
  bool has_polls;
};

// What the waves of a workgroup share.
struct group_shared {
  struct windows windows;
  char *lds;
  uint32_t lds_size, lds_granted; // what the launch declared, and that rounded up as a card does
  uint32_t scratch_size;          // for each lane
  enum architecture architecture;
  uint32_t id[3], shape[3]; // the shape counts work-items, and is smaller at the grid's edges
  struct wave *waves;
  uint32_t wave_count;
  uint32_t ready; // a bit for each wave that has neither ended nor reached the barrier
  const struct launch *launch;
  struct grid_shared *grid;
  struct lds_log *lds_log;     // NULL unless races are looked for
  struct kernel_fault fault;   // after STOP_FAULT
  struct kernel_fault overrun; // of the access under way, if its count is not 0
};

struct wave {
  uint32_t scalars[SCALAR_COUNT];
  uint64_t all_lanes;
  uint32_t size, number;
  const struct step *at;
  struct group_shared *group;
  struct decoded_code *code; // holds `at`
  uint64_t image;            // where that code starts
  char *scratch;             // rows: the lanes' memory is interleaved, four bytes at a time
  uint64_t jump;
  uint32_t call_depth, mode;
  uint32_t mxcsr, wide_mxcsr; // the mode in the host's terms, for 32-bit floats and for the others
  _Alignas(64) row_t rows[ROW_COUNT];
  uint64_t return_addresses[MAX_CALL_DEPTH]; // a ring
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
  return scalar_pair(wave, SCALAR_EXEC) & wave->all_lanes;
}

// Lane 0 if none is active.
ALWAYS_INLINE unsigned first_active_lane(const struct wave *wave) {
  return active_lanes(wave) ? __builtin_ctzll(active_lanes(wave)) : 0;
}

// A bit for each lane takes two registers in a wave of 64, and one in a wave of 32.
ALWAYS_INLINE void set_lane_mask(struct wave *wave, unsigned index, uint64_t lanes) {
  if (wave->size == LANES)
    set_scalar_pair(wave, index, lanes);
  else
    wave->scalars[index] = lanes;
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

// Fills in the return addresses, the innermost first, and gives their number.
unsigned wave_callers(const struct wave *wave, uint64_t callers[MAX_CALLERS]);

// The ids of the workgroup's work-item with this number.
void find_thread(const struct group_shared *group, unsigned item, uint32_t thread[3]);

// A fault or finding of one lane at this step, with no access or text yet.
struct kernel_fault fault_of_lane(const struct wave *wave, const struct step *step, unsigned lane,
                                  enum kernel_fault_kind kind);

// Describes a fault of the first active lane in the wave's group, and gives STOP_FAULT.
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
