#include "cli/run/runs/run_file.h"

#include "cli/output/json_values.h"
#include "cli/text.h"

enum { RUN_FILE_VERSION = 1 };

void run_file_write(const char *folder, const struct run_summary *summary, const struct gaps *gaps) {
  json_t *list = json_array();
  g_autoptr(GPtrArray) sorted = gaps ? gaps_sorted(gaps) : g_ptr_array_new();
  for (unsigned i = 0; i < sorted->len; i++) {
    const struct gap *gap = sorted->pdata[i];
    json_array_append_new(list, json_pack("{ss so so}", "cause", gap->cause, "program",
                                          json_text(gap->program), "text", json_text(gap->text)));
  }
  json_t *run =
      json_pack("{si so sb so sI so}", "version", RUN_FILE_VERSION, "command", json_text(summary->command),
                "finished", summary->finished, "cut_short_by", json_text(summary->cut_short_by),
                "record_files", (json_int_t)summary->record_files, "gaps", list);
  g_autofree char *path = g_build_filename(folder, RUN_FILE_NAME, NULL);
  json_dump_file(run, path, JSON_INDENT(2));
  json_decref(run);
}

static const char *text_in(const json_t *object, const char *key, const char *otherwise) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? intern(text) : otherwise;
}

bool is_run_file(const char *path) {
  return g_str_equal(file_name(path), RUN_FILE_NAME);
}

struct run_summary run_file_read(const char *path, struct gaps *gaps) {
  // One that cannot be parsed was not written to its end.
  json_t *run = json_load_file(path, 0, NULL);
  struct run_summary summary = {
      text_in(run, "command", "a command"), json_is_true(json_object_get(run, "finished")),
      text_in(run, "cut_short_by", NULL), MAX(json_integer_value(json_object_get(run, "record_files")), 0)};
  if (json_integer_value(json_object_get(run, "version")) > RUN_FILE_VERSION)
    add_gap(gaps, GAP_NEWER_RECORDS, NULL, "%s was written by a newer hiperr", path);
  const json_t *list = json_object_get(run, "gaps");
  for (size_t i = 0; i < json_array_size(list); i++) {
    const json_t *gap = json_array_get(list, i);
    add_stored_gap(gaps, text_in(gap, "cause", "unknown"), text_in(gap, "program", NULL),
                   text_in(gap, "text", ""));
  }
  json_decref(run);
  return summary;
}
