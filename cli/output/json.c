#include "cli/output/formats.h"

#include "cli/analysis/findings/baseline.h"
#include "cli/analysis/findings/fingerprint.h"
#include "cli/json.h"
#include "cli/numbers.h"
#include "cli/text.h"

// 0 stands for unknown.
static json_t *json_amount(uint64_t amount) {
  if (amount > INT64_MAX)
    return json_real((double)amount);
  return amount ? json_integer((json_int_t)amount) : json_null();
}

static json_t *json_texts(const GPtrArray *texts) {
  json_t *array = json_array();
  for (guint i = 0; i < texts->len; i++)
    json_array_append_new(array, json_text(texts->pdata[i]));
  return array;
}

static json_t *json_set(GHashTable *set) {
  g_autoptr(GPtrArray) sorted = text_set_sorted(set);
  return json_texts(sorted);
}

static json_t *json_frame(const struct frame *frame) {
  json_t *object = json_object();
  json_object_set_new(object, "function", json_text(frame->function));
  json_object_set_new(object, "file", json_text(frame->file));
  json_object_set_new(object, "line", json_amount(frame->line));
  json_object_set_new(object, "module", json_text(frame->module));
  json_object_set_new(object, "offset", json_amount(frame->offset));
  return object;
}

static json_t *json_frames(const struct frame *frames, size_t count) {
  json_t *array = json_array();
  for (size_t i = 0; i < count; i++)
    json_array_append_new(array, json_frame(&frames[i]));
  return array;
}

static json_t *json_site(const struct site *site) {
  if (!site)
    return json_null();
  json_t *object = json_object();
  json_object_set_new(object, "call", json_text(site->call));
  json_object_set_new(object, "test", json_text(site->test));
  json_object_set_new(object, "test_type", json_text(site->test_type));
  json_object_set_new(object, "handler", json_frame(site->handler));
  json_object_set_new(object, "frames", json_frames(site->frames, site->frame_count));
  json_object_set_new(object, "python_frames", json_frames(site->script_frames, site->script_frame_count));
  return object;
}

// The sites that have no field of their own.
static json_t *json_related(const struct incident *incident) {
  json_t *array = json_array();
  for (const struct label *label = incident->labels; label < incident->labels + incident->label_count;
       label++) {
    if (g_str_equal(label->role, "origin") || g_str_equal(label->role, "reader"))
      continue;
    json_t *object = json_site(label->site);
    json_object_set_new(object, "role", json_text(label->role));
    json_object_set_new(object, "message", json_text(label->action));
    json_array_append_new(array, object);
  }
  return array;
}

static json_t *json_lines(const char *text) {
  json_t *array = json_array();
  g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
  for (char **line = lines; *line && line[1]; line++)
    json_array_append_new(array, json_text(*line));
  return array;
}

static json_t *json_finding(const struct finding *finding) {
  const struct incident *first = &finding->first;
  json_t *ranks = json_array();
  for (guint i = 0; i < finding->ranks->len; i++)
    json_array_append_new(ranks, json_integer(g_array_index(finding->ranks, int, i)));

  json_t *object = json_object();
  json_object_set_new(object, "kind", json_text(kind_name(first->kind)));
  json_object_set_new(object, "rule", json_text(first->condition));
  json_object_set_new(object, "severity", json_text(severity_name(first->severity)));
  json_object_set_new(object, "error", json_text(first->error));
  json_object_set_new(object, "count", json_amount(first->count));
  json_object_set_new(object, "fingerprint",
                      json_text(first->kind == KIND_NONE ? NULL : fingerprint_text(finding->fingerprint)));
  json_object_set_new(object, "in_baseline", json_boolean(finding->in_baseline));
  json_object_set_new(object, "injected", json_boolean(first->flags & FAILURE_INJECTED));
  json_object_set_new(object, "limited", json_boolean(first->flags & FAILURE_LIMITED));
  json_object_set_new(object, "bytes", json_amount(first->bytes));
  json_object_set_new(object, "kernel", json_text(first->kernel));
  json_object_set_new(object, "message", json_text(incident_headline(first)));
  json_object_set_new(object, "fix", json_text(first->fix));
  json_object_set_new(object, "refusal", json_text(first->refusal));
  json_object_set_new(object, "unknown", json_text(first->doubt));
  json_object_set_new(object, "explanation", json_lines(first->explanation));
  json_object_set_new(object, "unseen", json_boolean(first->flags & FAILURE_UNSEEN));
  json_object_set_new(object, "previous", json_site(incident_site(first, "previous")));
  json_object_set_new(object, "invalidated_by", json_site(incident_site(first, "invalidated_by")));
  json_object_set_new(object, "origin", json_site(first->origin));
  json_object_set_new(object, "reader", json_site(first->reader));
  json_object_set_new(object, "related", json_related(first));
  json_object_set_new(object, "processes", json_amount(finding->process_count));
  json_object_set_new(object, "ranks", ranks);
  json_object_set_new(object, "hosts", json_set(finding->hosts));
  json_object_set_new(object, "programs", json_set(finding->programs));
  json_object_set_new(object, "tests", json_set(finding->tests));
  json_object_set_new(object, "test_types", json_set(finding->test_types));
  return object;
}

