#include "transfers.h"

#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"
#include "softgpu/memory/pages.h"
#include "softgpu/signals/signals.h"

#include <sys/queue.h>

struct transfer {
  TAILQ_ENTRY(transfer) link;
  struct box box;
  hsa_signal_t completion;
  uint32_t dependency_count;
  hsa_signal_t dependencies[];
};

static TAILQ_HEAD(, transfer) transfers = TAILQ_HEAD_INITIALIZER(transfers);

hsa_pitched_ptr_t moved(hsa_pitched_ptr_t place, size_t x, size_t row, size_t plane) {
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
  uint64_t start_time = nanoseconds_now();
  monitor_begin_work();
  copy_box(&transfer->box);
  monitor_end_work();
  signal_complete(transfer->completion, start_time);
  free(transfer);
  return true;
}

void transfers_add(struct box box, uint32_t count, const hsa_signal_t *dependencies,
                   hsa_signal_t completion) {
  struct transfer *transfer = allocated(malloc(sizeof *transfer + count * sizeof *dependencies));
  box.to.base = host_pointer((uintptr_t)box.to.base);
  box.from.base = host_pointer((uintptr_t)box.from.base);
  *transfer = (struct transfer){.box = box, .completion = completion, .dependency_count = count};
  for (uint32_t i = 0; i < count; i++)
    transfer->dependencies[i] = dependencies[i];
  TAILQ_INSERT_TAIL(&transfers, transfer, link);
}
