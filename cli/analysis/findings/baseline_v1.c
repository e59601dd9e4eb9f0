// Release 0.1 knew no handlers, and made its fingerprints from the lines of the calls themselves. So its
// entries are matched by their fields, and one entry in a helper covers all the callers of that helper.
#include "cli/analysis/findings/baseline_v1.h"

#include "cli/analysis/findings/fingerprint.h"
#include "cli/json.h"
#include "cli/numbers.h"
#include "cli/text.h"

struct old_finding {
  const char *test; // the reader's; NULL matches any, as that release could name fewer tests
  uint32_t source;  // that part of its fingerprint
};

struct baseline_v1 {
  GHashTable *findings; // by names_of, a GSList of struct old_finding
};

struct baseline_v1 *baseline_v1_new(void) {
  struct baseline_v1 *baseline = g_new(struct baseline_v1, 1);
  baseline->findings = g_hash_table_new(NULL, NULL);
  return baseline;
}

static const char *end_names(const char *call, const char *function, const char *file, const char *module) {
  return intern_printf("%s\n%s\n%s", or_empty(call), or_empty(function),
                       file_name(or_empty(file ? file : module)));
}

static const char *names_of(const char *kind, const char *error, const char *origin, const char *reader) {
  return intern_printf("%s\n%s\n%s\n%s", or_empty(kind), or_empty(error), origin, reader);
}

static const char *stored_names(const json_t *site) {
  const json_t *frame = json_array_get(json_object_get(site, "frames"), 0);
  return end_names(json_text_in(site, "call", NULL), json_text_in(frame, "function", NULL),
                   json_text_in(frame, "file", NULL), json_text_in(frame, "module", NULL));
}

static const char *site_names(const struct site *site) {
  return site ? end_names(site->call, site->frames->function, site->frames->file, site->frames->module)
              : end_names(NULL, NULL, NULL, NULL);
}

bool baseline_v1_take(struct baseline_v1 *baseline, const json_t *finding) {
  const json_t *origin = json_object_get(finding, "origin"), *reader = json_object_get(finding, "reader");
  if (!origin || json_object_get(origin, "handler"))
    return false;
  const char *test = json_text_in(reader, "test", NULL);
  struct old_finding *old = g_new(struct old_finding, 1);
  *old = (struct old_finding){test, fingerprint_parse(json_text_in(finding, "fingerprint", NULL)).source};
  void *names = (void *)names_of(json_text_in(finding, "kind", NULL), json_text_in(finding, "error", NULL),
                                 stored_names(origin), stored_names(reader));
  g_hash_table_insert(baseline->findings, names,
                      g_slist_append(g_hash_table_lookup(baseline->findings, names), old));
  return true;
}

// An entry stands for one pair of lines, the first that it matches. `taken` holds that pair for each entry.
static bool covers(const struct baseline_v1 *baseline, GHashTable *taken, const struct incident *incident,
                   const struct site *origin) {
  const struct site *reader = incident->reader;
  const char *names =
      names_of(kind_name(incident->kind), incident->error, site_names(origin), site_names(reader));
  const char *lines = intern_printf("%s %s", origin->frames->place, reader ? reader->frames->place : "");
  uint32_t source = fingerprint_source(origin->frames, reader ? reader->frames : NULL);
  struct old_finding *match = NULL;
  for (GSList *link = g_hash_table_lookup(baseline->findings, names); link; link = link->next) {
    struct old_finding *old = link->data;
    if ((old->test && (!reader || old->test != reader->test)) ||
        (old->source && source && old->source != source))
      continue;
    const char *owner = g_hash_table_lookup(taken, old);
    if (owner == lines)
      return true;
    if (!owner && !match)
      match = old;
  }
  if (match)
    g_hash_table_insert(taken, match, (void *)lines);
  return match;
}

static int compare_lines(const void *a, const void *b) {
  const struct frame *x = ((const struct site *)a)->frames, *y = ((const struct site *)b)->frames;
  return x->line != y->line ? COMPARE(x->line, y->line) : COMPARE(x->offset, y->offset);
}

void baseline_v1_mark(const struct baseline_v1 *baseline, const GPtrArray *findings) {
  g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
  for (guint i = 0; g_hash_table_size(baseline->findings) && i < findings->len; i++) {
    struct finding *finding = findings->pdata[i];
    g_autoptr(GList) origins = g_list_sort(g_hash_table_get_keys(finding->origins), compare_lines);
    bool covers_all = true;
    for (GList *origin = origins; origin; origin = origin->next)
      covers_all &= covers(baseline, taken, &finding->first, origin->data);
    finding->in_baseline |= covers_all;
  }
}
