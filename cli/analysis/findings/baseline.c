// A report whose sites have no "handler" has fingerprints of the first form: it merged and named its findings
// by the lines of the calls. For such a baseline, the incidents are merged a second time in that way.
#include "cli/analysis/findings/baseline.h"

#include "cli/analysis/findings/fingerprint.h"
#include "cli/input.h"
#include "cli/numbers.h"

#include <jansson.h>
#include <string.h>

enum { MAX_BASELINE_BYTES = 256 << 20 };

// The fingerprints of one form.
struct known {
  GHashTable *fingerprints;
  GHashTable *name_counts;
};

struct baseline {
  struct known by_handler, by_call;
  GHashTable *call_sites;    // for each site, a struct call_site
  GHashTable *call_findings; // a finding table
  GHashTable *parts;         // for each finding, the set of the call_findings that share an incident with it
};

struct call_site {
  struct site site;
  struct frame handler;
};

static struct known known_new(void) {
  return (struct known){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        g_hash_table_new(NULL, NULL)};
}

static void known_clear(struct known *known) {
  g_hash_table_unref(known->fingerprints);
  g_hash_table_unref(known->name_counts);
}

static void known_add(struct known *known, const char *text) {
  g_hash_table_add(known->fingerprints, g_strdup(text));
  count_one_more(known->name_counts, g_ascii_strtoull(text, NULL, 16));
}

// Where either report was made without the source, findings of the same names pair up in the order of their
// lines.
static bool known_holds(const struct known *known, struct fingerprint print) {
  if (!print.source)
    return print.name_ordinal <=
           GPOINTER_TO_UINT(g_hash_table_lookup(known->name_counts, GSIZE_TO_POINTER(print.names)));
  g_autofree char *exact = fingerprint_text(print);
  g_autofree char *sourceless =
      fingerprint_text((struct fingerprint){.names = print.names, .ordinal = print.name_ordinal});
  return g_hash_table_contains(known->fingerprints, exact) ||
         g_hash_table_contains(known->fingerprints, sourceless);
}

void baseline_free(struct baseline *baseline) {
  known_clear(&baseline->by_handler);
  known_clear(&baseline->by_call);
  g_hash_table_unref(baseline->call_sites);
  g_hash_table_unref(baseline->call_findings);
  g_hash_table_unref(baseline->parts);
  g_free(baseline);
}

static bool add_fingerprints(struct baseline *baseline, const json_t *root, const char *path,
                             GError **error) {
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

  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i), *origin = json_object_get(finding, "origin");
    const char *text = json_string_value(json_object_get(finding, "fingerprint"));
    if (!text)
      return refuse(error, "finding %zu of the baseline %s has no fingerprint", i + 1, path);
    // A finding that was cut down to its fingerprint may be of either form.
    bool has_handler = json_object_get(origin, "handler");
    if (has_handler || !origin)
      known_add(&baseline->by_handler, text);
    if (!has_handler)
      known_add(&baseline->by_call, text);
  }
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
  struct baseline *baseline = g_new(struct baseline, 1);
  *baseline = (struct baseline){
      .by_handler = known_new(),
      .by_call = known_new(),
      .call_sites = g_hash_table_new_full(NULL, NULL, NULL, g_free),
      .call_findings = finding_table_new(),
      .parts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
  };
  if (!add_fingerprints(baseline, root, path, error))
    g_clear_pointer(&baseline, baseline_free);
  return baseline;
}

static const struct site *in_the_first_form(struct baseline *baseline, const struct site *site) {
  struct call_site *copy = site ? g_hash_table_lookup(baseline->call_sites, site) : NULL;
  if (site && !copy) {
    copy = g_new(struct call_site, 1);
    *copy = (struct call_site){*site, site->frames[0]};
    copy->handler.test = NULL;
    copy->site.handler = &copy->handler;
    copy->site.identity = site->call_identity;
    copy->site.test = site->fingerprint_test;
    g_hash_table_insert(baseline->call_sites, (void *)site, copy);
  }
  return copy ? &copy->site : NULL;
}

void baseline_observe(struct baseline *baseline, struct finding *finding, const struct incident *incident) {
  if (!g_hash_table_size(baseline->by_call.fingerprints))
    return;
  struct incident by_call = as_judged_formerly(*incident);
  by_call.origin = in_the_first_form(baseline, by_call.origin);
  by_call.previous = NULL;
  by_call.reader = in_the_first_form(baseline, by_call.reader);
  if (!g_hash_table_contains(baseline->parts, finding))
    g_hash_table_insert(baseline->parts, finding, g_hash_table_new(NULL, NULL));
  g_hash_table_add(g_hash_table_lookup(baseline->parts, finding),
                   finding_table_add(baseline->call_findings, &by_call, &(struct process){0}));
}

static gboolean is_unknown(void *finding, G_GNUC_UNUSED void *value, void *known) {
  return !known_holds(known, ((const struct finding *)finding)->fingerprint);
}

void baseline_mark(struct baseline *baseline, const GPtrArray *findings, struct sources *sources) {
  g_autoptr(GPtrArray) by_call = finding_table_sorted(baseline->call_findings);
  fingerprints_assign(by_call, sources);
  for (guint i = 0; i < findings->len; i++) {
    struct finding *finding = findings->pdata[i];
    GHashTable *parts = g_hash_table_lookup(baseline->parts, finding);
    finding->in_baseline = known_holds(&baseline->by_handler, finding->fingerprint) ||
                           (parts && !g_hash_table_find(parts, is_unknown, &baseline->by_call));
  }
}
