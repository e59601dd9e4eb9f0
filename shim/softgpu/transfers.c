#include "transfers.h"

#include "agents.h"
#include "objects.h"
#include "scheduler.h"
#include "signals.h"

#include <sys/queue.h>

struct transfer {
  TAILQ_ENTRY(transfer) link;
  struct box box;
  hsa_signal_t completion;
  uint32_t dependency_count;
  hsa_signal_t dependencies[];
};

hsa_status_t copy_on_engine(void *dst, hsa_agent_t dst_agent, const void *src, hsa_agent_t src_agent,
                            size_t size, uint32_t count, const hsa_signal_t *dependencies,
                            hsa_signal_t completion, int engine, bool force)
    EXPORTED_AS(hsa_amd_memory_async_copy_on_engine);
hsa_status_t free_engines(hsa_agent_t dst_agent, hsa_agent_t src_agent, uint32_t *mask)
    EXPORTED_AS(hsa_amd_memory_copy_engine_status);
hsa_status_t preferred_engines(hsa_agent_t dst_agent, hsa_agent_t src_agent, uint32_t *mask)
    EXPORTED_AS(hsa_amd_memory_get_preferred_copy_engine);

static TAILQ_HEAD(, transfer) transfers = TAILQ_HEAD_INITIALIZER(transfers);

static hsa_pitched_ptr_t moved(hsa_pitched_ptr_t place, size_t x, size_t row, size_t plane) {
  place.base = (char *)place.base + x + row * place.pitch + plane * place.slice;
  return place;
}

void copy_box(const struct box *box) {
  for (size_t plane = 0; plane < box->planes; plane++)
    for (size_t row = 0; row < box->rows; row++)
      memmove(moved(box->to, 0, row, plane).base, moved(box->from, 0, row, plane).base, box->width);
}

bool transfers_advance(void) {
  struct transfer *transfer = TAILQ_FIRST(&transfers);
  while (transfer && !signals_done(transfer->dependencies, transfer->dependency_count))
    transfer = TAILQ_NEXT(transfer, link);
  if (!transfer)
    return false;
  TAILQ_REMOVE(&transfers, transfer, link);
  copy_box(&transfer->box);
  signal_complete(transfer->completion);
  free(transfer);
  return true;
}

static hsa_status_t submit(struct box box, uint32_t count, const hsa_signal_t *dependencies,
                           hsa_signal_t completion) {
  struct transfer *transfer = allocated(malloc(sizeof *transfer + count * sizeof *dependencies));
  *transfer = (struct transfer){.box = box, .completion = completion, .dependency_count = count};
  for (uint32_t i = 0; i < count; i++)
    transfer->dependencies[i] = dependencies[i];

  scheduler_lock();
  TAILQ_INSERT_TAIL(&transfers, transfer, link);
  scheduler_run();
  scheduler_unlock();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t size) {
  memmove(dst, src, size);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
                                       hsa_agent_t src_agent, size_t size, uint32_t count,
                                       const hsa_signal_t *dependencies, hsa_signal_t completion) {
  struct box box = {.to.base = dst, .from.base = (void *)src, .width = size, .rows = 1, .planes = 1};
  return submit(box, count, dependencies, completion);
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *dst, const hsa_dim3_t *dst_offset,
                                            const hsa_pitched_ptr_t *src, const hsa_dim3_t *src_offset,
                                            const hsa_dim3_t *range, hsa_agent_t copy_agent,
                                            hsa_amd_copy_direction_t direction, uint32_t count,
                                            const hsa_signal_t *dependencies, hsa_signal_t completion) {
  struct box box = {
      .to = moved(*dst, dst_offset->x, dst_offset->y, dst_offset->z),
      .from = moved(*src, src_offset->x, src_offset->y, src_offset->z),
      .width = range->x,
      .rows = range->y,
      .planes = range->z,
  };
  return submit(box, count, dependencies, completion);
}

hsa_status_t copy_on_engine(void *dst, hsa_agent_t dst_agent, const void *src, hsa_agent_t src_agent,
                            size_t size, uint32_t count, const hsa_signal_t *dependencies,
                            hsa_signal_t completion, int engine, bool force) {
  return hsa_amd_memory_async_copy(dst, dst_agent, src, src_agent, size, count, dependencies, completion);
}

hsa_status_t free_engines(hsa_agent_t dst_agent, hsa_agent_t src_agent, uint32_t *mask) {
  return ANSWER(mask, uint32_t, (1 << COPY_ENGINES) - 1);
}

hsa_status_t preferred_engines(hsa_agent_t dst_agent, hsa_agent_t src_agent, uint32_t *mask) {
  return ANSWER(mask, uint32_t, 1);
}
