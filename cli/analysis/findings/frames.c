#include "cli/analysis/findings/frames.h"

#include "cli/analysis/judge/wording.h"
#include "cli/text.h"

#include <string.h>

enum { NEAREST_CALLERS = 2 };

static bool starts_with_any(const char *text, const char *const *prefixes) {
  for (; text && *prefixes; prefixes++)
    if (g_str_has_prefix(text, *prefixes))
      return true;
  return false;
}

static bool is_in_module(const struct frame *frame, const char *const *prefixes) {
  return frame->module && starts_with_any(file_name(frame->module), prefixes);
}

bool is_gateway(const struct frame *frame) {
  static const char *const modules[] = {"libffi", "_ctypes.", "_cffi_backend.", NULL};
  return (!frame->module && !frame->file) || is_in_module(frame, modules);
}

static bool is_of_a_test_framework(const struct frame *frame) {
  return starts_with_any(frame->function, (const char *const[]){"testing::", "Catch::", "doctest::", NULL});
}

// What starts and runs the user's code: the C library, an interpreter or a test framework.
static bool is_machinery(const struct frame *frame) {
  static const char *const modules[] = {"libc.so", "libc-2", "libpthread", "libpython", "python3", NULL};
  static const char *const folders[] = {"/_pytest/", "/pluggy/", "/unittest/", "<frozen "};
  for (size_t i = 0; frame->file && !frame->offset && i < G_N_ELEMENTS(folders); i++)
    if (strstr(frame->file, folders[i]))
      return true;
  return is_gateway(frame) || is_in_module(frame, modules) || is_of_a_test_framework(frame) ||
         !g_strcmp0(frame->function, "_start");
}

static bool is_outermost(const struct frame *frame) {
  return frame->test || !g_strcmp0(frame->function, "main");
}

// Beside the nearest that have a name, these tell most: the handler, the public function by which the calling
// library was entered, and the test's body or main.
static void add_native_callers(GPtrArray *callers, const struct site *site) {
  const struct frame *frames = site->frames, *end = frames + site->frame_count, *entrance = frames;
  while (entrance + 1 < end && entrance[1].module == frames->module)
    entrance++;
  bool is_beyond_framework = false; // where only its main and the like remain
  for (const struct frame *frame = frames + 1; frame < end && !is_outermost(frame - 1); frame++) {
    is_beyond_framework |= is_of_a_test_framework(frame);
    bool is_named =
        frame->test || ((frame->line || frame->function) && !is_machinery(frame) && !is_beyond_framework);
    if (frame == site->handler ||
        (is_named && (callers->len < NEAREST_CALLERS || frame == entrance || is_outermost(frame))))
      g_ptr_array_add(callers, (void *)frame);
  }
}

// The nearest, the handler, and the first that is not of an installed package.
static void add_script_callers(GPtrArray *callers, const struct site *site) {
  const struct frame *frames = site->script_frames;
  bool was_in_a_package = true;
  for (size_t i = 0; i < site->script_frame_count && !(i && is_machinery(&frames[i])); i++) {
    bool is_in_a_package = frames[i].file && strstr(frames[i].file, "-packages/");
    bool tells =
        i <= NEAREST_CALLERS || &frames[i] == site->handler || (was_in_a_package && !is_in_a_package);
    was_in_a_package &= is_in_a_package;
    if (tells && &frames[i] != calling_frame(site))
      g_ptr_array_add(callers, (void *)&frames[i]);
  }
}

GPtrArray *telling_callers(const struct site *site) {
  GPtrArray *callers = g_ptr_array_new();
  if (!is_handled_in_script(site))
    add_native_callers(callers, site);
  add_script_callers(callers, site);
  return callers;
}
