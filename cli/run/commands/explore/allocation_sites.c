#include "cli/run/commands/explore/allocation_sites.h"

#include "cli/analysis/judge/history.h"
#include "cli/numbers.h"
#include "cli/run/commands/reporting.h"

static bool is_injected_failure(const struct entry *entry) {
  return entry->type == RECORD_FAILURE && entry->counters.count && entry->failure->flags & FAILURE_INJECTED;
}

struct listing {
  struct site_table *sites;
  GHashTable *known;
  bool after_failure;
  GArray *allocations;
};

static void list_allocations(const struct record_file *file, void *context) {
  struct listing *listing = context;
  bool counts = !listing->after_failure;
  for (guint i = 0; i < file->entries->len; i++) {
    const struct entry *entry = &g_array_index(file->entries, struct entry, i);
    counts |= is_injected_failure(entry);
    if (!counts || entry->type != RECORD_ALLOCATION || !entry->counters.count ||
        count_one_more(listing->known, entry->allocation->key) > 1)
      continue;
    struct allocation allocation = {entry->allocation->key, entry->allocation->bytes,
                                    site_table_resolve(listing->sites, file, entry->allocation->site)};
    g_array_append_val(listing->allocations, allocation);
  }
}

GArray *new_allocation_sites(const char *folder, struct site_table *sites, GHashTable *known,
                             bool after_failure) {
  struct listing listing = {sites, known, after_failure,
                            g_array_new(false, false, sizeof(struct allocation))};
  visit_records(folder, list_allocations, &listing);
  return listing.allocations;
}

struct weighing {
  struct site_table *sites;
  const char *identity;
  enum aftermath outcome;
};

static void weigh_incident(void *context, const struct incident *incident) {
  struct weighing *weighing = context;
  enum aftermath outcome = incident->kind == KIND_LOST ? AFTERMATH_IGNORED
                           : incident->reader          ? AFTERMATH_READ
                                                       : AFTERMATH_LEAKED;
  if (incident->flags & FAILURE_INJECTED && incident->origin->identity == weighing->identity)
    weighing->outcome = MAX(weighing->outcome, outcome);
}

static void weigh_process(const struct record_file *file, void *context) {
  struct weighing *weighing = context;
  for (guint i = 0; i < file->entries->len; i++) {
    const struct entry *entry = &g_array_index(file->entries, struct entry, i);
    if (is_injected_failure(entry) &&
        site_table_resolve(weighing->sites, file, entry->failure->site)->identity == weighing->identity)
      weighing->outcome = MAX(weighing->outcome, AFTERMATH_CLEARED);
  }
  history_judge(file, &(struct history_observer){
                          .sites = weighing->sites, .found = weigh_incident, .context = weighing});
}

enum aftermath aftermath_at(const char *folder, struct site_table *sites, const struct site *site) {
  struct weighing weighing = {sites, site->identity, AFTERMATH_NOT_REACHED};
  visit_records(folder, weigh_process, &weighing);
  return weighing.outcome;
}

struct ending {
  pid_t except;
  bool needs_injection, is_abrupt;
};

static void check_ending(const struct record_file *file, void *context) {
  struct ending *ending = context;
  const struct entry *entries = (const void *)file->entries->data;
  if (file->has_exited || file->is_running || entries->type != RECORD_PROCESS ||
      entries->process->pid == ending->except)
    return;
  for (guint i = 0; i < file->entries->len; i++)
    ending->is_abrupt |=
        ending->needs_injection ? is_injected_failure(&entries[i]) : entries[i].type == RECORD_ALLOCATION;
}

bool allocator_never_exited(const char *folder, pid_t except, bool needs_injection) {
  struct ending ending = {except, needs_injection, false};
  visit_records(folder, check_ending, &ending);
  return ending.is_abrupt;
}
