#include "cli/run/runs/shards.h"

#include <string.h>

#include "cli/numbers.h"
#include "cli/run/gaps/child_notes.h"
#include "cli/run/runs/runs.h"
#include "cli/text.h"
#include "common/child_note.h"

// The run file of the outermost run that holds the path, interned; NULL if none does.
static const char *shard_of(const char *path, GHashTable *run_files) {
  for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
    g_autofree char *candidate = g_strdup_printf("%.*s/" RUN_FILE_NAME, (int)(slash - path), path);
    if (g_hash_table_contains(run_files, candidate))
      return intern(candidate);
  }
  return NULL;
}

static void judge_shard(const char *run_file, size_t found, GArray *places, struct report *report) {
  struct gaps *gaps = report_gaps(report);
  struct run_summary summary = run_file_read(run_file, gaps);
  g_autofree char *folder = g_path_get_dirname(run_file);
  for (const struct shard_place *place = summary.places; place->variable; place++)
    g_array_append_vals(places, place, 1);
  if (summary.cut_short_by)
    report_cut_short(report, summary.cut_short_by);
  if (!summary.finished)
    add_gap(gaps, GAP_UNFINISHED, NULL, "the run of '%s' in %s was killed, or is still going on",
            summary.command, folder);
  else if (found < summary.record_files)
    add_gap(gaps, GAP_RECORDS_NOT_COPIED, NULL,
            "%zu of the %zu record files that the run of '%s' left in %s are gone",
            summary.record_files - found, summary.record_files, summary.command, folder);
  else if (found == 0)
    add_gap(gaps, GAP_IDLE_SHARD, NULL, "the run of '%s' in %s saw no HIP call", summary.command, folder);
}

static void judge_folder(const char *folder, GArray *places, struct report *report) {
  g_autoptr(GPtrArray) files = list_files(folder, NULL, report_gaps(report));
  g_autoptr(GHashTable) run_files = g_hash_table_new(g_str_hash, g_str_equal);
  for (unsigned i = 0; i < files->len; i++)
    if (is_run_file(files->pdata[i]))
      g_hash_table_add(run_files, files->pdata[i]);

  g_autoptr(GHashTable) shards = text_set_new();
  g_autoptr(GHashTable) record_counts = g_hash_table_new(NULL, NULL); // by shard
  for (unsigned i = 0; i < files->len; i++) {
    const char *path = files->pdata[i], *shard = shard_of(path, run_files);
    text_set_add(shards, shard);
    if (g_str_has_suffix(path, RECORD_SUFFIX))
      count_one_more(record_counts, (uintptr_t)shard);
    else if (!shard && g_str_has_suffix(path, CHILD_NOTES_SUFFIX))
      child_notes_judge(path, report_gaps(report));
  }

  g_autoptr(GPtrArray) sorted = text_set_sorted(shards);
  for (unsigned i = 0; i < sorted->len; i++)
    judge_shard(sorted->pdata[i], GPOINTER_TO_UINT(g_hash_table_lookup(record_counts, sorted->pdata[i])),
                places, report);
  if (sorted->len == 0 && g_hash_table_size(record_counts) == 0)
    add_gap(report_gaps(report), GAP_EMPTY_FOLDER, NULL, "%s holds no record of a HIP call", folder);
}

static int compare_places(const void *one, const void *other) {
  const struct shard_place *a = one, *b = other;
  int order = strcmp(a->variable, b->variable);
  return order ? order : a->total != b->total ? COMPARE(a->total, b->total) : COMPARE(a->index, b->index);
}

// A report that is made inside one of the jobs is not meant to have the others.
static bool is_made_inside(const struct shard_place *place) {
  struct run_summary own = {0};
  find_shard_places(&own);
  for (const struct shard_place *other = own.places; other->variable; other++)
    if (other->variable == place->variable)
      return true;
  return false;
}

static void find_missing_shards(GArray *places, struct gaps *gaps) {
  g_array_sort(places, compare_places);
  const struct shard_place *place = (const void *)places->data,
                           *end = places->len ? place + places->len : place;
  while (place < end) {
    const struct shard_place *first = place;
    int found = 0;
    for (; place < end && place->variable == first->variable && place->total == first->total; place++)
      found += place == first || place->index != place[-1].index;
    if (found < first->total && !is_made_inside(first))
      add_gap(gaps, GAP_MISSING_SHARD, NULL,
              "the records are of only %d of the %d shards that %s tells apart", found, first->total,
              first->variable);
  }
}

void shards_judge(char **folders, struct report *report) {
  g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct shard_place));
  for (char **folder = folders; *folder; folder++)
    judge_folder(*folder, places, report);
  find_missing_shards(places, report_gaps(report));
}
