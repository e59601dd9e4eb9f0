#include "cli/analysis/findings/consequences.h"

#include "cli/numbers.h"
#include "cli/text.h"

static bool has_error(const struct incident *incident, const char *name) {
  return incident->error && g_str_has_suffix(incident->error, name);
}

static bool is_provoked(const struct incident *incident) {
  return incident->flags & (FAILURE_INJECTED | FAILURE_LIMITED);
}

// The program went on with a pointer that it never got.
static bool leaves_null_pointer(const struct incident *incident) {
  return (has_error(incident, "OutOfMemory") || has_error(incident, "MemoryAllocation")) &&
         (is_provoked(incident) || incident->kind == KIND_LOST);
}

static bool has_invalid_value(const struct incident *incident) {
  return !is_provoked(incident) && has_error(incident, "InvalidValue");
}

static bool is_same_as(const struct incident *later, const struct incident *cause) {
  switch (cause->kind) {
  case KIND_CRASH: return later->entry == cause->entry;
  case KIND_FAULT: // an overrun that grew until it faulted
    return later->kind == KIND_OUT_OF_BOUNDS && later->subject->identity == cause->subject->identity;
  case KIND_CHANGED: // a note that the program stopped on the call that HIP 7 refuses
    return later->kind == KIND_NONE && later->origin->identity == cause->origin->identity;
  default: return false;
  }
}

static bool follows_from(const struct incident *later, const struct incident *cause) {
  if (later->entry <= cause->entry || later->severity < cause->severity)
    return false;
  if (cause->flags & FAILURE_BROKE_CAPTURE)
    return later->previous && later->previous->identity == cause->origin->identity;
  if (!leaves_null_pointer(cause) || later->kind == KIND_NONE)
    return false;
  if (later->kind == KIND_FAULT)
    return is_provoked(cause) && !g_strcmp0(later->condition, "null");
  // The library sees a null pointer only in copies, fills and frees. Under explore, any other failure that
  // does not follow stands alone in the first run.
  return later->flags & FAILURE_NULL_POINTER || (cause->flags & FAILURE_INJECTED && has_invalid_value(later));
}

// This spares most incidents the search for a cause.
static bool can_follow(const struct incident *incident) {
  return incident->kind == KIND_FAULT || incident->previous || incident->flags & FAILURE_NULL_POINTER ||
         has_invalid_value(incident);
}

static void list_under(struct incident *cause, const struct incident *later) {
  for (size_t i = 0; i < cause->label_count; i++)
    if (cause->labels[i].site->identity == later->subject->identity)
      return;
  const char *action = later->kernel && later->kind == KIND_FAULT
                           ? intern_printf("then %s faulted", later->kernel)
                           : intern_printf("then %s failed", later->origin->call);
  const char *remark =
      later->error && later->kind != KIND_FAULT ? intern_printf("with %s", later->error) : NULL;
  incident_add_label(cause,
                     (struct label){"consequence", action, later->subject, remark, .callers = NO_CALLER});
}

// The latest first.
static int compare_causes(const void *a, const void *b) {
  return COMPARE((*(struct incident *const *)b)->entry, (*(struct incident *const *)a)->entry);
}

static struct incident *find_cause(const GPtrArray *causes, const struct incident *later,
                                   bool (*relates)(const struct incident *, const struct incident *)) {
  for (guint i = 0; i < causes->len; i++)
    if (causes->pdata[i] != later && relates(later, causes->pdata[i]))
      return causes->pdata[i];
  return NULL;
}

struct causal_link *link_consequences(GArray *incidents) {
  struct incident *all = (void *)incidents->data;
  struct causal_link *links = g_new0(struct causal_link, incidents->len);
  g_autoptr(GPtrArray) wholes = g_ptr_array_new();
  for (guint i = 0; i < incidents->len; i++)
    if (all[i].kind == KIND_CRASH || all[i].kind == KIND_FAULT || all[i].kind == KIND_CHANGED)
      g_ptr_array_add(wholes, &all[i]);

  g_autoptr(GPtrArray) causes = g_ptr_array_new();
  for (guint i = 0; i < incidents->len; i++) {
    links[i].cause = find_cause(wholes, &all[i], is_same_as);
    links[i].is_same = links[i].cause;
    if (!links[i].is_same && all[i].kind != KIND_NONE &&
        (all[i].flags & FAILURE_BROKE_CAPTURE || leaves_null_pointer(&all[i])))
      g_ptr_array_add(causes, &all[i]);
  }
  g_ptr_array_sort(causes, compare_causes);

  for (guint i = 0; i < incidents->len; i++) {
    struct incident *cause =
        !links[i].is_same && can_follow(&all[i]) ? find_cause(causes, &all[i], follows_from) : NULL;
    if (cause) {
      list_under(cause, &all[i]);
      links[i] = (struct causal_link){cause, all[i].kind == KIND_NONE};
    }
  }
  return links;
}
