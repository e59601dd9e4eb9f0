#include "cli/analysis/judge/wording.h"

#include "cli/analysis/binary/cxx_names.h"
#include "cli/text.h"

#include <inttypes.h>
#include <string.h>

bool is_script_frame(const struct site *site, const struct frame *frame) {
  for (size_t i = 0; i < site->script_frame_count; i++)
    if (frame == &site->script_frames[i])
      return true;
  return false;
}

bool is_handled_in_script(const struct site *site) {
  return is_script_frame(site, site->handler);
}

const struct frame *calling_frame(const struct site *site) {
  return is_handled_in_script(site) ? site->script_frames : site->frames;
}

bool runs_on_cuda(const struct site *site) {
  return strstr(site->call, "cuda");
}

const char *api_prefix(const struct site *site) {
  return site->written_in_cuda ? "cuda" : "hip";
}

const struct frame *call_into_library(const struct site *site) {
  return site->handler->owner == FRAME_OF_INSTALLED_LIBRARY ? site->user_frame : NULL;
}

// An offset alone does not help a person to find the place.
const char *frame_text(const struct frame *frame) {
  const char *name = frame->line ? NULL : frame->test ? frame->test : frame->function;
  return name && name != frame->place ? intern_printf("%s in %s", frame->place, name) : frame->place;
}

const char *handler_text(const struct site *site) {
  return frame_text(site->handler);
}

const struct frame *users_frame(const struct site *site) {
  bool is_users = calling_frame(site)->owner == FRAME_OF_USER;
  return is_users || !site->user_frame ? calling_frame(site) : site->user_frame;
}

const char *users_place(const struct site *site) {
  return frame_text(users_frame(site));
}

const char *home_of(const struct frame *frame) {
  const char *path = frame->line || !frame->module ? frame->file : frame->module;
  return path ? file_name(path) : frame->place;
}

const char *kernel_name(const char *mangled) {
  return *mangled ? short_function_name(mangled) : NULL;
}

const char *origin_action(const char *verb, const struct incident *incident) {
  const char *call = incident->origin->call, *kernel = incident->kernel;
  if (kernel && incident->flags & FAILURE_CHEVRON)
    return intern_printf("%s %s<<<>>>", verb, kernel);
  if (kernel || incident->bytes)
    return intern_printf("%s %s(%s)", verb, call, kernel ? kernel : bytes_text(incident->bytes));
  return intern_printf("%s %s", verb, call);
}

static const char *extent_text(const uint32_t extent[3]) {
  if (extent[1] == 1 && extent[2] == 1)
    return intern_printf("%" PRIu32, extent[0]);
  return intern_printf("(%" PRIu32 ", %" PRIu32 ", %" PRIu32 ")", extent[0], extent[1], extent[2]);
}

const char *launch_action(const char *verb, const struct site *site, const char *kernel,
                          const struct record_shape *shape, uint64_t shared_bytes) {
  g_autoptr(GString) action = g_string_new(verb);
  // This is what <<<>>> compiles to.
  bool is_plain = g_regex_match_simple("^(__)?(hip|cuda)LaunchKernel(_|$)", site->call, 0, 0);
  if (!is_plain || !kernel)
    g_string_append_printf(action, " %s%s", site->call, kernel ? " of" : "");
  if (kernel)
    g_string_append_printf(action, " %s", kernel);
  if (shape) {
    g_string_append_printf(action, "<<<%s, %s", extent_text(shape->grid), extent_text(shape->block));
    if (shared_bytes)
      g_string_append_printf(action, ", %" PRIu64, shared_bytes);
    g_string_append(action, ">>>");
  }
  return intern(action->str);
}

struct label call_label(const char *role, const char *verb, const struct site *site) {
  return (struct label){role, site ? intern_printf("%s %s", verb, site->call) : NULL, .site = site};
}
