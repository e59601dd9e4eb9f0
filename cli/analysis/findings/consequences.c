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

static bool is_refused_pointer(const struct incident *incident) {
  return !is_provoked(incident) &&
         (has_error(incident, "InvalidValue") || has_error(incident, "InvalidDevicePointer")) &&
         g_regex_match_simple("Mem(cpy|set|Prefetch|Advise|Range)|Free|Pointer|Ptr|HostGet",
                              incident->origin->call, 0, 0);
}

static bool follows_from(const struct incident *later, const struct incident *cause) {
  if (later->severity < cause->severity)
    return false;
  if (cause->kind == KIND_CHANGED) // a note that the program stopped on the call that HIP 7 refuses
    return later->kind == KIND_NONE && later->origin->identity == cause->origin->identity;
  if (cause->kind == KIND_CRASH && later->entry == cause->entry)
    return true;
  if (cause->kind == KIND_FAULT) // an overrun that grew until it faulted
    return later->kind == KIND_OUT_OF_BOUNDS && later->subject->identity == cause->subject->identity;
  if (later->entry <= cause->entry)
    return false;
  if (cause->flags & FAILURE_BROKE_CAPTURE)
    return later->previous && later->previous->identity == cause->origin->identity;
  if (later->kind == KIND_FAULT)
    return is_provoked(cause) && !g_strcmp0(later->condition, "null");
  return later->kind != KIND_NONE && is_refused_pointer(later);
}

static bool can_be_cause(const struct incident *incident) {
  if (incident->kind == KIND_NONE)
    return false;
  return incident->kind == KIND_FAULT || incident->kind == KIND_CHANGED ||
         incident->flags & FAILURE_BROKE_CAPTURE || leaves_null_pointer(incident);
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

// The latest first, and a crash before the other incidents of its failure.
static int compare_causes(const void *left, const void *right) {
  const struct incident *a = *(struct incident *const *)left, *b = *(struct incident *const *)right;
  return a->entry != b->entry ? COMPARE(b->entry, a->entry)
                              : (b->kind == KIND_CRASH) - (a->kind == KIND_CRASH);
}

void fold_consequences(GArray *incidents) {
  struct incident *all = (void *)incidents->data;
  g_autoptr(GPtrArray) causes = g_ptr_array_new();
  for (guint i = 0; i < incidents->len; i++)
    if (can_be_cause(&all[i]))
      g_ptr_array_add(causes, &all[i]);
  g_ptr_array_sort(causes, compare_causes);

  bool *is_folded = g_new0(bool, incidents->len);
  for (guint i = 0; i < incidents->len; i++)
    for (guint j = 0; j < causes->len && !is_folded[i]; j++) {
      struct incident *cause = causes->pdata[j];
      is_folded[i] = cause != &all[i] && follows_from(&all[i], cause);
      if (is_folded[i])
        list_under(cause, &all[i]);
    }
  guint kept = 0;
  for (guint i = 0; i < incidents->len; i++)
    if (!is_folded[i])
      all[kept++] = all[i];
  g_array_set_size(incidents, kept);
  g_free(is_folded);
}
