#include "cli/analysis/judge/kernel_sites.h"

#include "cli/analysis/binary/source_files.h"
#include "cli/text.h"

// The code object's copy has another name in each run, and each instance of a template has other offsets. So
// a frame without a line is known by its function alone. Nor does the copy tell whose code it is.
static void name_frame(struct frame *frame, const char *kernel, const struct frame *launcher) {
  frame->module = launcher ? launcher->module : NULL;
  if (launcher && launcher->owner == FRAME_OF_INSTALLED_LIBRARY && frame->owner == FRAME_OF_USER &&
      !source_files_line(frame->file, frame->line))
    frame->owner = FRAME_OF_INSTALLED_LIBRARY;
  if (!frame->function)
    frame->function = kernel;
  if (!frame->line)
    frame->place = frame->function ? frame->function : intern("a kernel");
}

static GArray *read_frames(const struct record_file *file, const struct entry *stack) {
  GArray *frames = g_array_new(false, true, sizeof(struct frame));
  for (size_t i = 0; stack && i < stack->frame_count; i++) {
    const struct entry *module = record_file_entry(file, stack->frames[i].module, RECORD_MODULE);
    g_autoptr(GArray) inlined =
        frames_in_code_object(module ? module->text[MODULE_PATH] : "", stack->frames[i].offset);
    g_array_append_vals(frames, inlined->data, inlined->len);
  }
  return frames->len ? frames : g_array_set_size(frames, 1);
}

// The device's own libraries have no lines, and names that are reserved, such as __assert_fail.
static bool is_plumbing(const struct frame *frame) {
  return frame->owner == FRAME_OF_RUNTIME || frame->owner == FRAME_OF_SYSTEM ||
         (!frame->line && frame->function && g_str_has_prefix(frame->function, "__"));
}

static const struct frame *first_with_line(const struct site *site, bool must_be_users) {
  for (const struct frame *frame = site->frames; frame < site->frames + site->frame_count; frame++)
    if (frame->line && (!must_be_users || frame->owner == FRAME_OF_USER))
      return frame;
  return NULL;
}

static struct site *new_kernel_site(GArray *frames, const char *kernel, const struct frame *launcher) {
  while (frames->len > 1 && is_plumbing(&g_array_index(frames, struct frame, 0)))
    g_array_remove_index(frames, 0);
  struct site *site = g_new0(struct site, 1);
  site->call = intern("kernel");
  site->frame_count = frames->len;
  site->frames = (void *)g_array_free(frames, false);
  for (size_t i = 0; i < site->frame_count; i++)
    name_frame(&site->frames[i], kernel, launcher);
  site->user_frame = first_with_line(site, true);
  const struct frame *handler = site->user_frame ? site->user_frame : first_with_line(site, false);
  site->handler = handler = handler ? handler : site->frames;
  site->identity = intern_take(g_strjoin("\n", site->call, handler->place, handler->file, NULL));
  return site;
}

const struct site *kernel_site(const struct record_file *file, uint32_t stack, const char *kernel,
                               const struct frame *launcher) {
  static GSList *sites;
  sites =
      g_slist_prepend(sites, new_kernel_site(read_frames(file, record_file_entry(file, stack, RECORD_STACK)),
                                             kernel, launcher));
  return sites->data;
}
