// How the steps that access vector memory are laid out, and the parts of their translation that all kinds
// share.
#pragma once

#include "../address_space.h"
#include "../translation.h"

// The handlers are named SPACE_load_SIZE and SPACE_store_SIZE. A step's destination is the first row that it
// loads or stores, and its parameter a signed offset. Its sources give each lane's address:
//   flat     the first is the low half, a row; the second is the high half, a row, and a scalar pair to add
//   lds      the first is a row
//   scratch  the first is a row, and the second a scalar to add
//   buffer   the first is a row of offsets, the second a row of indices and a scalar offset, the third the
//   descriptor
ALWAYS_INLINE uint64_t flat_bias(const struct wave *wave, const struct step *step) {
  return scalar_pair(wave, step->sources[1].scalar) + (int32_t)step->parameter;
}

ALWAYS_INLINE uint64_t flat_address(const struct wave *wave, const struct step *step, unsigned lane) {
  return ((uint64_t)wave->rows[step->sources[1].row][lane] << 32 | wave->rows[step->sources[0].row][lane]) +
         flat_bias(wave, step);
}

ALWAYS_INLINE uint32_t lds_offset(const struct wave *wave, const struct step *step, unsigned lane) {
  return wave->rows[step->sources[0].row][lane] + step->parameter;
}

struct place {
  const char *space;
  struct source sources[3];
  uint32_t offset;
};

// What an instruction moves between a register and memory.
struct transfer {
  enum direction direction;
  unsigned size;
  bool is_signed;
  bool half, high; // only one half of the register takes part
};

static inline unsigned rows_of_transfer(struct transfer transfer) {
  return (transfer.size + 3) / 4;
}

struct step *emit_access(struct translation *translation, const struct opcode *opcode,
                         const struct place *place, unsigned row);
void emit_transfer(struct translation *translation, const struct place *place, struct transfer transfer,
                   unsigned row);

// Reads the end of a name, such as "_d16_hi", into the transfer.
bool read_half_suffix(const char *suffix, struct transfer *transfer);
