#include "cli/analysis/findings/baseline.h"

#include "cli/analysis/findings/baseline_v1.h"
#include "cli/analysis/findings/fingerprint.h"
#include "cli/input.h"
#include "cli/numbers.h"
#include "cli/text.h"

#include <jansson.h>
#include <string.h>

enum { MAX_BASELINE_BYTES = 256 << 20 };

struct baseline {
  GHashTable *fingerprints; // a text set
  GHashTable *name_counts;  // how many of them have each NAMES
  struct baseline_v1 *v1;
};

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
  if (!check_report(root, path, error))
    return NULL;

  struct baseline *baseline = g_new(struct baseline, 1);
  *baseline = (struct baseline){text_set_new(), g_hash_table_new(NULL, NULL), baseline_v1_new()};
  const json_t *findings = json_object_get(root, "findings");
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    if (baseline_v1_take(baseline->v1, finding))
      continue;
    const char *fingerprint = json_string_value(json_object_get(finding, "fingerprint"));
    text_set_add(baseline->fingerprints, fingerprint);
    count_one_more(baseline->name_counts, g_ascii_strtoull(fingerprint, NULL, 16));
  }
  return baseline;
}

void baseline_mark(const struct baseline *baseline, const GPtrArray *findings) {
  for (guint i = 0; i < findings->len; i++) {
    struct finding *finding = findings->pdata[i];
    finding->in_baseline = baseline_holds(baseline, finding->fingerprint);
  }
  baseline_v1_mark(baseline->v1, findings);
}
