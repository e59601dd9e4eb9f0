// A row as the host's vectors, which are called chunks here. For the files that are compiled for each kind of
// processor.
#pragma once

#include "../wave.h"

#ifdef __AVX2__
#include <immintrin.h>
enum { HAS_AVX2 = true, CHUNK_LANES = 8 };
#define HOST(operation) _mm256_##operation
typedef __m256 host_floats;
typedef __m256i host_integers;
#else
#include <emmintrin.h>
enum { HAS_AVX2 = false, CHUNK_LANES = 4 };
#define HOST(operation) _mm_##operation
typedef __m128 host_floats;
typedef __m128i host_integers;
#endif
enum { CHUNKS = LANES / CHUNK_LANES };

typedef uint32_t chunk_t __attribute__((vector_size(CHUNK_LANES * 4), may_alias));
typedef int32_t signed_chunk_t __attribute__((vector_size(CHUNK_LANES * 4)));

#define EIGHT_FROM(n, make)                                                                          \
  make(n), make((n) + 1), make((n) + 2), make((n) + 3), make((n) + 4), make((n) + 5), make((n) + 6), \
      make((n) + 7)
#define THIRTY_TWO_FROM(n, make) \
  EIGHT_FROM(n, make), EIGHT_FROM((n) + 8, make), EIGHT_FROM((n) + 16, make), EIGHT_FROM((n) + 24, make)
#define LANE_BIT(n) (1U << (n))
#define LANE_NUMBER(n) (n)

static const _Alignas(32) uint32_t lane_bits[32] = {THIRTY_TWO_FROM(0, LANE_BIT)};
static const _Alignas(32) row_t lane_numbers = {THIRTY_TWO_FROM(0, LANE_NUMBER),
                                                THIRTY_TWO_FROM(32, LANE_NUMBER)};

// Unlike wave->rows[row], this may be indexed into the rows that follow.
ALWAYS_INLINE uint32_t *row_at(const struct wave *wave, size_t row) {
  return (uint32_t *)wave->rows + row * LANES;
}

ALWAYS_INLINE chunk_t *chunks_of(const uint32_t *row) {
  return (chunk_t *)row;
}

ALWAYS_INLINE chunk_t splat(uint32_t value) {
  return (chunk_t){0} + value;
}

// One instruction, where the compiler would take the value through an integer register.
ALWAYS_INLINE chunk_t splat_from(const char *word) {
#ifdef __AVX2__
  return (chunk_t)_mm256_broadcast_ss((const float *)word);
#else
  uint32_t value;
  memcpy(&value, word, sizeof value);
  return splat(value);
#endif
}

// All ones in the chunk's lanes whose bit is set. For unrolled loops.
ALWAYS_INLINE chunk_t chunk_mask(uint64_t lanes, unsigned chunk) {
  chunk_t bits = chunks_of(lane_bits)[chunk % (CHUNKS / 2)];
  return (chunk_t)((bits & (uint32_t)(chunk < CHUNKS / 2 ? lanes : lanes >> 32)) == bits);
}

ALWAYS_INLINE chunk_t chunk_select(chunk_t mask, chunk_t chosen, chunk_t otherwise) {
#ifdef __AVX2__
  return (chunk_t)_mm256_blendv_ps((__m256)otherwise, (__m256)chosen, (__m256)mask);
#else
  return (mask & chosen) | (~mask & otherwise);
#endif
}

ALWAYS_INLINE chunk_t chunk_max(chunk_t a, chunk_t b) {
#ifdef __AVX2__
  return (chunk_t)_mm256_max_epu32((__m256i)a, (__m256i)b);
#else
  return chunk_select((chunk_t)(a > b), a, b);
#endif
}

// Handlers inline their loop twice. Given the constant ALL_LANES, it is unrolled, needs no masks, and ends
// halfway in a wave of 32. Given any other lanes, it skips the chunks that have none.
#define IS_ALL_LANES(lanes) (__builtin_constant_p(lanes) && (lanes) == ALL_LANES)

ALWAYS_INLINE bool is_whole(const struct wave *wave, uint64_t lanes) {
  return HAS_AVX2 && lanes == wave->all_lanes; // without AVX2, the second loop is not worth the time to build
}

ALWAYS_INLINE size_t chunk_after(uint64_t lanes, size_t chunk) {
  uint64_t later = lanes & ALL_LANES << CHUNK_LANES << chunk * CHUNK_LANES;
  return IS_ALL_LANES(lanes) ? chunk + 1 : later ? (size_t)__builtin_ctzll(later) / CHUNK_LANES : CHUNKS;
}

