#include "shim/kernels/refusals.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/model.h"
#include "shim/errors/runtime_slots.h"
#include "shim/errors/thread_errors.h"
#include "shim/loader/platform_calls.h"
#include "shim/output/launch.h"
#include "shim/records/entries.h"

// HIP and CUDA agree on these numbers.
enum {
  INVALID_VALUE = 1,
  INVALID_CONFIGURATION = 9,
  NO_CODE_FOR_GPU = 209,
  OUT_OF_RESOURCES = 701,
  LAUNCH_FAILURE = 719
};

// Every card of either maker has these limits.
enum { MAX_THREADS = 1024, CUDA_MAX_BLOCK_DEPTH = 64, CUDA_MAX_GRID_HEIGHT = 65535 };

enum { MAX_REASON = 128 };

static bool is_empty(const uint32_t sizes[3]) {
  return !sizes[0] || !sizes[1] || !sizes[2];
}

static uint64_t threads_of(const struct record_shape *shape) {
  uint64_t threads = 0;
  return __builtin_mul_overflow((uint64_t)shape->block[0] * shape->block[1], shape->block[2], &threads)
             ? UINT64_MAX
             : threads;
}

// Each of these returns whether it has found a reason.

static bool exceeds_grid(const struct record_shape *shape, char *reason) {
  for (int i = 0; i < 3; i++) {
    uint64_t size = COUNTS_WORK_ITEMS ? (uint64_t)shape->grid[i] * shape->block[i] : shape->grid[i];
    uint64_t limit = COUNTS_WORK_ITEMS ? UINT32_MAX : i == 0 ? INT32_MAX : CUDA_MAX_GRID_HEIGHT;
    if (size > limit)
      return snprintf(reason, MAX_REASON, "%" PRIu64 " %s in %c; the card allows %" PRIu64, size,
                      COUNTS_WORK_ITEMS ? "work-items" : "blocks", "xyz"[i], limit);
  }
  return false;
}

static bool exceeds_card(const struct record_shape *shape, char *reason) {
  if (is_empty(shape->grid) || is_empty(shape->block))
    return snprintf(reason, MAX_REASON, "the %s is empty", is_empty(shape->grid) ? "grid" : "block");
  if (threads_of(shape) > MAX_THREADS)
    return snprintf(reason, MAX_REASON, "%" PRIu64 " threads; the card allows %d", threads_of(shape),
                    MAX_THREADS);
  if (!COUNTS_WORK_ITEMS && shape->block[2] > CUDA_MAX_BLOCK_DEPTH)
    return snprintf(reason, MAX_REASON, "%" PRIu32 " threads in z; the card allows %d", shape->block[2],
                    CUDA_MAX_BLOCK_DEPTH);
  return exceeds_grid(shape, reason);
}

static bool exceeds_kernel(const struct launch_arguments *launch, char *reason) {
  struct kernel_limits limits = {0};
  thread_errors_set_aside();
  bool is_known = platform_kernel_limits(launch->kernel, launch->is_handle, &limits) && limits.threads > 0;
  runtime_slots_take();
  thread_errors_resume();
  if (is_known && threads_of(&launch->shape) > (uint64_t)limits.threads)
    return snprintf(reason, MAX_REASON, "%" PRIu64 " threads; %s %d", threads_of(&launch->shape),
                    limits.threads_are_limited_by, limits.threads);
  if (is_known && limits.shared_bytes > 0 && launch->shared_bytes > (uint64_t)limits.shared_bytes)
    return snprintf(reason, MAX_REASON, "%" PRIu64 " bytes of dynamic shared memory; this kernel can have %d",
                    launch->shared_bytes, limits.shared_bytes);
  return false;
}

void refusal_record(const struct call *call, int error) {
  struct launch_arguments launch = launch_arguments_of(call);
  uint64_t key = entries_key(RECORD_REFUSAL, call->failure, 0);
  if (!launch.has_shape || !call->failure || call->is_made_up || call->failure_flags & FAILURE_FAULT ||
      entries_recall(key))
    return;
  char reason[MAX_REASON] = "";
  bool may_break_a_limit = error == INVALID_VALUE || error == ERROR_OUT_OF_MEMORY ||
                           error == INVALID_CONFIGURATION || error == OUT_OF_RESOURCES ||
                           error == LAUNCH_FAILURE;
  if (error == NO_CODE_FOR_GPU)
    snprintf(reason, sizeof reason, "the kernel has no code for this GPU");
  else if (may_break_a_limit && !exceeds_card(&launch.shape, reason) && launch.kernel)
    exceeds_kernel(&launch, reason);
  struct record_refusal refusal = {
      .failure = call->failure, .shape = launch.shape, .shared_bytes = launch.shared_bytes};
  entries_remember(key, entries_intern(&(struct record_content){.type = RECORD_REFUSAL,
                                                                .structure = &refusal,
                                                                .size = sizeof refusal,
                                                                .identifying_size = sizeof refusal.failure,
                                                                .strings = {reason}}));
}
