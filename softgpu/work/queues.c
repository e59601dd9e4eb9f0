#include "queues.h"

#include "builtin_kernels.h"
#include "kernel_runs.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"
#include "softgpu/base/observer.h"
#include "softgpu/card/card.h"
#include "softgpu/memory/history.h"
#include "softgpu/memory/pages.h"
#include "softgpu/signals/signals.h"

#include <hsa/amd_hsa_queue.h>
#include <stdatomic.h>
#include <sys/queue.h>

// All kinds have the header and the completion signal in the same places.
union packet {
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  hsa_amd_barrier_value_packet_t value_barrier;
};

struct queue {
  union {
    hsa_queue_t public;
    amd_queue_t amd;
    char page[PAGE_BYTES]; // HIP reaches into what follows, which varies by release
  };
  atomic_uint_least64_t read_index, write_index;
  uint64_t interrupted_before; // kernels with a lower index do not run
  enum { READY, COPYING, KERNEL_STARTED } state;
  uint64_t start_time;
  struct kernel_run run;
  struct submission *submissions;
  LIST_ENTRY(queue) link;
};

// How releases after 7.2 ask for a queue.
struct queue_request {
  uint16_t version, flags;
  uint8_t engine;
  uint32_t bytes, priority;
  void (*callback)(hsa_status_t, hsa_queue_t *, void *);
  void *data;
  hsa_queue_t *created;
  const uint32_t *compute_unit_mask;
  uint32_t type, rest[11];
};
enum { COMPUTE_ENGINE };

hsa_status_t create_queues(hsa_agent_t agent, struct queue_request *requests, uint32_t count)
    EXPORTED_AS(hsa_amd_queue_create);
hsa_status_t queue_info(const hsa_queue_t *queue, int attribute, void *value)
    EXPORTED_AS(hsa_amd_queue_get_info);

static LIST_HEAD(, queue) queues;

static struct queue *queue_of(const hsa_queue_t *public) {
  return (struct queue *)public;
}

// HIP takes a packet's index before the ring has room for it, so there are twice as many of these.
static struct submission *submission_at(const struct queue *queue, uint64_t index) {
  return &queue->submissions[index % (2 * (uint64_t)queue->public.size)];
}

// With no mark, the packet may be written long after its HIP call, and so after a free that followed that.
static void note_submissions(const struct queue *queue, uint64_t first, uint64_t end) {
  softhsa_mark mark = observer_marks_launch();
  struct submission submission = {mark, mark ? history_next_time() : 0};
  for (uint64_t index = first; index < end; index++)
    *submission_at(queue, index) = submission;
}

static void dispatch(struct queue *queue, const hsa_kernel_dispatch_packet_t *packet) {
  bool is_stopped = queue->run.faulted || queue->read_index < queue->interrupted_before;
  bool is_skipped = *card()->why_kernels_are_skipped;
  struct kernel *kernel = kernel_at(packet->kernel_object);
  if (!kernel && (is_stopped || is_skipped))
    return;
  if (!kernel)
    fatal("a launch names the kernel at %p, which is not loaded", (void *)packet->kernel_object);
  log_line("dispatch %s, grid %u, block %u", kernel->name, packet->grid_size_x, packet->workgroup_size_x);
  const struct builtin *builtin = builtin_for(kernel);
  if (builtin) {
    queue->state = COPYING;
    monitor_begin_work();
    builtin_run(builtin, packet->kernarg_address);
    monitor_end_work();
    queue->state = READY;
  } else if (!is_stopped && (!is_skipped || kernel_copies_or_fills(kernel))) {
    queue->state = KERNEL_STARTED;
    kernel_run_start(&queue->run, kernel, packet, queue->read_index,
                     *submission_at(queue, queue->read_index));
  }
}

static bool value_reached(const hsa_amd_barrier_value_packet_t *packet) {
  if (packet->header.AmdFormat != HSA_AMD_PACKET_TYPE_BARRIER_VALUE || !packet->signal.handle)
    return true;
  return condition_holds(signal_value(packet->signal) & packet->mask, packet->cond, packet->value);
}

// Returns false if the packet has to wait, is under way, or is still being written.
static bool execute(struct queue *queue, const union packet *packet) {
  if (queue->state != READY)
    return queue->state == KERNEL_STARTED && !queue->run.grid;
  queue->start_time = nanoseconds_now();
  uint16_t header = __atomic_load_n(&packet->barrier.header, __ATOMIC_ACQUIRE);
  switch (header & ((1 << HSA_PACKET_HEADER_WIDTH_TYPE) - 1)) {
  case HSA_PACKET_TYPE_INVALID: return false;
  case HSA_PACKET_TYPE_KERNEL_DISPATCH: dispatch(queue, &packet->dispatch); return queue->state == READY;
  case HSA_PACKET_TYPE_BARRIER_AND:
    return signals_done(packet->barrier.dep_signal, sizeof packet->barrier.dep_signal / sizeof(hsa_signal_t));
  case HSA_PACKET_TYPE_VENDOR_SPECIFIC: return value_reached(&packet->value_barrier);
  default: return true;
  }
}

