// Buffer descriptors: where a lane's access goes, and how much of it is in range.
#pragma once

#include "wave.h"

// The second word of the descriptor that a kernel is given for its scratch memory: swizzled, with no stride.
#define SCRATCH_BUFFER 0x80000000U

enum range_check {
  CHECKS_BYTES,  // the offsets, the scalar one included, against the number of records
  CHECKS_INDEX,  // the index against that number
  CHECKS_RECORD, // the index, and the offset against the stride
  CHECKS_NOTHING,
};

struct buffer {
  uint64_t base;
  uint32_t stride, records;
  enum range_check check;
  bool adds_lane;   // to the index
  bool is_swizzled; // which is not built
};

// A descriptor with no format stands for a buffer that is not bound, and has nothing in range.
ALWAYS_INLINE struct buffer read_buffer(const uint32_t words[4], enum architecture architecture,
                                        bool has_index) {
  static const enum range_check rdna_checks[] = {CHECKS_RECORD, CHECKS_INDEX, CHECKS_NOTHING, CHECKS_BYTES};
  struct buffer buffer = {.base = (uint64_t)(words[1] & 0xffff) << 32 | words[0],
                          .stride = words[1] >> 16 & 0x3fff,
                          .records = words[2],
                          .adds_lane = words[3] >> 23 & 1,
                          .is_swizzled = words[1] >> (architecture == RDNA3 ? 30 : 31)};
  bool is_empty;
  if (architecture >= RDNA2) {
    buffer.check = rdna_checks[words[3] >> 28 & 3];
    if (architecture == RDNA2 && buffer.check == CHECKS_RECORD && !buffer.stride)
      buffer.check = CHECKS_BYTES;
    is_empty = !(words[3] >> 12 & (architecture == RDNA3 ? 0x3f : 0x7f)) || !buffer.records;
  } else {
    const uint32_t format = words[3] >> 15 & 15;
    is_empty = !format && !buffer.adds_lane;
    buffer.check = has_index          ? buffer.stride ? CHECKS_INDEX : CHECKS_BYTES
                   : buffer.adds_lane ? CHECKS_NOTHING
                                      : CHECKS_BYTES;
    buffer.stride |= buffer.adds_lane && !has_index ? format << 14 : 0;
  }
  buffer.adds_lane &= !has_index || architecture == RDNA2;
  return is_empty ? (struct buffer){.check = CHECKS_BYTES} : buffer;
}

// How many bytes from this offset on are in range. The offset has wrapped round at 32 bits; nothing else
// does.
ALWAYS_INLINE uint32_t bytes_in_range(const struct buffer *buffer, uint32_t index, uint32_t offset,
                                      uint32_t scalar_offset) {
  int64_t room = UINT32_MAX;
  if (buffer->check == CHECKS_BYTES)
    room = (int64_t)buffer->records - scalar_offset - offset;
  else if (buffer->check != CHECKS_NOTHING && index >= buffer->records)
    room = 0;
  else if (buffer->check == CHECKS_RECORD)
    room = (int64_t)buffer->stride - offset;
  return room > 0 ? room : 0;
}
