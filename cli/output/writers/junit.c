// JUnit XML: a test case for each finding, and one that says whether the run was followed in full. GitLab
// shows no text for a case that passes, so whatever is to be read but fails nothing is a skipped case.
#include "cli/output/writers/junit.h"

#include "cli/analysis/findings/fingerprint.h"
#include "cli/analysis/findings/wording.h"
#include "cli/output/writers/finding_text.h"
#include "cli/output/writers/text.h"
#include "cli/text.h"

#include <libxml/tree.h>

enum result { RESULT_PASSED, RESULT_FAILED, RESULT_ERROR, RESULT_SKIPPED, RESULT_COUNT };

struct suite {
  xmlNode *node;
  unsigned counts[RESULT_COUNT];
};

struct test_case {
  const char *class, *name;
  enum result result;
  const char *type; // of a failure; may be NULL
  const char *message;
  const char *text; // safe to print
};

static void set_attribute(xmlNode *node, const char *name, const char *value) {
  g_autofree char *safe = printable(value);
  xmlNewProp(node, BAD_CAST name, BAD_CAST safe);
}

static void set_number(xmlNode *node, const char *name, unsigned number) {
  g_autofree char *text = g_strdup_printf("%u", number);
  set_attribute(node, name, text);
}

// `text` is printable, or NULL.
static xmlNode *add_element(xmlNode *parent, const char *name, const char *text) {
  return xmlNewTextChild(parent, NULL, BAD_CAST name, BAD_CAST text);
}

static void add_case(struct suite *suite, struct test_case test) {
  static const char *const elements[RESULT_COUNT] = {"system-out", "failure", "error", "skipped"};
  xmlNode *node = add_element(suite->node, "testcase", NULL);
  set_attribute(node, "classname", test.class);
  set_attribute(node, "name", test.name);
  xmlNode *result = add_element(node, elements[test.result], test.text);
  if (test.type && test.result == RESULT_FAILED)
    set_attribute(result, "type", test.type);
  if (test.result != RESULT_PASSED)
    set_attribute(result, "message", test.message);
  if (test.result == RESULT_SKIPPED)
    add_element(node, "system-out", test.text); // where Jenkins looks
  suite->counts[test.result]++;
}

static void add_finding(struct suite *suite, const struct finding *finding,
                        const struct report_options *options) {
  const struct incident *first = &finding->first;
  g_autofree char *title = wording_title(first);
  g_autofree char *fingerprint = fingerprint_text(finding->fingerprint);
  const char *test = first->reader ? first->reader->test : first->origin->test;
  // CI systems merge cases of one name, so the fingerprint is part of it.
  g_autofree char *name = g_strdup_printf("%s from %s%s%s [%s]", title, first->origin->handler->place,
                                          test ? " in " : "", test ? test : "", fingerprint);
  g_autofree char *class = g_strconcat("hiperr.", kind_name(first->kind), NULL);
  g_autofree char *headline = wording_headline(first);
  g_autofree char *text = finding_text(finding);
  add_case(suite, (struct test_case){
                      class, name, finding_fails(finding, options) ? RESULT_FAILED : RESULT_SKIPPED,
                      kind_name(first->kind), finding->in_baseline ? "in the baseline" : headline, text});
}

static void add_site_result(struct suite *suite, const struct site_result *site) {
  static const enum result results[] = {
      [SITE_PASSED] = RESULT_PASSED, [SITE_FAILED] = RESULT_FAILED, [SITE_UNTESTED] = RESULT_SKIPPED};
  g_autofree char *name = g_strdup_printf("%s [%s]", site->name, site->keys);
  g_autofree char *message = g_strjoin(": ", site->outcome, site->detail, NULL);
  g_autofree char *text = printable(message);
  add_case(suite, (struct test_case){"hiperr.explore", name, results[site->status], NULL, message, text});
}

static void add_gaps(GString *text, const GPtrArray *gaps) {
  for (guint i = 0; i < gaps->len; i++)
    add_gap_line(text, gaps->pdata[i]);
}

static void add_notes(GString *text, const GPtrArray *notes) {
  for (guint i = 0; i < notes->len; i++)
    add_line(text, "hiperr: note: %s", (const char *)notes->pdata[i]);
}

static void add_observation(struct suite *suite, const struct contents *contents) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GString) notes = g_string_new(NULL);
  add_notes(notes, contents->notes);
  add_notes(notes, contents->unused_suppressions);
  add_gaps(contents->can_vouch ? notes : text, contents->gaps);
  add_summary(text, contents);

  struct test_case test = {.class = "hiperr", .name = "HIP calls were recorded", .text = text->str};
  if (!contents->can_vouch) {
    const struct gap *first = contents->gaps->pdata[0];
    test.result = RESULT_ERROR;
    test.message = contents->coverage->processes ? first->message : NO_CALLS_SEEN;
  }
  add_case(suite, test);
  if (notes->len)
    add_case(suite,
             (struct test_case){"hiperr", "notes", RESULT_SKIPPED, NULL, "these fail nothing", notes->str});
}

bool write_junit(const struct contents *contents, FILE *out) {
  xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");
  xmlNode *root = xmlNewDocNode(document, NULL, BAD_CAST "testsuites", NULL);
  xmlDocSetRootElement(document, root);
  struct suite suite = {.node = add_element(root, "testsuite", NULL)};

  for (guint i = 0; i < contents->findings->len; i++)
    add_finding(&suite, contents->findings->pdata[i], contents->options);
  for (guint i = 0; i < contents->site_results->len; i++)
    add_site_result(&suite, &g_array_index(contents->site_results, struct site_result, i));
  add_observation(&suite, contents);
  for (xmlNode *node = root; node; node = node == root ? suite.node : NULL) {
    set_attribute(node, "name", "hiperr");
    set_number(node, "tests", xmlChildElementCount(suite.node));
    set_number(node, "failures", suite.counts[RESULT_FAILED]);
    set_number(node, "errors", suite.counts[RESULT_ERROR]);
  }
  set_number(suite.node, "skipped", suite.counts[RESULT_SKIPPED]);

  xmlChar *bytes = NULL;
  int size = 0;
  xmlDocDumpFormatMemoryEnc(document, &bytes, &size, "UTF-8", true);
  xmlFreeDoc(document);
  bool written = bytes && fwrite(bytes, size, 1, out);
  xmlFree(bytes);
  return written;
}
