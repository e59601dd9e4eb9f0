// SARIF 2.1.0, with all that GitHub's code scanning requires.
#include "cli/output/formats.h"

#include "cli/analysis/findings/fingerprint.h"
#include "cli/analysis/judge/wording.h"
#include "cli/json.h"
#include "cli/output/sarif_locations.h"
#include "cli/output/text.h"
#include "cli/text.h"

#include <string.h>

// SARIF gives brackets and braces in a message a meaning: links and placeholders.
static void append_plain(GString *message, const char *text) {
  g_autofree char *safe = printable(text);
  for (const char *at = safe; *at; at++) {
    if (strchr("[]", *at))
      g_string_append_c(message, '\\');
    else if (strchr("{}", *at))
      g_string_append_c(message, *at);
    g_string_append_c(message, *at);
  }
}

// In the text of a link, a backslash is special too.
static void append_link(GString *message, const char *text, size_t id) {
  g_autofree char *safe = printable(text);
  g_auto(GStrv) parts = g_strsplit(safe, "\\", -1);
  g_autofree char *doubled = g_strjoinv("\\\\", parts);
  g_string_append_c(message, '[');
  append_plain(message, doubled);
  g_string_append_printf(message, "](%zu)", id);
}

static json_t *plain_message(const char *text) {
  g_autoptr(GString) message = g_string_new(NULL);
  append_plain(message, text);
  return json_pack("{ss}", "text", message->str);
}

// GitHub shows a related location only if the message links to it.
static void add_label(GString *message, json_t *related, const struct source_root *root,
                      const struct label *label) {
  const struct frame *call = calling_frame(label->site);
  json_t *location = sarif_location(root, source_root_frame(root, label->site, call));
  size_t id = json_array_size(related) + 1;
  json_object_set_new(location, "id", json_integer((json_int_t)id));
  json_object_set_new(location, "message", plain_message(label->action));
  json_array_append_new(related, location);

  append_plain(message, label->action);
  g_string_append(message, " at ");
  append_link(message, call->place, id);
  if (label->site->test) {
    g_string_append(message, " in ");
    append_plain(message, label->site->test);
  }
}

static void add_story(json_t *result, const struct source_root *root, const struct incident *incident) {
  g_autoptr(GString) message = g_string_new(NULL);
  json_t *related = json_array();
  append_plain(message, incident_headline(incident));
  g_string_append(message, ". ");
  size_t second_sentence = message->len;
  for (size_t i = 0; i < incident->label_count; i++) {
    g_string_append(message, i ? ", " : "");
    add_label(message, related, root, &incident->labels[i]);
  }
  message->str[second_sentence] = g_ascii_toupper(message->str[second_sentence]);
  if (incident->refusal) {
    g_string_append(message, ". Refused: ");
    append_plain(message, incident->refusal);
  }
  if (incident->doubt) {
    g_string_append(message, ". Unknown: ");
    append_plain(message, incident->doubt);
  }
  g_string_append(message, ". Fix: ");
  append_plain(message, incident->fix);
  json_object_set_new(result, "message", json_pack("{ss+}", "text", message->str, "."));
  json_object_set_new(result, "relatedLocations", related);
}

static json_t *result(const struct source_root *root, const struct finding *finding, bool has_baseline) {
  const struct incident *first = &finding->first;
  const struct frame *handler = source_root_frame(root, first->subject, first->subject->handler);
  const struct frame *origin = source_root_frame(root, first->origin, first->origin->handler);
  if (!source_root_holds(root, handler) && source_root_holds(root, origin)) // as for a library's kernel
    handler = origin;
  const char *fingerprint = fingerprint_text(finding->fingerprint);

  json_t *object = json_object();
  json_object_set_new(object, "ruleId", json_string(kind_name(first->kind)));
  json_object_set_new(object, "ruleIndex", json_integer(first->kind));
  json_object_set_new(object, "level", json_string(severity_name(first->severity)));
  json_object_set_new(object, "locations", json_pack("[o]", sarif_location(root, handler)));
  add_story(object, root, first);
  // GitHub reads only the second. Left to itself, it would take all findings of one line for one.
  json_object_set_new(object, "partialFingerprints",
                      json_pack("{ss ss}", "hiperr/v1", fingerprint, "primaryLocationLineHash", fingerprint));
  json_object_set_new(object, "occurrenceCount", json_integer((json_int_t)first->count));
  if (has_baseline)
    json_object_set_new(object, "baselineState", json_string("new"));
  return object;
}

static json_t *describe_kind(const struct kind_row *row) {
  return json_pack("{ss so so so s{ss}}", "id", row->name, "shortDescription", plain_message(row->summary),
                   "fullDescription", plain_message(row->description), "help", plain_message(row->help),
                   "defaultConfiguration", "level", severity_name(row->severity));
}

static json_t *tool(void) {
  json_t *kinds = json_array();
  for (enum kind kind = 0; kind < KIND_COUNT; kind++)
    json_array_append_new(kinds, describe_kind(&kind_rows[kind]));
  return json_pack("{s{ss ss so}}", "driver", "name", "hiperr", "version", HIPERR_VERSION, "rules", kinds);
}

static void add_note(json_t *notifications, const char *text) {
  json_array_append_new(notifications, json_pack("{ss so}", "level", "note", "message", plain_message(text)));
}

static json_t *invocation(const struct report *report) {
  json_t *notifications = json_array();
  for (guint i = 0; i < report->gaps->len; i++) {
    const struct gap *gap = report->gaps->pdata[i];
    json_array_append_new(notifications,
                          json_pack("{ss s{so} so}", "level", report_can_vouch(report) ? "warning" : "error",
                                    "descriptor", "id", json_text(gap->cause), "message",
                                    plain_message(gap->message)));
  }
  for (guint i = 0; i < report->non_findings->len; i++) {
    const struct incident *note = &((const struct finding *)report->non_findings->pdata[i])->first;
    add_note(notifications, intern_printf("%s, at %s", note->meaning, handler_text(note->subject)));
  }
  for (guint i = 0; i < report->notes->len; i++)
    add_note(notifications, report->notes->pdata[i]);
  for (guint i = 0; i < report->unused_suppressions->len; i++)
    add_note(notifications, report->unused_suppressions->pdata[i]);
  g_autoptr(GString) summary = g_string_new(NULL);
  add_summary(summary, report);
  add_note(notifications, g_strchomp(summary->str));
  return json_pack("{sb so}", "executionSuccessful", report_can_vouch(report), "toolExecutionNotifications",
                   notifications);
}

bool write_sarif(const struct report *report, FILE *out) {
  struct source_root root = source_root_find(report);
  json_t *results = json_array();
  for (guint i = 0; i < report->findings->len; i++) {
    const struct finding *finding = report->findings->pdata[i];
    // GitHub ignores baselineState, and would make an alert of it.
    if (!finding->in_baseline)
      json_array_append_new(results, result(&root, finding, report->options.baseline));
  }

  json_t *run = json_object();
  json_object_set_new(run, "tool", tool());
  json_object_set_new(run, "invocations", json_pack("[o]", invocation(report)));
  json_object_set_new(run, "originalUriBaseIds", source_root_ids(&root));
  json_object_set_new(run, "columnKind", json_string("unicodeCodePoints"));
  json_object_set_new(run, "results", results);
  source_root_clear(&root);
  const char *schema =
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
  return json_write_document(json_pack("{ss ss s[o]}", "$schema", schema, "version", "2.1.0", "runs", run),
                             out);
}
