#include "builtin_kernels.h"

#include "softgpu/base/objects.h"
#include "softgpu/memory/metadata.h"
#include "softgpu/memory/pages.h"
#include "transfers.h"

static const char prefix[] = "__amd_rocclr_";

union argument {
  char *pointer;
  uint64_t number, vector[4];
};

struct builtin {
  void (*run)(const union argument *arguments); // NULL if the arguments are not known
  struct argument_list arguments;
};

static void repeat(char *start, size_t size, const char *pattern, size_t pattern_size) {
  if (size < pattern_size)
    return;
  memcpy(start, pattern, pattern_size);
  for (size_t done = pattern_size; done < size; done *= 2)
    memcpy(start + done, start, done < size - done ? done : size - done);
}

// Older fills have a pointer for elements of 1, 2, 4, 8 and perhaps 16 bytes. All but one are NULL.
static int log_of_element_size(const union argument *starts, int count) {
  int log = 0;
  while (log < count - 1 && !starts[log].pointer)
    log++;
  return log;
}

static void fill_rows(const union argument *a, uint64_t rows, uint64_t pitch) {
  enum { PATTERN = 4, PATTERN_ELEMENTS, OFFSET, PATTERNS_PER_ROW };
  int log = log_of_element_size(a, PATTERN);
  size_t pattern_size = a[PATTERN_ELEMENTS].number << log;
  for (uint64_t row = 0; row < rows; row++)
    repeat(a[log].pointer + ((a[OFFSET].number + row * pitch) << log),
           a[PATTERNS_PER_ROW].number * pattern_size, a[PATTERN].pointer, pattern_size);
}

static void fill_2d(const union argument *a) {
  enum { ROWS = 8, PITCH };
  fill_rows(a, a[ROWS].number, a[PITCH].number);
}

static void fill_until_6_0(const union argument *a) {
  fill_rows(a, 1, 0);
}

static void fill_in_6_1(const union argument *a) {
  enum { PATTERN = 5, PATTERN_ELEMENTS, OFFSET, END };
  int log = log_of_element_size(a, PATTERN);
  char *start = a[log].pointer + (a[OFFSET].number << log);
  repeat(start, host_pointer(a[END].number) - start, a[PATTERN].pointer, a[PATTERN_ELEMENTS].number << log);
}

static void fill(const union argument *a) {
  enum { START, PATTERN, PATTERN_ELEMENTS, ELEMENT_SIZE, END };
  repeat(a[START].pointer, host_pointer(a[END].number) - a[START].pointer, a[PATTERN].pointer,
         a[PATTERN_ELEMENTS].number * a[ELEMENT_SIZE].number);
}

// Every copy starts with these, and most go on with the next three.
enum { FROM, TO, FROM_OFFSET, TO_OFFSET, COUNT };

static void copy_elements(const union argument *a, size_t offset_unit, size_t size) {
  memmove(a[TO].pointer + a[TO_OFFSET].number * offset_unit,
          a[FROM].pointer + a[FROM_OFFSET].number * offset_unit, size);
}

static void copy_until_6_0(const union argument *a) {
  enum { BYTEWISE = 8 };
  uint64_t count = a[COUNT].number, after_last_word = a[COUNT + 1].number;
  copy_elements(a, 1, after_last_word == BYTEWISE ? count : (count - 1) * sizeof(uint32_t) + after_last_word);
}

static void copy_in_6_1(const union argument *a) {
  copy_elements(a, 1, a[COUNT].number);
}

static void copy(const union argument *a) {
  memmove(a[TO].pointer, a[FROM].pointer, a[TO + 1].number);
}

static void copy_aligned(const union argument *a) {
  size_t unit = a[COUNT + 1].number;
  copy_elements(a, unit, a[COUNT].number * unit);
}

static hsa_pitched_ptr_t pitched(char *base, const uint64_t *rectangle, size_t unit) {
  enum { ROW_PITCH, PLANE_PITCH, OFFSET };
  return (hsa_pitched_ptr_t){base + rectangle[OFFSET] * unit, rectangle[ROW_PITCH] * unit,
                             rectangle[PLANE_PITCH] * unit};
}

