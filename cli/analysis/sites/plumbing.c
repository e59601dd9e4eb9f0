#include "cli/analysis/sites/plumbing.h"

#include <string.h>

// "Malloc" for hipMalloc and cudaMalloc; NULL for a name of neither runtime.
static const char *api_name(const char *function) {
  return g_str_has_prefix(function, "hip")    ? function + 3
         : g_str_has_prefix(function, "cuda") ? function + 4
                                              : NULL;
}

// The headers' overloads and templates bear the name of the function that they pass the call on to.
bool is_header_wrapper(const struct source_position *frame, const char *call) {
  static const char *const headers[] = {"/hip/amd_detail/", "/hip/nvidia_detail/", "/hip/hip_runtime",
                                        "/hip/hip_ext.h",   "/cuda_runtime.h",     "/include/crt/"};
  for (size_t i = 0; frame->file && i < G_N_ELEMENTS(headers); i++)
    if (strstr(frame->file, headers[i]))
      return true;
  const char *own = frame->function ? api_name(frame->function) : NULL, *called = api_name(call);
  return own && called && g_str_has_prefix(own, called) && strcspn(own, "<") == strlen(called);
}

static bool has_in_name(const struct source_position *frame, const char *part) {
  return frame->function && strstr(frame->function, part);
}

// nvcc reaches its stub through a host function named as the kernel, whose frame a tail call may have
// removed.
static bool is_kernel_of_stub(const struct source_position *frame, const struct source_position *stub) {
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

size_t count_plumbing(const struct source_position *frames, size_t count, const char *call) {
  for (size_t i = 0; i < count; i++) {
    bool is_kernel = i && is_kernel_of_stub(&frames[i], &frames[i - 1]);
    if (!is_header_wrapper(&frames[i], call) && !has_in_name(&frames[i], "__device_stub_") && !is_kernel)
      return i;
  }
  return 0;
}

bool is_written_in_cuda(const struct source_position *frames, size_t plumbing, const char *call) {
  for (size_t i = 0; i < plumbing; i++)
    if (has_in_name(&frames[i], "hip"))
      return false;
  const char *file = frames[plumbing].file;
  return strstr(call, "cuda") && !(file && g_str_has_suffix(file, ".hip"));
}
