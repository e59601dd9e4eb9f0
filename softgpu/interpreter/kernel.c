#include "kernel.h"

#include "address_space.h"
#include "decoded_code.h"
#include "numbers.h"

// As LLVM's "User Guide for AMDGPU Backend" lays it out.
struct descriptor {
  uint32_t group_segment_size, private_segment_size, kernarg_size, reserved;
  int64_t entry_offset;
  uint32_t reserved_too[5], resources3, resources1, resources2;
  uint16_t properties;
  uint16_t preloaded_count : 7, first_preloaded : 9; // words of the arguments that go to scalar registers
  uint32_t reserved_last;
};

enum {
  USES_DYNAMIC_STACK = 1 << 11,
  WANTS_WAVE_OFFSET = 1 << 0,
  WANTS_WORKGROUP_X = 1 << 7,
  WANTS_WORKGROUP_INFO = 1 << 10,
  LDS_GRANULE = 512,
  SCRATCH_GRANULE = 16,
  DYNAMIC_STACK_SIZE = 16 << 10,
  MAX_PRELOADED = 16,
  PRELOAD_FALLBACK_SIZE = 256, // code for firmware that cannot preload arguments; in some releases it traps
};

static uint32_t divided_up(uint64_t value, uint32_t divisor) {
  return (value + divisor - 1) / divisor;
}

static void fill_item_ids(uint32_t *ids, const uint32_t size[3]) {
  for (uint32_t z = 0; z < size[2]; z++)
    for (uint32_t y = 0; y < size[1]; y++)
      for (uint32_t x = 0; x < size[0]; x++)
        *ids++ = x | y << 10 | z << 20;
}

static void fill_user_scalars(struct kernel *kernel, const struct descriptor *descriptor) {
  const struct {
    unsigned count;
    uint64_t values[2];
  } inputs[] = {{4, {(uint64_t)SWIZZLED_BUFFER << 32, UINT32_MAX}},
                {2, {(uintptr_t)&kernel->packet}},
                {2, {(uintptr_t)kernel->launch.queue}},
                {2, {kernel->packet.kernarg_address}},
                {2, {kernel->launch.dispatch_id}},
                {2, {0}}, // the base of flat scratch
                {1, {kernel->scratch_size}}};
  uint32_t *next = kernel->user_scalars;
  for (size_t i = 0; i < COUNT_OF(inputs); i++)
    if (descriptor->properties >> i & 1) {
      memcpy(next, inputs[i].values, inputs[i].count * sizeof *next);
      next += inputs[i].count;
    }
  if (descriptor->preloaded_count)
    memcpy(next, (const uint32_t *)kernel->packet.kernarg_address + descriptor->first_preloaded,
           descriptor->preloaded_count * sizeof *next);
}

static const char *read_sizes(struct kernel *kernel) {
  const struct dispatch_packet *packet = &kernel->packet;
  uint32_t size[3];
  uint64_t items = 1, count = 1;
  for (int i = 0; i < 3; i++) {
    size[i] = packet->workgroup_size[i];
    items *= size[i];
    if (items == 0 || items > (uint64_t)MAX_WAVES * LANES)
      return "a workgroup must have from 1 to 1024 work-items";
    kernel->workgroups[i] = divided_up(packet->grid_size[i], size[i]);
    if (__builtin_mul_overflow(count, kernel->workgroups[i], &count) || count > INT64_MAX)
      return "the grid has 2^63 workgroups or more";
  }
  kernel->workgroup_count = count;
  kernel->wave_count = divided_up(items, LANES);
  fill_item_ids((uint32_t *)kernel->item_ids, size);
  return NULL;
}

