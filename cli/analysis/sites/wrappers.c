#include "cli/analysis/sites/wrappers.h"

#include <string.h>

// "Malloc" for hipMalloc and cudaMalloc; NULL for a name of neither runtime.
static const char *api_name(const char *function) {
  return g_str_has_prefix(function, "hip")    ? function + 3
         : g_str_has_prefix(function, "cuda") ? function + 4
                                              : NULL;
}

// Without debug information, the headers' overloads and templates are known by bearing the name of the
// function that they pass the call on to.
static bool is_overload(const struct frame *frame, const char *call) {
  const char *own = frame->function ? api_name(frame->function) : NULL, *called = api_name(call);
  if (frame->file || !own || !called)
    return false;
  size_t length = strcspn(own, "<");
  return strncmp(own, called, length) == 0 && !called[length];
}

static bool has_in_name(const struct frame *frame, const char *part) {
  return frame->function && strstr(frame->function, part);
}

// nvcc reaches its stub through a host function named as the kernel, whose frame a tail call may have
// removed.
static bool is_kernel_of_stub(const struct frame *frame, const struct frame *stub) {
  if (!frame->function)
    return false;
  const char *scope_end = g_strrstr(frame->function, "::");
  const char *name = scope_end ? scope_end + 2 : frame->function;
  int length = (int)strcspn(name, "<");
  g_autofree char *mangled = g_strdup_printf("%d%.*s", length, length, name);
  g_autofree char *of_template = g_strdup_printf("__wrapper__device_stub_%.*s<", length, name);
  return (has_in_name(stub, "__device_stub__Z") && has_in_name(stub, mangled)) ||
         has_in_name(stub, of_template);
}

size_t count_wrappers(const struct frame *frames, size_t count, const char *call) {
  for (size_t i = 0; i < count; i++) {
    bool is_kernel = i && is_kernel_of_stub(&frames[i], &frames[i - 1]);
    if (frames[i].owner != FRAME_OF_RUNTIME && !is_overload(&frames[i], call) && !is_kernel)
      return i;
  }
  return 0;
}

bool is_written_in_cuda(const struct frame *frames, size_t wrappers, const char *call) {
  for (size_t i = 0; i < wrappers; i++)
    if (has_in_name(&frames[i], "hip"))
      return false;
  const char *file = frames[wrappers].file;
  return strstr(call, "cuda") && !(file && g_str_has_suffix(file, ".hip"));
}
