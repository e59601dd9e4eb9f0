// JUnit XML: a test case for each finding, and one that says whether the run was followed in full. GitLab
// shows no text for a case that passes, so whatever is to be read but fails nothing is a skipped case.
#include "cli/output/formats.h"

#include "cli/analysis/findings/fingerprint.h"
#include "cli/output/finding_text.h"
#include "cli/output/text.h"
#include "cli/text.h"

enum junit_result { RESULT_PASSED, RESULT_FAILED, RESULT_ERROR, RESULT_SKIPPED, RESULT_COUNT };

struct junit_suite {
  GString *cases;
  unsigned counts[RESULT_COUNT];
};

struct junit_case {
  const char *class, *name;
  enum junit_result result;
  const char *type; // of a failure; may be NULL
  const char *message;
  const char *text; // safe to print
};

static void append_attribute(GString *xml, const char *name, const char *value) {
  g_autofree char *safe = printable(value);
  g_autofree char *escaped = g_markup_escape_text(safe, -1);
  g_string_append_printf(xml, " %s=\"%s\"", name, escaped);
}

static void add_case(struct junit_suite *suite, struct junit_case test) {
  static const char *const elements[RESULT_COUNT] = {"system-out", "failure", "error", "skipped"};
  GString *xml = suite->cases;
  g_autofree char *text = g_markup_escape_text(test.text, -1);
  g_string_append(xml, "    <testcase");
  append_attribute(xml, "classname", test.class);
  append_attribute(xml, "name", test.name);
  g_string_append_printf(xml, ">\n      <%s", elements[test.result]);
  if (test.type && test.result == RESULT_FAILED)
    append_attribute(xml, "type", test.type);
  if (test.result != RESULT_PASSED)
    append_attribute(xml, "message", test.message);
  g_string_append_printf(xml, ">%s</%s>\n", text, elements[test.result]);
  if (test.result == RESULT_SKIPPED) // where Jenkins looks
    g_string_append_printf(xml, "      <system-out>%s</system-out>\n", text);
  g_string_append(xml, "    </testcase>\n");
  suite->counts[test.result]++;
}

static void add_finding(struct junit_suite *suite, const struct finding *finding,
                        const struct report_options *options) {
  const struct incident *first = &finding->first;
  const char *title = incident_title(first);
  const char *fingerprint = fingerprint_text(finding->fingerprint);
  const char *test = first->reader ? first->reader->test : first->origin->test;
  // CI systems merge cases of one name, so the fingerprint is part of it.
  g_autofree char *name = g_strdup_printf("%s from %s%s%s [%s]", title, first->subject->handler->place,
                                          test ? " in " : "", test ? test : "", fingerprint);
  g_autofree char *class = g_strconcat("hiperr.", kind_name(first->kind), NULL);
  const char *headline = incident_headline(first);
  g_autofree char *text = finding_text(finding);
  add_case(suite, (struct junit_case){
                      class, name, finding_fails(finding, options) ? RESULT_FAILED : RESULT_SKIPPED,
                      kind_name(first->kind), finding->in_baseline ? "in the baseline" : headline, text});
}

static void add_site_result(struct junit_suite *suite, const struct site_result *site) {
  enum junit_result result = site->status == SITE_PASSED ? RESULT_PASSED : RESULT_SKIPPED;
  g_autofree char *name = g_strdup_printf("%s [%s]", site->name, site->keys);
  g_autofree char *message = g_strjoin(": ", site->outcome, site->detail, NULL);
  g_autofree char *text = printable(message);
  add_case(suite, (struct junit_case){"hiperr.explore", name, result, NULL, message, text});
}

static void add_difference(struct junit_suite *suite, const struct difference *difference) {
  g_autoptr(GString) text = g_string_new(NULL);
  add_line(text, "%s", difference->text);
  for (guint i = 0; difference->causes && i < difference->causes->len; i++)
    add_finding_text(text, difference->causes->pdata[i], true, false);
  g_autofree char *name = difference->test ? g_strjoin(" in ", difference->test, difference->within, NULL)
                                           : g_strdup(difference->text);
  add_case(suite, (struct junit_case){"hiperr.compare", name, RESULT_FAILED, "differs", difference->text,
                                      text->str});
}

static void add_comparison(struct junit_suite *suite, const struct compare_result *comparison) {
  for (guint i = 0; comparison->differences && i < comparison->differences->len; i++)
    add_difference(suite, &g_array_index(comparison->differences, struct difference, i));
  enum junit_result result = g_str_equal(comparison->verdict, "same")   ? RESULT_PASSED
                             : g_str_equal(comparison->verdict, "none") ? RESULT_ERROR
                                                                        : RESULT_FAILED;
  g_autofree char *text = printable(comparison->text);
  add_case(suite, (struct junit_case){"hiperr.compare", "verdict", result, comparison->verdict,
                                      comparison->text, text});
}

static void add_gaps(GString *text, const GPtrArray *gaps) {
  for (guint i = 0; i < gaps->len; i++)
    add_gap_line(text, gaps->pdata[i]);
}

static void add_notes(GString *text, const GPtrArray *notes) {
  for (guint i = 0; i < notes->len; i++)
    add_line(text, "hiperr: note: %s", (const char *)notes->pdata[i]);
}

static void add_observation(struct junit_suite *suite, const struct report *report) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GString) notes = g_string_new(NULL);
  for (guint i = 0; i < report->non_findings->len; i++)
    add_finding_text(notes, report->non_findings->pdata[i], true, false);
  add_notes(notes, report->notes);
  add_notes(notes, report->unused_suppressions);
  add_gaps(report_can_vouch(report) ? notes : text, report->gaps);
  add_summary(text, report);

  struct junit_case test = {.class = "hiperr", .name = "HIP calls were recorded", .text = text->str};
  if (!report_can_vouch(report)) {
    const struct gap *first = report->gaps->pdata[0];
    test.result = RESULT_ERROR;
    test.message = report->coverage.processes ? first->message : NO_CALLS_SEEN;
  }
  add_case(suite, test);
  if (notes->len)
    add_case(suite,
             (struct junit_case){"hiperr", "notes", RESULT_SKIPPED, NULL, "these fail nothing", notes->str});
}

bool write_junit(const struct report *report, FILE *out) {
  g_autoptr(GString) cases = g_string_new(NULL);
  struct junit_suite suite = {.cases = cases};
  for (guint i = 0; i < report->findings->len; i++)
    add_finding(&suite, report->findings->pdata[i], &report->options);
  for (guint i = 0; i < report->site_results->len; i++)
    add_site_result(&suite, &g_array_index(report->site_results, struct site_result, i));
  if (report->comparison.verdict)
    add_comparison(&suite, &report->comparison);
  add_observation(&suite, report);

  const unsigned *counts = suite.counts;
  unsigned tests =
      counts[RESULT_PASSED] + counts[RESULT_FAILED] + counts[RESULT_ERROR] + counts[RESULT_SKIPPED];
  g_autofree char *totals = g_strdup_printf("name=\"hiperr\" tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                                            tests, counts[RESULT_FAILED], counts[RESULT_ERROR]);
  return fprintf(
             out,
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %s skipped=\"%u\">\n"
             "%s  </testsuite>\n</testsuites>\n",
             totals, totals, counts[RESULT_SKIPPED], cases->str) > 0;
}
