// The ways in which HIP asks for a copy.
#include "softgpu/base/agents.h"
#include "softgpu/base/monitor.h"
#include "softgpu/memory/pages.h"
#include "softgpu/signals/signals.h"
#include "softgpu/work/scheduler.h"
#include "softgpu/work/transfers.h"

// One operation of a batch, as releases after 7.2 lay it out. With entries, the lists are used.
struct batch_operation {
  uint16_t version, type, entries, traffic_class;
  hsa_signal_t completion;
  union {
    void *source, **sources;
  };
  uint64_t agents[2];
  union {
    void *destination, **destinations;
  };
  union {
    size_t size, *sizes;
  };
  size_t second_size;
  uint16_t wait_function, wait_details[15];
  uint16_t signal_operation, signal_details[15];
};
enum { BATCH_LINEAR, BATCH_BROADCAST }; // a broadcast has one source and one size

hsa_status_t copy_batch(const struct batch_operation *operations, uint32_t operation_count, uint32_t count,
                        const hsa_signal_t *dependencies) EXPORTED_AS(hsa_amd_memory_async_batch_copy);
hsa_status_t copy_on_engine(void *dst, hsa_agent_t dst_agent, const void *src, hsa_agent_t src_agent,
                            size_t size, uint32_t count, const hsa_signal_t *dependencies,
                            hsa_signal_t completion, int engine, bool force)
    EXPORTED_AS(hsa_amd_memory_async_copy_on_engine);
hsa_status_t free_engines(hsa_agent_t dst_agent, hsa_agent_t src_agent, uint32_t *mask)
    EXPORTED_AS(hsa_amd_memory_copy_engine_status);
hsa_status_t preferred_engines(hsa_agent_t dst_agent, hsa_agent_t src_agent, uint32_t *mask)
    EXPORTED_AS(hsa_amd_memory_get_preferred_copy_engine);

static struct box line(void *destination, const void *source, size_t size) {
  return (struct box){
      .to.base = destination, .from.base = (void *)source, .width = size, .rows = 1, .planes = 1};
}

static hsa_status_t submit(struct box box, uint32_t count, const hsa_signal_t *dependencies,
                           hsa_signal_t completion) {
  monitor_lock();
  transfers_add(box, count, dependencies, completion);
  scheduler_run();
  monitor_unlock();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t size) {
  memmove(host_pointer((uintptr_t)dst), host_pointer((uintptr_t)src), size);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
                                       hsa_agent_t src_agent, size_t size, uint32_t count,
                                       const hsa_signal_t *dependencies, hsa_signal_t completion) {
  return submit(line(dst, src, size), count, dependencies, completion);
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

static void add_operation(const struct batch_operation *operation, uint32_t count,
                          const hsa_signal_t *dependencies) {
  if (!operation->entries) {
    transfers_add(line(operation->destination, operation->source, operation->size), count, dependencies,
                  operation->completion);
    return;
  }
  // Each transfer takes one off the signal, but the operation as a whole must take just one.
  if (operation->completion.handle)
    signal_add(operation->completion, operation->entries - 1);
  bool shared = operation->type == BATCH_BROADCAST;
  for (int i = 0; i < operation->entries; i++)
    transfers_add(line(operation->destinations[i], shared ? operation->source : operation->sources[i],
                       shared ? operation->size : operation->sizes[i]),
                  count, dependencies, operation->completion);
}

hsa_status_t copy_batch(const struct batch_operation *operations, uint32_t operation_count, uint32_t count,
                        const hsa_signal_t *dependencies) {
  for (uint32_t i = 0; i < operation_count; i++) {
    if (operations[i].type > BATCH_BROADCAST || operations[i].wait_function ||
        operations[i].signal_operation) {
      log_line("a batch of copies may hold only plain copies and broadcasts");
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  }
  monitor_lock();
  for (uint32_t i = 0; i < operation_count; i++)
    add_operation(&operations[i], count, dependencies);
  scheduler_run();
  monitor_unlock();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t free_engines(hsa_agent_t dst_agent, hsa_agent_t src_agent, uint32_t *mask) {
  return ANSWER(mask, uint32_t, (1 << COPY_ENGINES) - 1);
}

hsa_status_t preferred_engines(hsa_agent_t dst_agent, hsa_agent_t src_agent, uint32_t *mask) {
  return ANSWER(mask, uint32_t, 1);
}
