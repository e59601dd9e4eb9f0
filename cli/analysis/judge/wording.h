// How a finding names calls and lines. The texts are interned.
#pragma once

#include "cli/analysis/judge/incident.h"

bool is_script_frame(const struct site *site, const struct frame *frame);
bool is_handled_in_script(const struct site *site);
// The line of the call: the script's, if a script handles the result.
const struct frame *calling_frame(const struct site *site);

// Also true of HIP on its NVIDIA platform.
bool runs_on_cuda(const struct site *site);
// "hip" or "cuda", as the source spells its calls.
const char *api_prefix(const struct site *site);

// The user's own call, if an installed library handles the result; else NULL.
const struct frame *call_into_library(const struct site *site);

// "sort.hip:41", or "libsort.so+0x1a2b in sort"
const char *frame_text(const struct frame *frame);
const char *handler_text(const struct site *site);

// The line of the call, or if that is not the user's, the user's own on the way there.
const struct frame *users_frame(const struct site *site);
const char *users_place(const struct site *site);
// The file name of a frame's module, or of its header or script.
const char *home_of(const struct frame *frame);

// The short name of a kernel; NULL for an empty one.
const char *kernel_name(const char *mangled);

// "raised by hipMalloc(16 TiB)" or "raised by sort<<<>>>", for the verb "raised by".
const char *origin_action(const char *verb, const struct incident *incident);
// "launched by sort<<<4, 256>>>", for the verb "launched by". The kernel and the shape may be NULL.
const char *launch_action(const char *verb, const struct site *site, const char *kernel,
                          const struct record_shape *shape, uint64_t shared_bytes);
// "read by hipGetLastError"
struct label call_label(const char *role, const char *verb, const struct site *site);
