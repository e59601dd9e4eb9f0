#include "cli/analysis/findings/wording.h"

#include "cli/analysis/binary/cxx_names.h"
#include "cli/analysis/findings/frames.h"
#include "cli/text.h"

#include <string.h>

// g_format_size would say "16.0 TiB", and follow the locale.
char *format_bytes(uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = (double)bytes;
  size_t unit = 0;
  for (; amount >= 1024; unit++)
    amount /= 1024;
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  return g_strdup_printf("%s %s", g_ascii_formatd(number, sizeof number, "%.4g", amount), units[unit]);
}

// "libamdhip64.so.6" for /opt/rocm/lib/libamdhip64.so.6.4.60403.
static char *soname_of(const char *path) {
  const char *name = file_name(path), *version = strstr(name, ".so.");
  const char *minor = version ? strchr(version + strlen(".so."), '.') : NULL;
  return g_strndup(name, minor ? (size_t)(minor - name) : strlen(name));
}

// The error is stored in the runtime, so ctypes clears it whichever binding the script uses. PyTorch has no
// call of its own for that.
static char *clearing_call(const struct incident *incident, const char *function) {
  if (!is_handled_in_script(incident->origin) || !incident->runtime)
    return g_strdup_printf("(void)%s%s()", incident->origin->written_in_cuda ? "cuda" : "hip", function);
  g_autofree char *library = soname_of(incident->runtime);
  return g_strdup_printf("ctypes.CDLL(\"%s\").%s%s()", library,
                         runs_on_cuda(incident->origin) ? "cuda" : "hip", function);
}

// An offset alone does not help a person to find the place.
static char *describe_handler(const struct site *site) {
  const struct frame *handler = site->handler;
  const char *name = handler->line ? NULL : handler->test ? handler->test : handler->function;
  return g_strjoin(" in ", handler->place, name, NULL);
}

static char *where_it_is_handled(const struct incident *incident) {
  g_autofree char *place = describe_handler(incident->origin);
  if (!(incident->flags & FAILURE_UNSEEN))
    return g_strdup_printf("where the failure is handled, after %s", place);
  if (!incident->previous)
    return g_strdup_printf("where the failure is handled, before %s", place);
  return g_strdup_printf("where the failure is handled, between %s and %s",
                         calling_frame(incident->previous)->place, place);
}

// NULL if there is no such field.
static char *field(const char *name, const struct incident *incident) {
  const struct site *origin = incident->origin;
  const struct {
    const char *name, *value;
  } plain[] = {
      {"call", origin->call},
      {"error", incident->error},
      {"reader", incident->reader ? calling_frame(incident->reader)->place : NULL},
      {"api", origin->written_in_cuda ? "cuda" : "hip"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
    if (g_str_equal(name, plain[i].name))
      return g_strdup(plain[i].value);
  return g_str_equal(name, "clear")       ? clearing_call(incident, "GetLastError")
         : g_str_equal(name, "clear-ext") ? clearing_call(incident, "ExtGetLastError")
         : g_str_equal(name, "place")     ? describe_handler(origin)
         : g_str_equal(name, "where")     ? where_it_is_handled(incident)
         : g_str_equal(name, "memory")    ? format_bytes(incident->device_bytes)
                                          : NULL;
}

static char *expand(const char *text, const struct incident *incident) {
  GString *result = g_string_new(NULL);
  for (; *text; text++) {
    const char *end = *text == '{' ? strchr(text, '}') : NULL;
    g_autofree char *name = end ? g_strndup(text + 1, end - text - 1) : NULL;
    g_autofree char *value = name ? field(name, incident) : NULL;
    if (value) {
      g_string_append(result, value);
      text = end;
    } else {
      g_string_append_c(result, *text);
    }
  }
  return g_string_free(result, false);
}

char *wording_title(const struct incident *incident) {
  return g_strjoin(" ", kind_name(incident->kind), incident->error, NULL);
}

char *wording_headline(const struct incident *incident) {
  g_autofree char *title = wording_title(incident);
  const char *cause = incident->flags & FAILURE_INJECTED  ? " (injected)"
                      : incident->flags & FAILURE_LIMITED ? " (from the memory limit)"
                                                          : "";
  g_autofree char *meaning = expand(verdict_on(incident).meaning, incident);
  return g_strdup_printf("%s%s: %s", title, cause, meaning);
}

char *wording_fix(const struct incident *incident) {
  return expand(verdict_on(incident).fix, incident);
}

static char *previous_action(const char *verb, const struct incident *incident) {
  const char *call = incident->previous->call;
  return incident->flags & FAILURE_UNSEEN ? g_strdup_printf("%s an unseen call after %s", verb, call)
                                          : g_strconcat("capture invalidated by ", call, NULL);
}

static char *origin_action(const char *verb, const struct incident *incident) {
  const char *call = incident->origin->call;
  if (incident->flags & FAILURE_UNSEEN)
    return incident->previous ? g_strconcat("and before ", call, NULL)
                              : g_strdup_printf("%s an unseen call before %s", verb, call);
  const char *kernel = incident->kernel ? short_function_name(incident->kernel) : NULL;
  if (kernel && incident->flags & FAILURE_CHEVRON)
    return g_strdup_printf("%s %s<<<>>>", verb, kernel);
  g_autofree char *size = incident->bytes ? format_bytes(incident->bytes) : NULL;
  if (kernel || size)
    return g_strdup_printf("%s %s(%s)", verb, call, kernel ? kernel : size);
  return g_strdup_printf("%s %s", verb, call);
}

static void clear_event(void *event) {
  g_free(((struct event *)event)->action);
}

static void add_event(GArray *events, struct event event) {
  g_array_append_val(events, event);
}

GArray *wording_events(const struct incident *incident) {
  GArray *events = g_array_new(false, false, sizeof(struct event));
  g_array_set_clear_func(events, clear_event);
  struct verdict verdict = verdict_on(incident);
  const struct site *previous = incident->previous, *reader = incident->reader, *next = incident->replaced_by;
  if (previous)
    add_event(events, (struct event){previous_action(verdict.origin_verb, incident), previous, 0});
  add_event(events, (struct event){origin_action(verdict.origin_verb, incident), incident->origin, 0});
  if (reader)
    add_event(events, (struct event){g_strjoin(" ", verdict.reader_verb, reader->call, NULL), reader,
                                     incident->calls_later});
  else if (next)
    add_event(events, (struct event){g_strconcat("replaced by ", next->call, NULL), next, 0});
  return events;
}