#define FOR_EACH_CHUNK_OF(wave, lanes, chunk)                                                    \
  for (size_t chunk = (lanes) ? (size_t)__builtin_ctzll(lanes) / CHUNK_LANES : CHUNKS,           \
              wave_size = (wave)->size;                                                          \
       (chunk) < CHUNKS && !(IS_ALL_LANES(lanes) && (chunk) == CHUNKS / 2 && wave_size < LANES); \
       (chunk) = chunk_after(lanes, chunk))

#define FOR_EACH_CHUNK(wave, chunk) FOR_EACH_CHUNK_OF(wave, ALL_LANES, chunk)

// The same as chunk_mask, for those loops.
ALWAYS_INLINE chunk_t lanes_of_chunk(uint64_t lanes, size_t chunk) {
  return IS_ALL_LANES(lanes) ? splat(UINT32_MAX) : chunk_mask(lanes >> chunk * CHUNK_LANES, 0);
}

ALWAYS_INLINE void write_chunk(chunk_t *to, chunk_t value, uint64_t lanes, size_t chunk) {
  *to = IS_ALL_LANES(lanes) ? value : chunk_select(lanes_of_chunk(lanes, chunk), value, *to);
}

ALWAYS_INLINE unsigned chunk_signs(chunk_t chunk) {
  return HOST(movemask_ps)((host_floats)chunk);
}

// Gathers the signs of the chunks of a loop.
struct signs {
  host_integers earlier[3];
  uint64_t lanes;
};

// Packing four chunks keeps their signs, and saves three in four moves to integer registers.
ALWAYS_INLINE void add_signs(struct signs *signs, chunk_t chunk, uint64_t lanes, size_t index) {
  host_integers *earlier = signs->earlier;
  if (!IS_ALL_LANES(lanes)) {
    signs->lanes |= (uint64_t)chunk_signs(chunk) << index * CHUNK_LANES;
  } else if (index % 4 < 3) {
    earlier[0] = earlier[1];
    earlier[1] = earlier[2];
    earlier[2] = (host_integers)chunk;
  } else {
    host_integers bytes = HOST(packs_epi16)(HOST(packs_epi32)(earlier[0], earlier[1]),
                                            HOST(packs_epi32)(earlier[2], (host_integers)chunk));
#ifdef __AVX2__
    bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#endif
    signs->lanes |= (uint64_t)(uint32_t)HOST(movemask_epi8)(bytes) << (index - 3) * CHUNK_LANES;
  }
}

ALWAYS_INLINE bool chunk_is_zero(chunk_t chunk) {
#ifdef __AVX2__
  return _mm256_testz_si256((__m256i)chunk, (__m256i)chunk);
#else
  return !chunk_signs((chunk_t)(chunk != 0));
#endif
}

// Low and high halves become two chunks of 64-bit values, and back. With AVX2 these are in the order 0 1 4 5
// 2 3 6 7.
ALWAYS_INLINE chunk_t joined_first(chunk_t low, chunk_t high) {
  return (chunk_t)HOST(unpacklo_epi32)((host_integers)low, (host_integers)high);
}

ALWAYS_INLINE chunk_t joined_second(chunk_t low, chunk_t high) {
  return (chunk_t)HOST(unpackhi_epi32)((host_integers)low, (host_integers)high);
}

ALWAYS_INLINE chunk_t low_halves(chunk_t first, chunk_t second) {
  return (chunk_t)HOST(shuffle_ps)((host_floats)first, (host_floats)second, _MM_SHUFFLE(2, 0, 2, 0));
}

ALWAYS_INLINE chunk_t high_halves(chunk_t first, chunk_t second) {
  return (chunk_t)HOST(shuffle_ps)((host_floats)first, (host_floats)second, _MM_SHUFFLE(3, 1, 3, 1));
}

// Into that order, and back.
ALWAYS_INLINE chunk_t in_joined_order(chunk_t chunk) {
#ifdef __AVX2__
  return (chunk_t)_mm256_permute4x64_epi64((__m256i)chunk, _MM_SHUFFLE(3, 1, 2, 0));
#else
  return chunk;
#endif
}

ALWAYS_INLINE void copy_lanes(const struct wave *wave, uint32_t *to, const uint32_t *from, uint64_t lanes) {
  if (is_whole(wave, lanes)) {
    FOR_EACH_CHUNK(wave, i) {
      chunks_of(to)[i] = chunks_of(from)[i];
    }
    return;
  }
  FOR_EACH_CHUNK(wave, i) {
    chunks_of(to)[i] = chunk_select(chunk_mask(lanes, i), chunks_of(from)[i], chunks_of(to)[i]);
  }
}

#ifdef __AVX2__
// Each lane must be below 2^16.
ALWAYS_INLINE __m128i packed_shorts(chunk_t chunk) {
  return _mm_packus_epi32(_mm256_castsi256_si128((__m256i)chunk),
                          _mm256_extracti128_si256((__m256i)chunk, 1));
}
#endif
