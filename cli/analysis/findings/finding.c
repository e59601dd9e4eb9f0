#include "cli/analysis/findings/finding.h"

#include "cli/analysis/frameworks/tests.h"
#include "cli/numbers.h"
#include "cli/text.h"

#include <string.h>

static const void *identity_of(const struct site *site) {
  return site ? site->identity : NULL;
}

// The counterpart's test is part of the key, as each is a test that breaks. The subject's is not: one line
// needs one fix.
static char *finding_key(const struct incident *incident) {
  const struct site *counterpart = incident->counterpart;
  const char *condition = incident->is_named_by_place ? NULL : incident->condition;
  const char *error = incident->is_named_by_place ? NULL : incident->error;
  return g_strdup_printf("%d %s %s %p %p %p %p", incident->kind, or_empty(condition), or_empty(error),
                         identity_of(incident->subject), identity_of(incident->previous),
                         identity_of(counterpart), counterpart ? counterpart->test : NULL);
}

// A finding shows its first incident, unless a later one is graver, more certain or has more to say.
static bool tells_more(const struct incident *later, const struct incident *shown) {
  if (later->severity != shown->severity)
    return later->severity < shown->severity;
  if (!later->doubt != !shown->doubt)
    return !later->doubt;
  return incident_site(later, "consequence") && later->label_count > shown->label_count;
}

GHashTable *finding_table_new(void) {
  return g_hash_table_new(g_str_hash, g_str_equal);
}

static void add_test(struct finding *finding, const struct site *site) {
  text_set_add(finding->tests, site->test);
  text_set_add(finding->test_types, site->test_type);
}

struct finding *finding_table_add(GHashTable *table, const struct incident *incident,
                                  const struct process *process) {
  g_autofree char *key = finding_key(incident);
  struct finding *finding = g_hash_table_lookup(table, key);
  if (!finding) {
    finding = g_new(struct finding, 1);
    *finding = (struct finding){.first = *incident,
                                .tests = text_set_new(),
                                .test_types = text_set_new(),
                                .hosts = text_set_new(),
                                .programs = text_set_new(),
                                .origins = g_hash_table_new(NULL, NULL),
                                .causes = g_hash_table_new(NULL, NULL),
                                .ranks = g_array_new(false, false, sizeof(int))};
    finding->first.count = 0;
    finding->has_unnamed_reader = incident->reader && !incident->reader->test;
    g_hash_table_insert(table, g_steal_pointer(&key), finding);
  }
  if (tells_more(incident, &finding->first)) {
    struct incident shown = *incident;
    shown.count = finding->first.count;
    shown.flags |= finding->first.flags & (FAILURE_INJECTED | FAILURE_LIMITED);
    finding->first = shown;
  }
  struct run_counts *latest = &finding->latest;
  if (latest->run != process->run)
    *latest = (struct run_counts){.run = process->run};
  latest->count = add_counts(latest->count, incident->count);
  finding->first.count = MAX(finding->first.count, latest->count);
  finding->first.flags |= incident->flags & (FAILURE_INJECTED | FAILURE_LIMITED);
  g_hash_table_add(finding->origins, (void *)incident->origin);
  add_test(finding, incident->origin);
  if (incident->reader)
    add_test(finding, incident->reader);

  if (latest->last_process == process->number)
    return finding;
  latest->last_process = process->number;
  latest->process_count++;
  finding->process_count = MAX(finding->process_count, latest->process_count);
  text_set_add(finding->hosts, process->host);
  text_set_add(finding->programs, process->program);
  if (process->rank >= 0)
    g_array_append_val(finding->ranks, process->rank);
  return finding;
}

static int compare_sites(const struct site *a, const struct site *b) {
  if (!a || !b)
    return COMPARE(a != NULL, b != NULL);
  const struct frame *x = a->handler, *y = b->handler;
  int order = g_strcmp0(x->line ? x->file : x->module, y->line ? y->file : y->module);
  if (!order)
    order = x->line || y->line ? COMPARE(x->line, y->line) : COMPARE(x->offset, y->offset);
  return order ? order : strcmp(a->call, b->call);
}

static bool is_changed_by_hip_7(const struct finding *finding) {
  return finding_changes_a_read(finding) || finding_depends_on_release(finding);
}

static int compare_findings(const void *left, const void *right) {
  const struct finding *one = *(struct finding *const *)left, *other = *(struct finding *const *)right;
  const struct incident *a = &one->first, *b = &other->first;
  int order = COMPARE(a->severity, b->severity);
  if (!order)
    order = is_changed_by_hip_7(other) - is_changed_by_hip_7(one);
  if (!order)
    order = COMPARE(a->kind, b->kind);
  if (!order)
    order = compare_sites(a->subject, b->subject);
  if (!order)
    order = g_strcmp0(a->error, b->error);
  if (!order)
    order = g_strcmp0(a->condition, b->condition);
  if (!order)
    order = compare_sites(a->previous, b->previous);
  if (!order)
    order = compare_sites(a->counterpart, b->counterpart);
  return order || !a->counterpart ? order : g_strcmp0(a->counterpart->test, b->counterpart->test);
}

static int compare_ranks(const void *a, const void *b) {
  return COMPARE(*(const int *)a, *(const int *)b);
}

static void sort_ranks(GArray *ranks) {
  g_array_sort(ranks, compare_ranks);
  guint kept = 0;
  for (guint i = 0; i < ranks->len; i++)
    if (!kept || g_array_index(ranks, int, i) != g_array_index(ranks, int, kept - 1))
      g_array_index(ranks, int, kept++) = g_array_index(ranks, int, i);
  g_array_set_size(ranks, kept);
}

GPtrArray *finding_table_sorted(GHashTable *table) {
  GPtrArray *sorted = g_ptr_array_new();
  GHashTableIter findings;
  g_hash_table_iter_init(&findings, table);
  for (void *finding; g_hash_table_iter_next(&findings, NULL, &finding);) {
    sort_ranks(((struct finding *)finding)->ranks);
    g_ptr_array_add(sorted, finding);
  }
  g_ptr_array_sort(sorted, compare_findings);
  return sorted;
}

bool finding_changes_a_read(const struct finding *finding) {
  return finding->first.reader && kind_rows[finding->first.kind].dependence == DEPENDS_ON_RULE;
}

bool finding_depends_on_release(const struct finding *finding) {
  return kind_rows[finding->first.kind].dependence == DEPENDS_ON_RELEASE;
}

bool finding_fails(const struct finding *finding, const struct report_options *options) {
  return !finding->in_baseline && finding->first.severity <= options->fail_on;
}

static gboolean is_test(void *known, G_GNUC_UNUSED void *value, void *test) {
  return test_is_instance(test, known);
}

bool finding_involves_test(const struct finding *finding, const char *test) {
  return g_hash_table_find(finding->tests, is_test, (void *)test);
}

static gboolean is_program(void *known, G_GNUC_UNUSED void *value, void *program) {
  return g_str_equal(strchr(program, '/') ? known : file_name(known), program);
}

bool finding_involves_program(const struct finding *finding, const char *program) {
  return g_hash_table_find(finding->programs, is_program, (void *)program);
}
