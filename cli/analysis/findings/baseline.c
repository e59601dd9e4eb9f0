#include "cli/analysis/findings/baseline.h"

#include "cli/analysis/findings/baseline_v1.h"
#include "cli/analysis/findings/fingerprint.h"
#include "cli/analysis/frameworks/tests.h"
#include "cli/input.h"
#include "cli/json.h"
#include "cli/numbers.h"
#include "cli/text.h"

#include <string.h>

enum { MAX_BASELINE_BYTES = 256 << 20 };

// A compiler may name a function or a test less exactly at another level of optimisation: a lambda only as
// "operator()", and two tests that it merges as "Suite.*". Such findings are matched by these fields.
struct loose_match {
  const char *exact_part; // the kind, condition and error, and at each end the call and the file's name
  const char *functions[2], *test;
  uint32_t source;
  const char *fingerprint;
};

struct baseline {
  GHashTable *fingerprints;  // a text set
  GHashTable *name_counts;   // how many of them have each NAMES
  GHashTable *loose_matches; // by their exact part, a GSList of them
  struct baseline_v1 *v1;
};

static void add_end(struct loose_match *match, size_t end, const char *call, const char *function,
                    const char *file) {
  match->exact_part = intern_printf("%s\n%s\n%s", match->exact_part, call, file_name(or_empty(file)));
  match->functions[end] = or_empty(function);
}

static void add_loose_match(struct baseline *baseline, const json_t *finding) {
  const json_t *ends[] = {json_object_get(finding, "origin"), json_object_get(finding, "reader")};
  struct loose_match *match = g_new(struct loose_match, 1);
  *match = (struct loose_match){
      intern_printf("%s\n%s\n%s", json_text_in(finding, "kind", ""), json_text_in(finding, "rule", ""),
                    json_text_in(finding, "error", "")),
      .test = json_text_in(ends[1], "test", ""), .fingerprint = json_text_in(finding, "fingerprint", "")};
  match->source = fingerprint_parse(match->fingerprint).source;
  for (size_t i = 0; i < 2; i++) {
    const json_t *handler = json_object_get(ends[i], "handler");
    add_end(match, i, json_text_in(ends[i], "call", ""), json_text_in(handler, "function", ""),
            json_text_in(handler, "file", ""));
  }
  GSList *others = g_hash_table_lookup(baseline->loose_matches, match->exact_part);
  g_hash_table_insert(baseline->loose_matches, (void *)match->exact_part, g_slist_prepend(others, match));
}

static bool may_be_same_function(const char *one, const char *other) {
  return g_str_equal(one, other) || g_str_has_suffix(one, intern_printf("::%s", other)) ||
         g_str_has_suffix(other, intern_printf("::%s", one));
}

// Each entry stands for one finding. `taken` holds the fingerprints of those that have theirs.
static bool holds_loosely(const struct baseline *baseline, const struct finding *finding, GHashTable *taken) {
  const struct incident *first = &finding->first;
  const struct site *ends[] = {first->origin, first->reader};
  struct loose_match own = {
      intern_printf("%s\n%s\n%s", kind_name(first->kind), or_empty(first->condition), or_empty(first->error)),
      .test = or_empty(first->reader ? first->reader->test : NULL), .source = finding->fingerprint.source};
  for (size_t i = 0; i < 2; i++)
    add_end(&own, i, ends[i] ? ends[i]->call : "", ends[i] ? ends[i]->handler->function : NULL,
            ends[i] ? ends[i]->handler->file : NULL);
  for (GSList *link = g_hash_table_lookup(baseline->loose_matches, own.exact_part); link; link = link->next) {
    const struct loose_match *known = link->data;
    if (own.source && known->source == own.source && !tests_differ(known->test, own.test) &&
        may_be_same_function(known->functions[0], own.functions[0]) &&
        may_be_same_function(known->functions[1], own.functions[1]) &&
        g_hash_table_add(taken, (void *)known->fingerprint))
      return true;
  }
  return false;
}

// Where either report was made without the source, findings of the same names pair up in the order of their
// lines.
static bool baseline_holds(const struct baseline *baseline, struct fingerprint print) {
  if (!print.source)
    return print.name_ordinal <=
           GPOINTER_TO_UINT(g_hash_table_lookup(baseline->name_counts, GSIZE_TO_POINTER(print.names)));
  struct fingerprint sourceless = {.names = print.names, .ordinal = print.name_ordinal};
  return g_hash_table_contains(baseline->fingerprints, fingerprint_text(print)) ||
         g_hash_table_contains(baseline->fingerprints, fingerprint_text(sourceless));
}

static bool check_report(const json_t *root, const char *path, GError **error) {
  double version = json_number_value(json_object_get(root, "version"));
  const json_t *findings = json_object_get(root, "findings");
  if (version > JSON_REPORT_VERSION)
    return refuse(error, "the baseline %s has report version %g, but this hiperr reads up to version %d",
                  path, version, JSON_REPORT_VERSION);
  if (version < 1 || !json_is_array(findings))
    return refuse(
        error,
        "the baseline %s is not a report from --json: it needs a number \"version\" and a list \"findings\"",
        path);

  for (size_t i = 0; i < json_array_size(findings); i++)
    if (!json_is_string(json_object_get(json_array_get(findings, i), "fingerprint")))
      return refuse(error, "finding %zu of the baseline %s has no fingerprint", i + 1, path);
  return true;
}

struct baseline *baseline_read(const char *path, GError **error) {
  g_autoptr(GString) text = read_file("baseline", path, MAX_BASELINE_BYTES, error);
  if (!text)
    return NULL;
  const char *start = skip_byte_order_mark(text->str);
  json_error_t problem;
  json_auto_t *root = json_loadb(start, text->len - (start - text->str), 0, &problem);
  if (!root) {
    refuse(error, "%s:%d: the baseline is not JSON in UTF-8: %s", path, problem.line, problem.text);
    return NULL;
  }
  json_array_extend(json_object_get(root, "findings"), json_object_get(root, "consequences"));
  if (!check_report(root, path, error))
    return NULL;

  struct baseline *baseline = g_new(struct baseline, 1);
  *baseline = (struct baseline){text_set_new(), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                                baseline_v1_new()};
  const json_t *findings = json_object_get(root, "findings");
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    if (baseline_v1_take(baseline->v1, finding))
      continue;
    const char *fingerprint = json_text_in(finding, "fingerprint", "");
    text_set_add(baseline->fingerprints, fingerprint);
    count_one_more(baseline->name_counts, fingerprint_parse(fingerprint).names);
    add_loose_match(baseline, finding);
  }
  return baseline;
}

void baseline_mark(const struct baseline *baseline, const GPtrArray *findings) {
  g_autoptr(GHashTable) taken = text_set_new();
  for (guint i = 0; i < findings->len; i++)
    text_set_add(taken, fingerprint_text(((const struct finding *)findings->pdata[i])->fingerprint));
  for (guint i = 0; i < findings->len; i++) {
    struct finding *finding = findings->pdata[i];
    finding->in_baseline = baseline_holds(baseline, finding->fingerprint) ||
                           (!finding->first.is_named_by_place && holds_loosely(baseline, finding, taken));
  }
  baseline_v1_mark(baseline->v1, findings);
}
