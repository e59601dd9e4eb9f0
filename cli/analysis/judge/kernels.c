// Finds `fault`, `out-of-bounds` and `race`. The software GPU says what a kernel did. A real one says only
// that some kernel stopped it, so there the launches that had not ended well are the suspects.
#include "cli/analysis/binary/cxx_names.h"
#include "cli/analysis/judge/judge.h"
#include "cli/analysis/judge/kernel_sites.h"
#include "cli/analysis/judge/kernel_wording.h"
#include "cli/analysis/judge/wording.h"
#include "cli/text.h"
#include "common/model.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_SUSPECTS = MAX_LABELS - 1 };

// For a call that did not fail, any error serves to find the line that would handle it.
static const struct site *host_site(const struct judge *judge, uint32_t id) {
  return judge_site(judge, id, ERROR_OUT_OF_MEMORY);
}

// The calls that got the fault's error are part of it.
static void add_readers(const struct judge *judge, struct incident *incident, const struct entry *fault) {
  incident->reader = judge_site(judge, fault->fault->site, fault->fault->error);
  incident->error = *fault->text[FAULT_ERROR_NAME] ? intern(fault->text[FAULT_ERROR_NAME]) : NULL;
  struct label label = call_label("reader", "first seen by", incident->reader);
  uint64_t later = MAX(fault->counters.count, 1) - 1;
  label.remark = later ? intern_printf("and by %" PRIu64 " later call%s", later, plural(later)) : NULL;
  incident_add_label(incident, label);
}

static struct kernel_event resolve_event(const struct judge *judge, const struct entry *entry) {
  const struct record_kernel_event *record = entry->event;
  struct kernel_event event = {.record = record,
                               .kernel = short_function_name(entry->text[EVENT_KERNEL]),
                               .text = entry->text[EVENT_TEXT],
                               .launch = host_site(judge, record->launch_site),
                               .allocation = host_site(judge, record->allocation_site),
                               .free = host_site(judge, record->free_site)};
  const struct frame *launcher = event.launch ? event.launch->frames : NULL;
  event.access = kernel_site(judge->file, record->stack, event.kernel, launcher);
  if (record->kind == KERNEL_RACE)
    event.earlier = kernel_site(judge->file, record->earlier_stack, event.kernel, launcher);
  return event;
}

static bool stands_before(const struct site *one, const struct site *other) {
  const struct frame *a = one->handler, *b = other->handler;
  return a->file == b->file && a->line ? a->line <= b->line : strcmp(one->identity, other->identity) <= 0;
}

static struct incident incident_of_event(const struct judge *judge, const struct entry *entry) {
  static const enum kind kinds[] = {
      [KERNEL_FAULT] = KIND_FAULT, [KERNEL_OUT_OF_BOUNDS] = KIND_OUT_OF_BOUNDS, [KERNEL_RACE] = KIND_RACE};
  struct kernel_event event = resolve_event(judge, entry);
  enum kind kind = kinds[event.record->kind];
  // All threads of a kernel may fault at once, and which of them get that far is chance.
  struct incident incident = incident_new(kind, event.launch ? event.launch : event.access,
                                          kind == KIND_FAULT ? 1 : entry->counters.count);
  incident.entry = entry->id;
  incident.is_named_by_place = true;
  incident.subject = event.access;
  // Which side of a race came first is chance too, so the order in the source counts.
  if (event.earlier) {
    bool is_in_order = stands_before(event.earlier, event.access);
    incident.subject = is_in_order ? event.access : event.earlier;
    incident.counterpart = is_in_order ? event.earlier : event.access;
  }
  if (kind == KIND_OUT_OF_BOUNDS && event.record->action == ACTION_READ)
    incident.severity = SEVERITY_WARNING;
  incident.kernel = event.kernel;
  incident.bytes = event.record->access.size;
  describe_kernel_event(&incident, &event);
  return incident;
}

