#include "cli/run/runs/run_file.h"

#include <stdlib.h>

#include "cli/json.h"
#include "cli/text.h"

enum { RUN_FILE_VERSION = 1 };

void find_shard_places(struct run_summary *summary) {
  static const struct {
    const char *index, *total;
  } variables[] = {
      {"CI_NODE_INDEX", "CI_NODE_TOTAL"},
      {"CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL"},
      {"BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT"},
      {"GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS"},
      {"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
  };
  for (size_t i = 0, count = 0; i < G_N_ELEMENTS(variables) && count < MAX_SHARD_PLACES; i++) {
    const char *index = g_getenv(variables[i].index), *total = g_getenv(variables[i].total);
    // Below mpirun, Slurm's tasks are its daemons.
    bool is_daemons = g_str_equal(variables[i].index, "SLURM_PROCID") && g_getenv("OMPI_COMM_WORLD_RANK");
    if (index && total && atoi(total) > 1 && !is_daemons)
      summary->places[count++] = (struct shard_place){intern(variables[i].index), atoi(index), atoi(total)};
  }
}

void run_file_write(const char *folder, const struct run_summary *summary, const struct gaps *gaps) {
  json_t *list = json_array();
  g_autoptr(GPtrArray) sorted = gaps ? gaps_sorted(gaps) : g_ptr_array_new();
  for (unsigned i = 0; i < sorted->len; i++) {
    const struct gap *gap = sorted->pdata[i];
    json_array_append_new(list, json_pack("{ss so so}", "cause", gap->cause, "program",
                                          json_text(gap->program), "text", json_text(gap->text)));
  }
  json_t *places = json_array();
  for (const struct shard_place *place = summary->places; place->variable; place++)
    json_array_append_new(places, json_pack("{ss si si}", "variable", place->variable, "index", place->index,
                                            "total", place->total));
  json_t *run =
      json_pack("{si so sb so sI so so}", "version", RUN_FILE_VERSION, "command", json_text(summary->command),
                "finished", summary->finished, "cut_short_by", json_text(summary->cut_short_by),
                "record_files", (json_int_t)summary->record_files, "places", places, "gaps", list);
  g_autofree char *path = g_build_filename(folder, RUN_FILE_NAME, NULL);
  json_dump_file(run, path, JSON_INDENT(2));
  json_decref(run);
}

bool is_run_file(const char *path) {
  return g_str_equal(file_name(path), RUN_FILE_NAME);
}

struct run_summary run_file_read(const char *path, struct gaps *gaps) {
  // One that cannot be parsed was not written to its end.
  json_t *run = json_load_file(path, 0, NULL);
  struct run_summary summary = {.command = json_text_in(run, "command", "a command"),
                                .finished = json_is_true(json_object_get(run, "finished")),
                                .cut_short_by = json_text_in(run, "cut_short_by", NULL),
                                .record_files =
                                    MAX(json_integer_value(json_object_get(run, "record_files")), 0)};
  const json_t *places = json_object_get(run, "places");
  for (size_t i = 0; i < MIN(json_array_size(places), MAX_SHARD_PLACES); i++) {
    const json_t *place = json_array_get(places, i);
    summary.places[i] = (struct shard_place){json_text_in(place, "variable", NULL),
                                             (int)json_integer_value(json_object_get(place, "index")),
                                             (int)json_integer_value(json_object_get(place, "total"))};
  }
  if (json_integer_value(json_object_get(run, "version")) > RUN_FILE_VERSION)
    add_gap(gaps, GAP_NEWER_RECORDS, NULL, "%s was written by a newer hiperr", path);
  const json_t *list = json_object_get(run, "gaps");
  for (size_t i = 0; i < json_array_size(list); i++) {
    const json_t *gap = json_array_get(list, i);
    add_stored_gap(gaps, json_text_in(gap, "cause", "unknown"), json_text_in(gap, "program", NULL),
                   json_text_in(gap, "text", ""));
  }
  json_decref(run);
  return summary;
}
