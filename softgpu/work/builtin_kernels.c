// Two kernels changed their arguments after HIP 6.0 but kept their names, so we tell by the values.
#include "builtin_kernels.h"

#include "transfers.h"

#include <stdalign.h>

struct fill {
  char *start;
  const char *pattern;
  uint32_t pattern_elements, element_size;
  char *end;
};

// The plain fill up to HIP 6.0, and the one for rows in every release.
struct typed_fill {
  char *start_by_type[4]; // for elements of 1, 2, 4 and 8 bytes; all but one are NULL
  const char *pattern;
  uint32_t pattern_elements;
  uint64_t offset, patterns_per_row;
  uint64_t rows, pitch; // only when filling rows
};

struct copy {
  const char *source;
  char *destination;
  uint64_t size;
  uint32_t remainder, element_size;
  char *end_of_elements;
};

// The plain copy up to HIP 6.0, and the aligned one.
struct offset_copy {
  const char *source;
  char *destination;
  uint64_t source_offset, destination_offset, count;
  uint32_t detail; // aligned: the size of an element; plain: BYTEWISE, or the bytes after the last word
};
enum { BYTEWISE = 8 };

struct rectangle {
  alignas(32) uint64_t row_pitch;
  uint64_t plane_pitch, offset;
};

struct rectangle_copy {
  const char *source;
  char *destination;
  struct rectangle from, to;
  uint64_t width, rows, planes, element_size;
};

struct value_write {
  uint32_t *narrow;
  uint64_t *wide;
  uint64_t value;
};

static void repeat(char *start, size_t size, const char *pattern, size_t pattern_size) {
  if (size < pattern_size)
    return;
  memcpy(start, pattern, pattern_size);
  for (size_t done = pattern_size; done < size; done *= 2)
    memcpy(start + done, start, done < size - done ? done : size - done);
}

static void fill_rows(const struct typed_fill *fill, uint64_t rows, uint64_t pitch) {
  int type = 0;
  while (type < 3 && !fill->start_by_type[type])
    type++;
  size_t pattern_size = (size_t)fill->pattern_elements << type;
  for (uint64_t row = 0; row < rows; row++)
    repeat(fill->start_by_type[type] + ((fill->offset + row * pitch) << type),
           fill->patterns_per_row * pattern_size, fill->pattern, pattern_size);
}

static void run_fill(const void *arguments) {
  const struct fill *fill = arguments;
  if (fill->start && fill->pattern)
    repeat(fill->start, fill->end - fill->start, fill->pattern,
           (size_t)fill->pattern_elements * fill->element_size);
  else
    fill_rows(arguments, 1, 0);
}

static void run_fill_2d(const void *arguments) {
  const struct typed_fill *fill = arguments;
  fill_rows(fill, fill->rows, fill->pitch);
}

static void run_copy(const void *arguments) {
  const struct copy *copy = arguments;
  if ((copy->element_size == 4 || copy->element_size == 16) &&
      copy->end_of_elements == copy->destination + copy->size - copy->remainder) {
    memmove(copy->destination, copy->source, copy->size);
    return;
  }
  const struct offset_copy *old = arguments;
  size_t size = old->detail == BYTEWISE ? old->count : (old->count - 1) * sizeof(uint32_t) + old->detail;
  memmove(old->destination + old->destination_offset, old->source + old->source_offset, size);
}

static void run_aligned_copy(const void *arguments) {
  const struct offset_copy *copy = arguments;
  size_t unit = copy->detail;
  memmove(copy->destination + copy->destination_offset * unit, copy->source + copy->source_offset * unit,
          copy->count * unit);
}

static void run_rectangle_copy(const void *arguments) {
  struct rectangle_copy copy;
  memcpy(&copy, arguments, sizeof copy); // HIP aligns the arguments to less than this structure needs
  size_t unit = copy.element_size;
  copy_box(&(struct box){
      .to = {copy.destination + copy.to.offset * unit, copy.to.row_pitch * unit, copy.to.plane_pitch * unit},
      .from = {(char *)copy.source + copy.from.offset * unit, copy.from.row_pitch * unit,
               copy.from.plane_pitch * unit},
      .width = copy.width * unit,
      .rows = copy.rows,
      .planes = copy.planes,
  });
}

static void run_value_write(const void *arguments) {
  const struct value_write *write = arguments;
  if (write->narrow)
    __atomic_store_n(write->narrow, (uint32_t)write->value, __ATOMIC_RELEASE);
  else
    __atomic_store_n(write->wide, write->value, __ATOMIC_RELEASE);
}

builtin_kernel *find_builtin_kernel(const char *name) {
  static const char prefix[] = "__amd_rocclr_";
  static const struct {
    const char *name;
    builtin_kernel *run;
  } builtins[] = {
      {"fillBufferAligned.kd", run_fill},
      {"fillBufferAligned2D.kd", run_fill_2d},
      {"copyBuffer.kd", run_copy},
      {"copyBufferAligned.kd", run_aligned_copy},
      {"copyBufferRect.kd", run_rectangle_copy},
      {"copyBufferRectAligned.kd", run_rectangle_copy},
      {"streamOpsWrite.kd", run_value_write},
  };

  if (strncmp(name, prefix, strlen(prefix)) != 0)
    return NULL;
  for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
    if (strcmp(name + strlen(prefix), builtins[i].name) == 0)
      return builtins[i].run;
  return NULL;
}
