#include "cli/output/callers.h"

#include "cli/analysis/judge/wording.h"

enum { NEAREST_CALLERS = 2 };

static bool is_outermost(const struct frame *frame) {
  return frame->test || !g_strcmp0(frame->function, "main");
}

static bool is_in_the_finding(const struct site *site, const struct frame *frame) {
  return frame == site->handler || frame == site->user_frame;
}

// Beside the nearest that have a name, these tell most: the public function by which the calling library was
// entered, and the test's body or main.
static void add_native_callers(GPtrArray *callers, const struct site *site) {
  const struct frame *frames = site->frames, *end = frames + site->frame_count, *entrance = frames;
  while (entrance + 1 < end && entrance[1].module == frames->module)
    entrance++;
  bool is_beyond_framework = false; // where only its main and the like remain
  for (const struct frame *frame = frames + 1; frame < end && !is_outermost(frame - 1); frame++) {
    is_beyond_framework |= frame->owner == FRAME_OF_TEST_FRAMEWORK;
    bool is_machinery =
        is_beyond_framework || frame->owner == FRAME_OF_SYSTEM || frame->owner == FRAME_OF_BINDING;
    bool is_named = frame->test || ((frame->line || frame->function) && !is_machinery);
    if (is_in_the_finding(site, frame) ||
        (is_named && (callers->len < NEAREST_CALLERS || frame == entrance || is_outermost(frame))))
      g_ptr_array_add(callers, (void *)frame);
  }
}

static void add_script_callers(GPtrArray *callers, const struct site *site) {
  const struct frame *frames = site->script_frames;
  bool has_met_the_user = false;
  for (size_t i = 0; i < site->script_frame_count && !(i && frames[i].owner == FRAME_OF_TEST_FRAMEWORK);
       i++) {
    bool is_users = frames[i].owner == FRAME_OF_USER;
    bool tells = is_in_the_finding(site, &frames[i]) || (is_users && !has_met_the_user) ||
                 (i <= NEAREST_CALLERS && (is_users || !has_met_the_user));
    has_met_the_user |= is_users;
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
