#include "cli/run/commands/explore/allocation_sites.h"

#include "cli/analysis/judge/judge.h"
#include "cli/numbers.h"
#include "cli/text.h"

static bool is_injected_failure(const struct entry *entry) {
  return entry->type == RECORD_FAILURE && entry->counters.count && entry->failure->flags & FAILURE_INJECTED;
}

static const struct site *site_of(struct site_table *sites, const struct record_file *file, uint32_t id) {
  enum { OUT_OF_MEMORY = 2 };
  return site_table_find(sites, file, id, OUT_OF_MEMORY);
}

GArray *new_allocation_sites(const GPtrArray *records, struct site_table *sites, GHashTable *known,
                             bool after_failure) {
  GArray *allocations = g_array_new(false, false, sizeof(struct allocation));
  for (guint i = 0; i < records->len; i++) {
    const struct record_file *file = records->pdata[i];
    const struct entry *entries = (const void *)file->entries->data;
    const char *program = entries->type == RECORD_PROCESS ? intern(entries->text[PROCESS_PROGRAM]) : NULL;
    bool is_wanted = !after_failure;
    for (const struct entry *entry = entries; entry < entries + file->entries->len; entry++) {
      is_wanted |= is_injected_failure(entry);
      if (!is_wanted || entry->type != RECORD_ALLOCATION || !entry->counters.count ||
          count_one_more(known, entry->allocation->key) > 1)
        continue;
      struct allocation allocation = {entry->allocation->key, entry->allocation->bytes,
                                      site_of(sites, file, entry->allocation->site), program};
      g_array_append_val(allocations, allocation);
    }
  }
  return allocations;
}

struct handling_search {
  const struct site *site;
  enum handling worst;
};

static void note_incident(void *context, const struct incident *incident) {
  struct handling_search *search = context;
  if (!(incident->flags & FAILURE_INJECTED) || incident->origin->identity != search->site->identity)
    return;
  if (incident->kind == KIND_LOST)
    search->worst = MAX(search->worst, HANDLING_IGNORED);
  else if (incident->kind == KIND_STALE || incident->kind == KIND_CROSS_TEST || incident->kind == KIND_LEAK)
    search->worst = MAX(search->worst, incident->reader ? HANDLING_READ_LATER : HANDLING_LEAKED);
}

const struct record_file *process_failed_at(const GPtrArray *records, struct site_table *sites,
                                            const struct site *site) {
  for (guint i = 0; i < records->len; i++) {
    const struct record_file *file = records->pdata[i];
    const struct entry *entries = (const void *)file->entries->data;
    for (const struct entry *entry = entries; entry < entries + file->entries->len; entry++)
      if (is_injected_failure(entry) &&
          site_of(sites, file, entry->failure->site)->identity == site->identity)
        return file;
  }
  return NULL;
}

enum handling handling_at(const GPtrArray *records, struct site_table *sites, const struct site *site) {
  if (!process_failed_at(records, sites, site))
    return HANDLING_NOT_REACHED;
  struct handling_search search = {site, HANDLING_CLEARED};
  for (guint i = 0; i < records->len; i++)
    judge_histories(&(struct judge){
        .file = records->pdata[i], .sites = sites, .context = &search, .found = note_incident});
  return search.worst;
}

bool allocator_never_exited(const GPtrArray *records, pid_t except, bool needs_injection) {
  for (guint i = 0; i < records->len; i++) {
    const struct record_file *file = records->pdata[i];
    const struct entry *entries = (const void *)file->entries->data;
    if (file->has_exited || file->is_running || entries->type != RECORD_PROCESS ||
        entries->process->pid == except)
      continue;
    for (const struct entry *entry = entries; entry < entries + file->entries->len; entry++)
      if (needs_injection ? is_injected_failure(entry) : entry->type == RECORD_ALLOCATION)
        return true;
  }
  return false;
}