const char *kernel_prepare(struct kernel *kernel, const struct launch *launch) {
  *kernel = (struct kernel){.launch = *launch};
  memcpy(&kernel->packet, launch->packet, sizeof kernel->packet);
  kernel->launch.packet = &kernel->packet;

  struct descriptor descriptor;
  const struct decoded_code *code = launch->code;
  uint64_t offset = code ? kernel->packet.kernel_object - (uintptr_t)code->image : 0;
  if (!code || offset > code->size || code->size - offset < sizeof descriptor)
    return "its descriptor is not in a loaded code object";
  memcpy(&descriptor, code->image + offset, sizeof descriptor);
  if (descriptor.preloaded_count > MAX_PRELOADED)
    return "it wants more than 16 words of its arguments in registers";
  offset += descriptor.entry_offset + (descriptor.preloaded_count ? PRELOAD_FALLBACK_SIZE : 0);
  if (offset >= code->size || offset % 4)
    return "its first instruction is not in its code object";
  kernel->entry = offset;

  uint32_t lds = GREATER(kernel->packet.group_segment_size, descriptor.group_segment_size);
  uint32_t scratch = GREATER(kernel->packet.private_segment_size, descriptor.private_segment_size);
  if (lds > MAX_LDS_SIZE)
    return "it needs more than 64 KiB of LDS";
  if (scratch > MAX_SCRATCH_SIZE)
    return "it needs more than 128 KiB of scratch memory for each work-item";
  if (descriptor.properties & USES_DYNAMIC_STACK)
    scratch = GREATER(scratch, (uint32_t)DYNAMIC_STACK_SIZE);
  kernel->lds_size = divided_up(lds, LDS_GRANULE) * LDS_GRANULE;
  kernel->scratch_size = divided_up(scratch, SCRATCH_GRANULE) * SCRATCH_GRANULE;

  kernel->mode = (descriptor.resources1 >> 12 & 0xff) |
                 (descriptor.resources1 >> 21 & 1 ? MODE_DX10_CLAMP : 0) |
                 (descriptor.resources1 >> 23 & 1 ? MODE_IEEE : 0);
  kernel->system_scalars = descriptor.resources2;
  fill_user_scalars(kernel, &descriptor);
  const char *refusal = read_sizes(kernel);
  return refusal ? refusal : disassembler_open();
}

unsigned kernel_start_waves(const struct kernel *kernel, const uint32_t workgroup[3], struct wave *waves) {
  const struct dispatch_packet *packet = &kernel->packet;
  uint32_t size[3], items = 1;
  bool whole = true;
  for (int i = 0; i < 3; i++) {
    uint32_t left = packet->grid_size[i] - workgroup[i] * packet->workgroup_size[i];
    size[i] = LESSER(left, packet->workgroup_size[i]);
    items *= size[i];
    whole &= size[i] == packet->workgroup_size[i];
  }
  row_t edge_ids[MAX_WAVES];
  if (!whole)
    fill_item_ids(memset(edge_ids, 0, sizeof edge_ids), size);

  unsigned count = divided_up(items, LANES), wanted = kernel->system_scalars;
  for (unsigned i = 0; i < count; i++, items -= LANES) {
    struct wave *wave = &waves[i];
    memcpy(wave->scalars, kernel->user_scalars, sizeof kernel->user_scalars);
    uint32_t *next = &wave->scalars[wanted >> 1 & 31];
    for (int dimension = 0; dimension < 3; dimension++)
      if (wanted & WANTS_WORKGROUP_X << dimension)
        *next++ = workgroup[dimension];
    if (wanted & WANTS_WORKGROUP_INFO)
      *next++ = (uint32_t)(i == 0) << 31 | count;
    if (wanted & WANTS_WAVE_OFFSET)
      *next = 0;
    set_scalar_pair(wave, SCALAR_EXEC, items >= LANES ? ALL_LANES : (1ULL << items) - 1);
    memcpy(wave->rows[ROW_V0], whole ? kernel->item_ids[i] : edge_ids[i], sizeof(row_t));
    if (wave->mode != kernel->mode)
      wave_set_mode(wave, kernel->mode);
  }
  return count;
}
