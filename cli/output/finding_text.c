#include "cli/output/finding_text.h"

#include "cli/analysis/binary/source_files.h"
#include "cli/analysis/judge/wording.h"
#include "cli/output/callers.h"
#include "cli/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LISTED = 4, MAX_RANK_RUNS = 16, MAX_SOURCE_BYTES = 160, MAX_COLUMN = 56 };

void add_line(GString *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *safe = printable(g_strchomp(line));
  g_string_append_printf(text, "%s\n", safe);
}

struct widths {
  int action, place;
};

static void add_frame(GString *text, const char *relation, const struct frame *frame) {
  const char *name = frame->test ? frame->test : frame->function != frame->place ? frame->function : NULL;
  add_line(text, "    %s %s%s%s", relation, frame->place, name ? " in " : "", name ? name : "");
}

static void add_label(GString *text, const struct label *label, struct widths widths) {
  const struct site *site = label->site;
  const struct frame *call = calling_frame(site);
  const char *owner = site->test ? site->test : call->function != call->place ? call->function : NULL;
  g_autoptr(GString) context = g_string_new(NULL);
  if (site->test && call->function && !call->line && !call->test) // an offset alone tells nothing
    g_string_append_printf(context, "in %s, ", call->function);
  if (owner)
    g_string_append_printf(context, "in %s", owner);
  if (label->remark)
    g_string_append_printf(context, "%s%s", owner ? ", " : "", label->remark);
  add_line(text, "  %-*s  %-*s %s", widths.action, label->action, widths.place, call->place, context->str);

  if (label->callers == NO_CALLER)
    return;
  if (site->test_type)
    add_line(text, "    where TypeParam = %s", site->test_type);
  if (call != site->frames && site->frames->owner != FRAME_OF_BINDING)
    add_frame(text, "through", site->frames);
  g_autoptr(GPtrArray) callers = telling_callers(site);
  for (guint i = 0; i < (label->callers == ONE_CALLER ? MIN(callers->len, 1) : callers->len); i++)
    add_frame(text, "called from", callers->pdata[i]);
}

// One long name must not push all other lines to the right.
static void widen(int *width, const char *text) {
  if (strlen(text) <= MAX_COLUMN)
    *width = MAX(*width, (int)strlen(text));
}

static void add_labels(GString *text, const struct incident *incident) {
  const struct label *end = incident->labels + incident->label_count;
  struct widths widths = {0};
  for (const struct label *label = incident->labels; label < end; label++) {
    widen(&widths.action, label->action);
    widen(&widths.place, calling_frame(label->site)->place);
  }
  for (const struct label *label = incident->labels; label < end; label++)
    add_label(text, label, widths);
}

static void append_names(GString *line, const char *noun, GHashTable *set, bool are_paths) {
  g_autoptr(GPtrArray) names = text_set_sorted(set);
  g_string_append_printf(line, "; %s%s ", noun, plural(names->len));
  for (guint i = 0; i < MIN(names->len, MAX_LISTED); i++)
    g_string_append_printf(line, "%s%s", i ? ", " : "",
                           are_paths ? file_name(names->pdata[i]) : (char *)names->pdata[i]);
  if (names->len > MAX_LISTED)
    g_string_append_printf(line, " and %u more", names->len - MAX_LISTED);
}

// As in "ranks 0-3, 8".
static void append_ranks(GString *line, const GArray *array) {
  const int *ranks = (const void *)array->data;
  g_string_append_printf(line, "; rank%s ", plural(array->len));
  guint first = 0;
  for (guint runs = 0; first < array->len && runs < MAX_RANK_RUNS; runs++) {
    guint last = first;
    while (last + 1 < array->len && ranks[last + 1] - 1 == ranks[last])
      last++;
    g_string_append_printf(line, "%s%d", runs ? ", " : "", ranks[first]);
    if (last > first)
      g_string_append_printf(line, "-%d", ranks[last]);
    first = last + 1;
  }
  if (first < array->len)
    g_string_append_printf(line, " and %u more", array->len - first);
}

static guint count_distinct(const char *one, const char *other) {
  return (one != NULL) + (other && other != one);
}

// Says how often and where, unless that is once in the only process.
static void add_spread(GString *text, const struct finding *finding, bool name_programs) {
  const struct incident *first = &finding->first;
  g_autoptr(GString) line = g_string_new(NULL);
  if (finding->process_count > 1)
    g_string_append_printf(line, " in %zu processes", finding->process_count);
  if (name_programs && g_hash_table_size(finding->programs))
    append_names(line, "program", finding->programs, true);
  if (finding->ranks->len)
    append_ranks(line, finding->ranks);
  if (g_hash_table_size(finding->hosts) > 1)
    append_names(line, "host", finding->hosts, false);
  const struct site *origin = first->origin, *reader = first->reader ? first->reader : origin;
  if (g_hash_table_size(finding->tests) > count_distinct(origin->test, reader->test))
    append_names(line, "test", finding->tests, false);
  if (g_hash_table_size(finding->test_types) > count_distinct(origin->test_type, reader->test_type))
    append_names(line, "type", finding->test_types, false);
  if (line->len || first->count > 1)
    add_line(text, "  occurred %" PRIu64 " time%s%s", first->count, plural(first->count), line->str);
}

static void add_source(GString *text, const struct frame *frame) {
  const char *source = source_files_line(frame->file, frame->line);
  if (!source)
    return;
  g_autofree char *code = g_strstrip(g_strdelimit(g_strdup(source), "\t", ' '));
  add_line(text, "  %7d | %.*s%s", frame->line, MAX_SOURCE_BYTES, code,
           strlen(code) > MAX_SOURCE_BYTES ? " ..." : "");
}

void add_finding_text(GString *text, const struct finding *finding, bool name_programs, bool in_colour) {
  enum severity severity = finding->first.severity;
  const char *colour = severity == SEVERITY_ERROR     ? "\033[1;31m"
                       : severity == SEVERITY_WARNING ? "\033[1;35m"
                                                      : "\033[1m";
  g_string_append_printf(text, "hiperr: %s%s:%s ", in_colour ? colour : "", severity_name(severity),
                         in_colour ? "\033[0m" : "");
  add_line(text, "%s", incident_headline(&finding->first));
  add_labels(text, &finding->first);
  add_spread(text, finding, name_programs);
  const struct incident *first = &finding->first;
  if (first->refusal)
    add_line(text, "  refused: %s", first->refusal);
  for (const char *line = first->explanation; line && *line; line = strchr(line, '\n') + 1)
    add_line(text, "  why: %.*s", (int)strcspn(line, "\n"), line);
  if (first->doubt)
    add_line(text, "  unknown: %s", first->doubt);
  if (first->fix)
    add_line(text, "  fix: %s", first->fix);
  if (first->fix && strstr(first->fix, incident_line_to_change(first)->place))
    add_source(text, incident_line_to_change(first));
}

bool wants_colour(FILE *out) {
  const char *no_colour = g_getenv("NO_COLOR");
  return isatty(fileno(out)) && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb");
}

char *finding_text(const struct finding *finding) {
  GString *text = g_string_new(NULL);
  add_finding_text(text, finding, true, false);
  return g_string_free(text, false);
}

void finding_print(const struct finding *finding, FILE *out) {
  g_autoptr(GString) text = g_string_new(NULL);
  add_finding_text(text, finding, g_hash_table_size(finding->programs) > 1, wants_colour(out));
  fputs(text->str, out);
}
