#include "kernel.h"

#include "buffers.h"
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
  WANTS_WAVES_OF_32 = 1 << 10,
  USES_DYNAMIC_STACK = 1 << 11,
  SATURATES_HALVES = 1 << 26,
  WANTS_WAVE_OFFSET = 1 << 0,
  WANTS_WORKGROUP_X = 1 << 7,
  WANTS_WORKGROUP_INFO = 1 << 10,
  SCRATCH_GRANULE = 16,
  DYNAMIC_STACK_SIZE = 16 << 10,
  MAX_PRELOADED = 16,
  PRELOAD_FALLBACK_SIZE = 256, // code for firmware that cannot preload arguments; in some releases it traps
};

static uint32_t divided_up(uint64_t value, uint32_t divisor) {
  return (value + divisor - 1) / divisor;
}

// Ten bits for each dimension. Those that the kernel does not ask for are 0, and it relies on that.
static void fill_item_ids(const struct dispatched_kernel *kernel, uint32_t *ids, const uint32_t size[3]) {
  const uint32_t wanted = low_bits(UINT32_MAX, 10 + 10 * LESSER(kernel->system_scalars >> 11 & 3, 2));
  for (uint32_t z = 0; z < size[2]; z++)
    for (uint32_t y = 0; y < size[1]; y++)
      for (uint32_t x = 0; x < size[0]; x++)
        *ids++ = (x | y << 10 | z << 20) & wanted;
}