static bool advance(struct queue *queue) {
  if (queue->read_index == queue->write_index)
    return false;
  union packet *packet = (union packet *)queue->public.base_address + queue->read_index % queue->public.size;
  if (!execute(queue, packet))
    return false;
  queue->state = READY;
  hsa_signal_t completion = packet->barrier.completion_signal;
  __atomic_store_n(&packet->barrier.header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
  queue->read_index++;
  signal_complete(completion, queue->start_time);
  return true;
}

bool queues_advance(void) {
  for (struct queue *queue = LIST_FIRST(&queues); queue; queue = LIST_NEXT(queue, link))
    if (advance(queue))
      return true;
  return false;
}

void queues_interrupt(const char *reason) {
  for (struct queue *queue = LIST_FIRST(&queues); queue; queue = LIST_NEXT(queue, link)) {
    const struct kernel *kernel = queue->run.dispatch.kernel;
    if (reason && queue->run.grid && !queue->run.ending)
      print_line("kernel %.*s is interrupted, as %s", kernel_name_length(kernel), kernel->name, reason);
    queue->interrupted_before = queue->write_index;
    kernel_run_interrupt(&queue->run);
  }
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_segment_size, uint32_t group_segment_size,
                              hsa_queue_t **created) {
  static uint64_t next_id;
  if (!size)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  union packet *ring = allocated(aligned_alloc(PAGE_BYTES, whole_pages(size * sizeof *ring)));
  for (uint32_t i = 0; i < size; i++)
    ring[i] = (union packet){.barrier.header = HSA_PACKET_TYPE_INVALID};

  struct queue *queue = allocated(aligned_alloc(PAGE_BYTES, whole_pages(sizeof *queue)));
  memset(queue, 0, sizeof *queue);
  queue->amd.group_segment_aperture_base_hi = SHARED_APERTURE_HIGH;
  queue->amd.private_segment_aperture_base_hi = PRIVATE_APERTURE_HIGH;
  queue->submissions = allocated(calloc(2 * (size_t)size, sizeof *queue->submissions));
  queue->run.route = (struct fault_route){agent, &queue->public, callback, data};
  queue->public = (hsa_queue_t){
      .type = type, .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH, .base_address = ring, .size = size};
  hsa_signal_create(0, 0, NULL, &queue->public.doorbell_signal);

  monitor_lock();
  queue->public.id = next_id++;
  LIST_INSERT_HEAD(&queues, queue, link);
  address_map_add((struct range){.kind = RANGE_INTERNAL, .base = queue->page, .size = PAGE_BYTES});
  monitor_unlock();
  *created = &queue->public;
  return HSA_STATUS_SUCCESS;
}

// HIP does without queues for the copy engines.
hsa_status_t create_queues(hsa_agent_t agent, struct queue_request *requests, uint32_t count) {
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (struct queue_request *request = requests; request < requests + count; request++) {
    request->created = NULL;
    if (request->version == 1 && request->engine == COMPUTE_ENGINE)
      hsa_queue_create(agent, request->bytes / sizeof(union packet), request->type, request->callback,
                       request->data, 0, 0, &request->created);
    if (!request->created)
      status = HSA_STATUS_ERROR_INVALID_QUEUE_CREATION;
  }
  return status;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) {
  if (!queue)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  monitor_lock();
  monitor_pause_work();
  LIST_REMOVE(queue_of(queue), link);
  kernel_run_interrupt(&queue_of(queue)->run);
  while (queue_of(queue)->run.grid)
    monitor_wait_for_change(NANOSECONDS_PER_SECOND);
  address_map_remove(RANGE_INTERNAL, queue);
  monitor_pause_work();
  signal_release(queue->doorbell_signal);
  monitor_unlock();
  free(queue->base_address);
  free(queue_of(queue)->submissions);
  free(queue);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t queue_info(const hsa_queue_t *queue, int attribute, void *value) {
  switch (attribute) {
  case QUEUE_INFO_AGENT: return ANSWER(value, hsa_agent_t, queue_of(queue)->run.route.agent.handle);
  case QUEUE_INFO_DOORBELL_ID: return ANSWER(value, uint64_t, queue->id);
  default: log_line("unknown queue attribute %#x", attribute); return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t *queue, uint64_t value) {
  uint64_t first = atomic_fetch_add(&queue_of(queue)->write_index, value);
  note_submissions(queue_of(queue), first, first + value);
  return first;
}

void hsa_queue_store_write_index_screlease(const hsa_queue_t *queue, uint64_t value) {
  note_submissions(queue_of(queue), queue_of(queue)->write_index, value);
  queue_of(queue)->write_index = value;
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue) {
  return queue_of(queue)->write_index;
}

uint64_t hsa_queue_load_write_index_scacquire(const hsa_queue_t *queue) {
  return queue_of(queue)->write_index;
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue) {
  return queue_of(queue)->read_index;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
  return queue_of(queue)->read_index;
}
