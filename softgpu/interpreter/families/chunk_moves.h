// Moves a chunk of lanes between rows and memory that has been checked. A lane's value has `size` bytes, and
// is moved whole up to 16, as other threads may rely on that.
#pragma once

#include "chunks.h"

typedef uint16_t loose_u16 __attribute__((may_alias, aligned(1)));
typedef uint32_t loose_u32 __attribute__((may_alias, aligned(1)));
typedef uint64_t loose_u64 __attribute__((may_alias, aligned(1)));
typedef chunk_t loose_chunk __attribute__((aligned(1)));

ALWAYS_INLINE unsigned rows_for(unsigned size) {
  return (size + 3) / 4;
}

ALWAYS_INLINE uint32_t load_word(const char *from, unsigned size) {
  return size == 1 ? *(const uint8_t *)from : size == 2 ? *(const loose_u16 *)from : *(const loose_u32 *)from;
}

ALWAYS_INLINE void store_lane(char *to, const uint32_t *word, unsigned size) {
  if (size == 1)
    *(uint8_t *)to = *word;
  else if (size == 2)
    *(loose_u16 *)to = *word;
  else if (size <= 4)
    *(loose_u32 *)to = *word;
  else if (size == 16)
    _mm_storeu_si128((__m128i *)to,
                     (__m128i)(__v4su){*word, word[LANES], word[2L * LANES], word[3L * LANES]});
  else
    *(loose_u64 *)to = *word | (uint64_t)word[LANES] << 32;
  if (size == 12)
    *(loose_u32 *)(to + 8) = word[2L * LANES];
}

#define AT(lane) (base + offsets[lane])

// The host's gather instruction is slower than these on many processors, and so are inserts.
ALWAYS_INLINE chunk_t gather_words(const char *base, const uint32_t *offsets, unsigned size) {
#ifdef __AVX2__
#define WORD(lane) ((__m256i)splat(load_word(AT(lane), size)))
#define TWO(lane) _mm256_blend_epi32(WORD(lane), WORD((lane) + 1), 2 << (lane))
  return (chunk_t)_mm256_blend_epi32(_mm256_blend_epi32(TWO(0), TWO(2), 0x0c),
                                     _mm256_blend_epi32(TWO(4), TWO(6), 0xc0), 0xf0);
#else
  return (chunk_t){load_word(AT(0), size), load_word(AT(1), size), load_word(AT(2), size),
                   load_word(AT(3), size)};
#endif
}

// The first two lanes, and with AVX2 also the two that are four further on.
ALWAYS_INLINE chunk_t gather_pairs(const char *base, const uint32_t *offsets) {
#define PAIR(lane) HOST(set1_epi64x)((int64_t) * (const loose_u64 *)AT(lane))
#ifdef __AVX2__
  return (chunk_t)_mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(1), 0x0c),
                                     _mm256_blend_epi32(PAIR(4), PAIR(5), 0xc0), 0xf0);
#else
  return (chunk_t)_mm_unpacklo_epi64(PAIR(0), PAIR(1));
#endif
}

ALWAYS_INLINE chunk_t gather_quads(const char *base, const uint32_t *offsets) {
  __m128i first = _mm_loadu_si128((const __m128i *)AT(0));
#ifdef __AVX2__
  return (chunk_t)_mm256_inserti128_si256(_mm256_castsi128_si256(first),
                                          _mm_loadu_si128((const __m128i *)AT(4)), 1);
#else
  return (chunk_t)first;
#endif
}

ALWAYS_INLINE void gather(chunk_t words[4], const char *base, const uint32_t *offsets, unsigned size) {
  if (size == 8 || size == 12) {
    chunk_t first = gather_pairs(base, offsets), second = gather_pairs(base, offsets + 2);
    words[0] = low_halves(first, second);
    words[1] = high_halves(first, second);
    if (size == 12)
      words[2] = gather_words(base + 8, offsets, 4);
  } else if (size == 16) {
    chunk_t a = gather_quads(base, offsets), b = gather_quads(base, offsets + 1);
    chunk_t c = gather_quads(base, offsets + 2), d = gather_quads(base, offsets + 3);
    words[0] = low_halves(low_halves(a, b), low_halves(c, d));
    words[1] = low_halves(high_halves(a, b), high_halves(c, d));
    words[2] = high_halves(low_halves(a, b), low_halves(c, d));
    words[3] = high_halves(high_halves(a, b), high_halves(c, d));
  } else {
    words[0] = gather_words(base, offsets, size);
  }
}

// Offsets and words are read two at a time, as the host's loads are what limits this.
ALWAYS_INLINE void scatter(char *base, const uint32_t *offsets, const uint32_t *words, unsigned size) {
  _Pragma("GCC unroll 4") for (size_t lane = 0; lane < CHUNK_LANES; lane += 2) {
    const uint64_t places = *(const loose_u64 *)&offsets[lane], both = *(const loose_u64 *)&words[lane];
    const uint32_t first = both, second = both >> 32;
    store_lane(base + (uint32_t)places, size <= 4 ? &first : &words[lane], size);
    store_lane(base + (places >> 32), size <= 4 ? &second : &words[lane + 1], size);
  }
}

// A run is a chunk whose lanes' values follow each other in memory.
ALWAYS_INLINE bool moves_runs(unsigned size) {
  return size == 4 || size == 8 || (HAS_AVX2 && size < 4);
}

ALWAYS_INLINE void load_run(chunk_t words[4], const char *from, unsigned size) {
  const loose_chunk *chunks = (const loose_chunk *)from;
  if (size == 4) {
    words[0] = chunks[0];
  } else if (size == 8) {
    words[0] = in_joined_order(low_halves(chunks[0], chunks[1]));
    words[1] = in_joined_order(high_halves(chunks[0], chunks[1]));
  }
#ifdef __AVX2__
  if (size < 4)
    words[0] = (chunk_t)(size == 1 ? _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from))
                                   : _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from)));
#endif
}

ALWAYS_INLINE void store_run(char *to, const chunk_t *words, unsigned size) {
  loose_chunk *chunks = (loose_chunk *)to;
  if (size == 4) {
    chunks[0] = *words;
  } else if (size == 8) {
    chunks[0] = joined_first(in_joined_order(*words), in_joined_order(words[CHUNKS]));
    chunks[1] = joined_second(in_joined_order(*words), in_joined_order(words[CHUNKS]));
  }
#ifdef __AVX2__
  __m128i shorts = packed_shorts(*words & (size == 1 ? 0xff : 0xffff));
  if (size == 2)
    _mm_storeu_si128((__m128i *)to, shorts);
  else if (size == 1)
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(shorts, shorts));
#endif
}