static void fill_user_scalars(struct dispatched_kernel *kernel, const struct descriptor *descriptor) {
  const struct {
    unsigned count;
    uint64_t values[2];
  } inputs[] = {{4, {(uint64_t)SCRATCH_BUFFER << 32, UINT32_MAX}},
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

static const char *read_sizes(struct dispatched_kernel *kernel) {
  const struct dispatch_packet *packet = &kernel->packet;
  uint32_t size[3];
  uint64_t items = 1, count = 1;
  for (int i = 0; i < 3; i++) {
    size[i] = packet->workgroup_size[i];
    items *= size[i];
    if (items == 0 || items > MAX_WORKGROUP_SIZE)
      return "a workgroup must have from 1 to 1024 work-items";
    kernel->workgroups[i] = divided_up(packet->grid_size[i], size[i]);
    if (__builtin_mul_overflow(count, kernel->workgroups[i], &count) || count > INT64_MAX)
      return "the grid has 2^63 workgroups or more";
  }
  kernel->workgroup_count = count;
  kernel->wave_count = divided_up(items, kernel->wave_size);
  fill_item_ids(kernel, kernel->item_ids, size);
  return NULL;
}

static const char *read_memory_sizes(struct dispatched_kernel *kernel, const struct descriptor *descriptor) {
  kernel->lds_size = GREATER(kernel->packet.group_segment_size, descriptor->group_segment_size);
  uint32_t scratch = GREATER(kernel->packet.private_segment_size, descriptor->private_segment_size);
  if (kernel->lds_size > MAX_LDS_SIZE)
    return "it needs more than 64 KiB of LDS";
  if (scratch > MAX_SCRATCH_SIZE)
    return "it needs more than 128 KiB of scratch memory for each work-item";
  if (descriptor->properties & USES_DYNAMIC_STACK)
    scratch = GREATER(scratch, (uint32_t)DYNAMIC_STACK_SIZE);
  kernel->scratch_size = divided_up(scratch, SCRATCH_GRANULE) * SCRATCH_GRANULE;
  return NULL;
}

static const char *read_descriptor(struct dispatched_kernel *kernel, struct descriptor *descriptor) {
  const struct decoded_code *code = kernel->launch.code;
  uint64_t offset = code ? kernel->packet.kernel_object - (uintptr_t)code->image : 0;
  if (!code || offset > code->size || code->size - offset < sizeof *descriptor)
    return "its descriptor is not in a loaded code object";
  memcpy(descriptor, code->image + offset, sizeof *descriptor);
  if (descriptor->preloaded_count > MAX_PRELOADED)
    return "it wants more than 16 words of its arguments in registers";
  offset += descriptor->entry_offset + (descriptor->preloaded_count ? PRELOAD_FALLBACK_SIZE : 0);
  if (offset >= code->size || offset % 4)
    return "its first instruction is not in its code object";
  kernel->entry = offset;
  kernel->wave_size = descriptor->properties & WANTS_WAVES_OF_32 ? 32 : 64;
  kernel->mode = (descriptor->resources1 >> 12 & 0xff) |
                 (descriptor->resources1 >> 21 & 1 ? MODE_DX10_CLAMP : 0) |
                 (descriptor->resources1 >> 23 & 1 ? MODE_IEEE : 0);
  kernel->system_scalars = descriptor->resources2;
  const char *reason = read_memory_sizes(kernel, descriptor);
  return reason ? reason : read_sizes(kernel);
}

struct refusal kernel_prepare(struct dispatched_kernel *kernel, const struct launch *launch) {
  *kernel = (struct dispatched_kernel){.launch = *launch};
  memcpy(&kernel->packet, launch->packet, sizeof kernel->packet);
  kernel->launch.packet = &kernel->packet;

  struct descriptor descriptor;
  const char *reason = read_descriptor(kernel, &descriptor);
  if (reason)
    return (struct refusal){KERNEL_FAULT_LAUNCH, reason};
  reason = descriptor.resources1 & SATURATES_HALVES ? "its mode FP16_OVFL is not built"
                                                    : why_undecodable(launch->code);
  if (!reason) {
    kernel->architecture = launch->code->target->architecture;
    fill_user_scalars(kernel, &descriptor);
  }
  return (struct refusal){KERNEL_FAULT_NOT_BUILT, reason};
}

static void set_scalars(const struct dispatched_kernel *kernel, struct wave *wave) {
  const uint32_t wanted = kernel->system_scalars;
  memcpy(wave->scalars, kernel->user_scalars, sizeof kernel->user_scalars);
  uint32_t *next = &wave->scalars[wanted >> 1 & 31];
  for (int dimension = 0; dimension < 3; dimension++)
    if (wanted & WANTS_WORKGROUP_X << dimension)
      *next++ = wave->group->id[dimension];
  if (wanted & WANTS_WORKGROUP_INFO)
    *next++ = (uint32_t)(wave->number == 0) << 31 | wave->number << 20 | wave->group->wave_count;
  if (wanted & WANTS_WAVE_OFFSET)
    *next = 0;
}

// RDNA2 has a register for each dimension.
static void set_item_ids(const struct dispatched_kernel *kernel, struct wave *wave, const uint32_t *ids) {
  enum { HALF = LANES / 2 };
  if (kernel->architecture == RDNA2) {
    for (unsigned dimension = 0; dimension <= LESSER(kernel->system_scalars >> 11 & 3, 2); dimension++)
      for (unsigned lane = 0; lane < wave->size; lane++)
        wave->rows[ROW_V0 + dimension][lane] = ids[lane] >> 10 * dimension & 0x3ff;
    return;
  }
  memcpy(wave->rows[ROW_V0], ids, HALF * sizeof *ids);
  if (wave->size == LANES)
    memcpy(wave->rows[ROW_V0] + HALF, ids + HALF, HALF * sizeof *ids);
}

void kernel_start_waves(const struct dispatched_kernel *kernel, struct group_shared *group) {
  const struct dispatch_packet *packet = &kernel->packet;
  uint32_t items = 1;
  bool whole = true;
  for (int i = 0; i < 3; i++) {
    uint32_t left = packet->grid_size[i] - group->id[i] * packet->workgroup_size[i];
    group->shape[i] = LESSER(left, packet->workgroup_size[i]);
    items *= group->shape[i];
    whole &= group->shape[i] == packet->workgroup_size[i];
  }
  uint32_t edge_ids[MAX_WORKGROUP_SIZE];
  if (!whole)
    fill_item_ids(kernel, memset(edge_ids, 0, sizeof edge_ids), group->shape);

  group->wave_count = whole ? kernel->wave_count : divided_up(items, kernel->wave_size);
  for (size_t i = 0; i < group->wave_count; i++, items -= kernel->wave_size) {
    struct wave *wave = &group->waves[i];
    set_scalars(kernel, wave);
    set_scalar_pair(wave, SCALAR_EXEC, items >= wave->size ? wave->all_lanes : (1ULL << items) - 1);
    set_item_ids(kernel, wave, (whole ? kernel->item_ids : edge_ids) + i * wave->size);
    if (wave->mode != kernel->mode)
      wave_set_mode(wave, kernel->mode);
  }
}