static void copy_rectangle(const union argument *a) {
  enum { WIDTH, ROWS, PLANES, UNIT };
  const uint64_t *size = a[COUNT].vector;
  copy_box(&(struct box){pitched(a[TO].pointer, a[TO_OFFSET].vector, size[UNIT]),
                         pitched(a[FROM].pointer, a[FROM_OFFSET].vector, size[UNIT]),
                         size[WIDTH] * size[UNIT], size[ROWS], size[PLANES]});
}

static void write_value(const union argument *a) {
  enum { NARROW, WIDE, VALUE };
  if (a[NARROW].pointer)
    __atomic_store_n((uint32_t *)a[NARROW].pointer, (uint32_t)a[VALUE].number, __ATOMIC_RELEASE);
  else
    __atomic_store_n((uint64_t *)a[WIDE].pointer, a[VALUE].number, __ATOMIC_RELEASE);
}

static const struct {
  const char *name, *types;
  void (*run)(const union argument *arguments);
} known[] = {
    {"fillBufferAligned.kd", "ppppp488", fill_until_6_0},
    {"fillBufferAligned.kd", "pppppp4884", fill_in_6_1},
    {"fillBufferAligned.kd", "pp4484", fill},
    {"fillBufferAligned.kd", "pp44844", fill},
    {"fillBufferAligned2D.kd", "ppppp48888", fill_2d},
    {"copyBuffer.kd", "pp8884", copy_until_6_0},
    {"copyBuffer.kd", "pp8884484", copy_in_6_1},
    {"copyBuffer.kd", "pp84484", copy},
    {"copyBuffer.kd", "pp844844", copy},
    {"copyBufferAligned.kd", "pp8884", copy_aligned},
    {"copyBufferRect.kd", "ppvvv", copy_rectangle},
    {"copyBufferRectAligned.kd", "ppvvv", copy_rectangle},
    {"streamOpsWrite.kd", "pp88", write_value},
    {"streamOpsWrite.kd", "pp8", write_value},
};

static bool has_prefix(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool kernel_copies_or_fills(const struct kernel *kernel) {
  if (!has_prefix(kernel->name, prefix))
    return false;
  const char *name = kernel->name + strlen(prefix);
  return has_prefix(name, "copy") || has_prefix(name, "fill") || has_prefix(name, "streamOpsWrite");
}

static struct builtin *recognise(const struct kernel *kernel) {
  struct builtin *builtin = NEW(struct builtin, .run = NULL);
  bool is_described = metadata_arguments(&kernel->executable->image, kernel->name, &builtin->arguments);
  for (size_t i = 0; is_described && i < sizeof known / sizeof *known; i++)
    if (strcmp(kernel->name + strlen(prefix), known[i].name) == 0 &&
        strcmp(builtin->arguments.types, known[i].types) == 0)
      builtin->run = known[i].run;
  if (!builtin->run)
    log_line("%s has the unknown arguments %s, and is interpreted", kernel->name, builtin->arguments.types);
  return builtin;
}

const struct builtin *builtin_for(struct kernel *kernel) {
  if (!kernel->builtin && kernel_copies_or_fills(kernel))
    kernel->builtin = recognise(kernel);
  return kernel->builtin && kernel->builtin->run ? kernel->builtin : NULL;
}

void builtin_run(const struct builtin *builtin, const char *arguments) {
  union argument values[MAX_ARGUMENTS];
  for (size_t i = 0; builtin->arguments.types[i]; i++) {
    char type = builtin->arguments.types[i];
    values[i].number = 0;
    memcpy(&values[i], arguments + builtin->arguments.offsets[i], type == '4' ? 4 : type == 'v' ? 32 : 8);
    if (type == 'p')
      values[i].pointer = host_pointer(values[i].number);
  }
  builtin->run(values);
}
