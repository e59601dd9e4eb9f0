#include "cli/run/commands/explore/site_names.h"

#include "cli/numbers.h"
#include "cli/text.h"

static void append_place(GString *text, const char *link, const struct frame *frame) {
  g_string_append_printf(text, "%s %s", link, frame->place);
  if (!frame->line && frame->function)
    g_string_append_printf(text, " (%s)", frame->function);
}

// The site's other frames, the most telling first: the handler's callers, then all that lies below it.
static const struct frame *other_frame(const struct site *site, size_t index, bool *is_caller) {
  bool is_script = site->script_frame_count && site->handler >= site->script_frames &&
                   site->handler < site->script_frames + site->script_frame_count;
  const struct frame *frames = is_script ? site->script_frames : site->frames;
  size_t count = is_script ? site->script_frame_count : site->frame_count, below = site->handler - frames;
  size_t callers = count - below - 1;
  *is_caller = index < callers;
  if (index < count - 1)
    return *is_caller ? site->handler + 1 + index : site->handler - 1 - (index - callers);
  index -= count - 1;
  if (is_script)
    return index < site->frame_count ? &site->frames[index] : NULL;
  *is_caller = true;
  return index < site->script_frame_count ? &site->script_frames[index] : NULL;
}

// Sites with the same frames so far get the same number.
static uint64_t extend(uint64_t path, const char *interned) {
  return (path ^ (uintptr_t)interned) * UINT64_C(0x9e3779b97f4a7c15) + (path >> 29);
}

static uint64_t path_to_handler(const struct site *site) {
  return extend(extend(extend(0, site->call), site->handler->place), site->test);
}

static unsigned count_of(GHashTable *counts, uint64_t path) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(counts, GSIZE_TO_POINTER(path)));
}

static void count_paths(GHashTable *counts, const struct site *site) {
  uint64_t path = path_to_handler(site);
  count_one_more(counts, path);
  bool is_caller = false;
  const struct frame *frame = NULL;
  for (size_t i = 0; (frame = other_frame(site, i, &is_caller)); i++)
    count_one_more(counts, path = extend(path, frame->place));
}

// A frame is named where some of the sites that were alike so far go another way.
static const char *name_of(const struct allocation *allocation, GHashTable *counts, GHashTable *named) {
  const struct site *site = allocation->site;
  const char *size = allocation->bytes ? bytes_text(allocation->bytes) : "";
  GString *name = g_string_new(NULL);
  g_string_printf(name, "%s(%s)", site->call, size);
  append_place(name, " at", site->handler);

  uint64_t path = path_to_handler(site);
  bool is_caller = false;
  const struct frame *frame = NULL;
  for (size_t i = 0; count_of(counts, path) > 1 && (frame = other_frame(site, i, &is_caller)); i++) {
    unsigned alike = count_of(counts, path);
    if (count_of(counts, path = extend(path, frame->place)) < alike)
      append_place(name, is_caller ? ", called from" : ", by way of", frame);
  }
  if (site->test)
    g_string_append_printf(name, " in %s", site->test);
  unsigned ordinal = count_one_more(named, (uintptr_t)intern(name->str));
  if (ordinal > 1) // one line makes several calls
    g_string_append_printf(name, " (number %u)", ordinal);
  return intern_take(g_string_free(name, false));
}

GPtrArray *name_allocation_sites(const GPtrArray *allocations) {
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0; i < allocations->len; i++)
    count_paths(counts, ((const struct allocation *)allocations->pdata[i])->site);
  GPtrArray *names = g_ptr_array_new();
  for (unsigned i = 0; i < allocations->len; i++)
    g_ptr_array_add(names, (void *)name_of(allocations->pdata[i], counts, named));
  return names;
}
