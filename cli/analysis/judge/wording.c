#include "cli/analysis/judge/wording.h"

#include "cli/analysis/binary/cxx_names.h"
#include "cli/text.h"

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
  return name ? intern_printf("%s in %s", frame->place, name) : frame->place;
}

const char *handler_text(const struct site *site) {
  return frame_text(site->handler);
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

struct label call_label(const char *role, const char *verb, const struct site *site) {
  return (struct label){role, site ? intern_printf("%s %s", verb, site->call) : NULL, site, NULL};
}
