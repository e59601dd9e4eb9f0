#include "cli/analysis/judge/allocations.h"

#include "cli/analysis/judge/judge.h"
#include "cli/analysis/judge/wording.h"
#include "cli/text.h"
#include "common/model.h"

struct incident crash_incident(const struct site *allocation, uint64_t bytes, const char *ending,
                               const char *keys) {
  struct incident incident = incident_new(KIND_CRASH, allocation, 1);
  incident.error = runs_on_cuda(allocation) ? "cudaErrorMemoryAllocation" : "hipErrorOutOfMemory";
  incident.flags = FAILURE_INJECTED;
  incident.bytes = bytes;
  incident.meaning = intern_printf("when this allocation fails, the program ends with %s", ending);
  incident_add_label(&incident,
                     (struct label){"origin", origin_action("raised by", &incident), .site = allocation});
  bool is_dropped = allocation->result.use == USE_DROPPED && !allocation->outputs_examined;
  incident.fix =
      intern_printf("%s %s at %s; to repeat it: HIPERR_EXPLORE=%s hiperr run ...",
                    is_dropped ? "check the result of" : "correct what the program does after a failure of",
                    allocation->call, handler_text(allocation), keys);
  return incident;
}

static void report_overcommit(const struct judge *judge, const struct entry *entry) {
  const struct site *site = judge_site(judge, entry->allocation->site, ERROR_OUT_OF_MEMORY);
  struct incident incident = incident_new(KIND_OVERCOMMIT, site, entry->counters.count);
  incident.bytes = entry->allocation->bytes;
  incident.meaning = "an allocation larger than the device's whole memory succeeded";
  incident_add_label(&incident,
                     (struct label){"origin", origin_action("granted to", &incident), .site = site});
  incident.fix =
      intern_printf("compare the size with %sMemGetInfo before %s; the device has %s", api_prefix(site),
                    handler_text(site), bytes_text(entry->allocation->device_bytes));
  judge->found(judge->context, &incident);
}

void judge_allocations(const struct judge *judge) {
  for (guint i = 0; i < judge->file->entries->len; i++) {
    const struct entry *entry = &g_array_index(judge->file->entries, struct entry, i);
    if (entry->type == RECORD_ALLOCATION && entry->allocation->device_bytes && entry->counters.count)
      report_overcommit(judge, entry);
  }
}
