// How the steps that access vector memory are laid out, and the parts of their translation that all kinds
// share.
#pragma once

#include "../address_space.h"
#include "../checks/lds_log.h"
#include "../translation.h"

// A step's destination is the first row that it loads or stores. Its displacement is added to each lane's
// address, which its sources give:
//   flat     the first is the low half, a row; the second is the high half, a row, and a scalar pair to add
//   LDS      the first is a row
//   scratch  the first is a row, and the second a scalar to add
//   buffer   the first is a row of offsets, the second a row of indices and a scalar offset, the third the
//            descriptor
// GLOBAL is FLAT for addresses that are never in the LDS.
enum space { GLOBAL, FLAT, LDS, SCRATCH, BUFFER };

// Each space has a table of handlers: the loads of these sizes, and then the stores.
enum { TRANSFER_SIZES = 6 };

static inline unsigned transfer_variant(enum direction direction, unsigned size) {
  return direction * TRANSFER_SIZES + (size < 4 ? size - 1 : size / 4 + 1);
}

ALWAYS_INLINE uint64_t flat_bias(const struct wave *wave, const struct step *step) {
  return scalar_pair(wave, step->sources[1].scalar) + step->access.displacement;
}

ALWAYS_INLINE uint64_t flat_address(const struct wave *wave, const struct step *step, unsigned lane) {
  return ((uint64_t)wave->rows[step->sources[1].row][lane] << 32 | wave->rows[step->sources[0].row][lane]) +
         flat_bias(wave, step);
}

ALWAYS_INLINE uint32_t lds_offset(const struct wave *wave, const struct step *step, unsigned lane) {
  return wave->rows[step->sources[0].row][lane] + step->access.displacement;
}

struct addressing {
  enum space space;
  struct source sources[3];
  int32_t displacement;
};

static inline struct addressing lds_place(unsigned row, int64_t displacement) {
  return (struct addressing){LDS, {row_source(row), NO_SOURCE, NO_SOURCE}, (int32_t)displacement};
}

// What an instruction moves between a register and memory.
struct register_transfer {
  enum direction direction;
  unsigned size;
  bool is_signed;
  bool half, high; // only one half of the register takes part
  bool adds_lane;  // four times the lane's number stands in for a register of addresses
  bool to_lds;     // what is loaded goes to the LDS, and to no register
};

static inline unsigned rows_of_transfer(struct register_transfer transfer) {
  return (transfer.size + 3) / 4;
}

// Reads the end of a name, such as "ubyte_d16_hi" or "d16_hi_u8", into the transfer.
bool read_transfer(const char *words, struct register_transfer *transfer);

// Takes the modifiers that tell the caches what to do. Gives whether they ask an atomic for the old value.
bool take_cache_policy(struct instruction *instruction);

// The step of an access, and where races are looked for, those that log and check it. Gives its own.
struct step *emit_access(struct translation *translation, handler *run, const struct addressing *place,
                         unsigned row, unsigned size, enum access_kind kind);

void emit_transfer(struct translation *translation, const struct addressing *place,
                   struct register_transfer transfer, unsigned row);

// The LDS offsets from the low half of M0 on, four bytes for each lane.
struct addressing emit_lds_row(struct translation *translation, int64_t displacement);