static json_t *json_findings(const GPtrArray *findings) {
  json_t *array = json_array();
  for (guint i = 0; i < findings->len; i++)
    json_array_append_new(array, json_finding(findings->pdata[i]));
  return array;
}

static json_t *json_difference(const struct difference *difference) {
  json_t *causes = json_array();
  for (guint i = 0; difference->causes && i < difference->causes->len; i++) {
    const struct finding *finding = difference->causes->pdata[i];
    json_array_append_new(causes, json_text(fingerprint_text(finding->fingerprint)));
  }
  return json_pack("{so so s[oo] so so}", "test", json_text(difference->test), "within",
                   json_text(difference->within), "outcomes", json_text(difference->outcomes[0]),
                   json_text(difference->outcomes[1]), "message", json_text(difference->text), "findings",
                   causes);
}

static json_t *json_comparison(const struct compare_result *comparison) {
  if (!comparison->verdict)
    return json_null();
  json_t *differences = json_array();
  for (guint i = 0; comparison->differences && i < comparison->differences->len; i++)
    json_array_append_new(differences,
                          json_difference(&g_array_index(comparison->differences, struct difference, i)));
  return json_pack("{s[oo] so so sI so}", "sides", json_text(comparison->sides[0]),
                   json_text(comparison->sides[1]), "verdict", json_text(comparison->verdict), "message",
                   json_text(comparison->text), "tests", (json_int_t)comparison->tests, "differences",
                   differences);
}

static json_t *json_gaps(const GPtrArray *gaps) {
  json_t *array = json_array();
  for (guint i = 0; i < gaps->len; i++) {
    const struct gap *gap = gaps->pdata[i];
    json_array_append_new(array, json_pack("{so so so so}", "cause", json_text(gap->cause), "message",
                                           json_text(gap->message), "program", json_text(gap->program),
                                           "count", json_amount(gap->count)));
  }
  return array;
}

static json_t *json_site_result(const struct site_result *result) {
  json_t *object = json_site(result->site);
  json_object_set_new(object, "name", json_text(result->name));
  json_object_set_new(object, "key", json_text(result->keys));
  json_object_set_new(object, "bytes", json_amount(result->bytes));
  json_object_set_new(object, "outcome", json_text(result->outcome));
  json_object_set_new(object, "detail", json_text(result->detail));
  return object;
}

static json_t *json_count(uint64_t count) {
  return count != COUNT_UNKNOWN ? json_integer((json_int_t)count) : json_null();
}

static void add_coverage(json_t *document, const struct coverage *coverage) {
  json_t *counts = json_object();
  json_object_set_new(counts, "calls", json_count(coverage->calls));
  json_object_set_new(counts, "failures", json_count(coverage->failures));
  json_object_set_new(counts, "reads", json_count(coverage->reads));
  json_object_set_new(counts, "launches", json_count(coverage->launches));
  json_object_set_new(counts, "tests", json_amount(g_hash_table_size(coverage->tests)));
  json_object_set_new(document, "processes", json_count(coverage->processes));
  json_object_set_new(document, "coverage", counts);
  json_object_set_new(document, "processes_without_gpu", json_count(coverage->processes_without_gpu));
  json_object_set_new(document, "kernels_skipped", json_boolean(coverage->kernels_were_skipped));
  json_object_set_new(document, "cut_short_by", json_text(coverage->cut_short_by));
  json_object_set_new(document, "running_calls", json_set(coverage->running_calls));
}

bool write_json(const struct report *report, FILE *out) {
  json_t *sites = json_array();
  for (guint i = 0; i < report->site_results->len; i++)
    json_array_append_new(sites,
                          json_site_result(&g_array_index(report->site_results, struct site_result, i)));
  json_t *notes = json_texts(report->notes);
  json_auto_t *unused = json_texts(report->unused_suppressions);
  json_array_extend(notes, unused);

  json_t *document = json_object();
  json_object_set_new(document, "version", json_integer(JSON_REPORT_VERSION));
  add_coverage(document, &report->coverage);
  json_object_set_new(document, "complete", json_boolean(!report->gaps->len));
  json_object_set_new(document, "gaps", json_gaps(report->gaps));
  json_object_set_new(document, "suppressed", json_count(g_hash_table_size(report->suppressed)));
  json_object_set_new(document, "notes", notes);
  json_object_set_new(document, "findings", json_findings(report->findings));
  json_object_set_new(document, "consequences", json_findings(report->consequences));
  json_object_set_new(document, "non_findings", json_findings(report->non_findings));
  json_object_set_new(document, "comparison", json_comparison(&report->comparison));
  json_object_set_new(document, "sites", sites);
  return json_write_document(document, out);
}