static void label_suspects(const struct judge *judge, struct incident *incident, const GPtrArray *suspects,
                           bool is_certain) {
  for (guint i = 0; i < MIN(suspects->len, MAX_SUSPECTS); i++) {
    const struct entry *launch = suspects->pdata[i];
    const struct site *site = host_site(judge, launch->launch->site);
    const char *kernel = kernel_name(launch->text[LAUNCH_KERNEL_NAME]);
    guint hidden = i + 1 == MAX_SUSPECTS ? suspects->len - MAX_SUSPECTS : 0;
    incident_add_label(
        incident,
        (struct label){is_certain ? "origin" : "suspect",
                       launch_action(is_certain ? "launched by" : "suspect:", site, kernel, NULL, 0), site,
                       hidden ? intern_printf("and %u older ones", hidden) : NULL,
                       .callers = suspects->len > 1 ? ONE_CALLER : ALL_CALLERS});
  }
}

static const char *fix_for_suspects(const struct incident *incident, bool launches_block, bool is_certain) {
  bool on_cuda = runs_on_cuda(incident->origin);
  const char *tool = on_cuda ? "compute-sanitizer" : "hiperr run --soft-gpu";
  if (is_certain)
    return intern_printf("check what the kernel gets at %s; %s can name its line",
                         users_place(incident->origin), tool);
  if (launches_block)
    return intern_printf("run it again under %s, which sees into every kernel", tool);
  return intern_printf("run it again with %s, so that hiperr can name the kernel",
                       on_cuda ? "CUDA_LAUNCH_BLOCKING=1" : "AMD_SERIALIZE_KERNEL=3");
}

static void report_suspects(const struct judge *judge, const struct entry *fault) {
  g_autoptr(GPtrArray) suspects = record_file_suspects(judge->file);
  const struct entry *newest = suspects->len ? suspects->pdata[0] : NULL;
  const struct site *reader = judge_site(judge, fault->fault->site, fault->fault->error);
  const struct site *origin = newest   ? host_site(judge, newest->launch->site)
                              : reader ? reader
                                       : kernel_site(judge->file, 0, NULL, NULL);
  bool launches_block = fault->fault->flags & FAULT_LAUNCHES_BLOCK,
       is_certain = launches_block && suspects->len == 1;
  struct incident incident = incident_new(KIND_FAULT, origin, 1);
  incident.entry = fault->id;
  incident.is_named_by_place = true;
  incident.subject = is_certain || !reader ? origin : reader;
  incident.condition = is_certain ? "kernel" : "suspects";
  incident.kernel = newest && suspects->len == 1 ? kernel_name(newest->text[LAUNCH_KERNEL_NAME]) : NULL;
  if (is_certain && incident.kernel)
    incident.meaning = intern_printf("the kernel %s stopped the device", incident.kernel);
  else if (is_certain)
    incident.meaning = "a kernel of this launch stopped the device";
  else if (newest)
    incident.meaning =
        "a kernel stopped the device; these were launched since it was last known to be well, newest first";
  else
    incident.meaning = "a kernel stopped the device, and hiperr did not see its launch";
  label_suspects(judge, &incident, suspects, is_certain);
  add_readers(judge, &incident, fault);
  incident.to_change = is_certain ? users_frame(origin) : NULL;
  incident.fix = fix_for_suspects(&incident, launches_block, is_certain);
  judge->found(judge->context, &incident);
}

void judge_kernels(const struct judge *judge) {
  const struct entry *fault = record_file_fault(judge->file);
  bool has_cause = false;
  for (guint i = 0; i < judge->file->entries->len; i++) {
    const struct entry *entry = &g_array_index(judge->file->entries, struct entry, i);
    // The software GPU stops on what it lacks, and that is a gap.
    has_cause |= entry->type == RECORD_NOTE && g_str_equal(entry->text[NOTE_CAUSE], CAUSE_NOT_BUILT);
    if (entry->type != RECORD_KERNEL_EVENT || !entry->counters.count || entry->event->kind > KERNEL_RACE)
      continue;
    struct incident incident = incident_of_event(judge, entry);
    if (incident.kind == KIND_FAULT && fault)
      add_readers(judge, &incident, fault);
    has_cause |= incident.kind == KIND_FAULT;
    judge->found(judge->context, &incident);
  }
  if (fault && fault->counters.count && !has_cause)
    report_suspects(judge, fault);
}
