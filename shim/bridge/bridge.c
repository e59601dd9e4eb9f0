#include "shim/bridge/bridge.h"

#include <string.h>

#include "common/model.h"
#include "shim/bridge/releases.h"
#include "shim/output/notes.h"

__attribute__((visibility("default"))) struct releases hiperr_releases;

enum { OLD_ATTRIBUTE_BYTES = 32, ATTRIBUTE_BYTES = 64 }; // of hipKernelNodeAttrValue

static int run_with(struct call *call, int argument, void *replacement) {
  uint64_t original = call->registers[argument];
  call->registers[argument] = (uintptr_t)replacement;
  int result = call_run_target(call);
  call->registers[argument] = original;
  return result;
}

// HIP_MEMSET_NODE_PARAMS gave way to hipMemsetParams.
static int reorder_memset(struct call *call, int argument) {
  const struct {
    void *target;
    size_t pitch;
    unsigned value, element_size;
    size_t width, height;
  } *old = call_pointer(call, argument);
  struct {
    void *target;
    unsigned element_size;
    size_t height, pitch;
    unsigned value;
    size_t width;
  } reordered = {old->target, old->element_size, old->height, old->pitch, old->value, old->width};
  return run_with(call, argument, &reordered);
}

static int widen_argument(struct call *call, int argument) {
  uint64_t widened[ATTRIBUTE_BYTES / sizeof(uint64_t)] = {0};
  return run_with(call, argument, memcpy(widened, call_pointer(call, argument), OLD_ATTRIBUTE_BYTES));
}

static int widen_result(struct call *call, int argument) {
  uint64_t widened[ATTRIBUTE_BYTES / sizeof(uint64_t)] = {0};
  int result = run_with(call, argument, memcpy(widened, call_pointer(call, argument), OLD_ATTRIBUTE_BYTES));
  memcpy(call_pointer(call, argument), widened, OLD_ATTRIBUTE_BYTES);
  return result;
}

static const struct difference {
  const char *function;
  int since, argument;
  int (*convert)(struct call *call, int argument);
} differences[] = {
#define DIFFERENCE(function, since, convert, argument) {#function, since, argument, convert},
#include "shim/bridge/differences.def"
};

static const struct difference *difference_of(int function) {
  for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
    if (strcmp(differences[i].function, function_name(function)) == 0)
      return &differences[i];
  return NULL;
}

bool bridge_concerns(int function) {
  return hiperr_releases.loaded && difference_of(function);
}

// The whole process decides, not the caller: a tail call or a lookup hides which module made the call.
int bridge_run(struct call *call) {
  const struct difference *difference = difference_of(call->function);
  uint32_t earlier = (UINT32_C(1) << difference->since) - 1;
  bool runtime_is_earlier = hiperr_releases.loaded & earlier;
  uint32_t asked_for = hiperr_releases.asked_for;
  uint32_t across = asked_for & (runtime_is_earlier ? ~earlier : earlier);
  if (!across)
    return call_run_target(call);
  bool is_mixed = across != asked_for;
  if (difference->convert && !runtime_is_earlier && !is_mixed)
    return call_pointer(call, difference->argument) ? difference->convert(call, difference->argument)
                                                    : call_run_target(call);

  notice(CAUSE_REFUSED, "%s was refused: what it takes changed in HIP %d.0, and %s built for HIP %d, not %d",
         function_name(call->function), difference->since,
         is_mixed ? "only a part of this process was" : "this program was", __builtin_ctz(across),
         __builtin_ctz(hiperr_releases.loaded));
  call->is_made_up = true;
  return ERROR_NOT_SUPPORTED;
}

// Without libhiperr.so, which exports the functions of every release, the loader would have named it.
int bridge_refuse_missing(const struct call *call) {
  if (hiperr_releases.loaded)
    notice(CAUSE_REFUSED, "%s was refused: the HIP library that --runtime names does not have it",
           function_name(call->function));
  return ERROR_NOT_SUPPORTED;
}
