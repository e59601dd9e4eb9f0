#include "cli/output/text.h"

#include "cli/analysis/findings/suppressions.h"
#include "cli/analysis/judge/wording.h"
#include "cli/numbers.h"
#include "cli/output/finding_text.h"
#include "cli/text.h"

#include <inttypes.h>

// The files hold everything; a terminal gets no more than a person reads.
enum { MAX_FINDINGS = 100, MAX_FOR_ONE_ORIGIN = 5, MAX_NOTES = 20, MAX_GAPS_OF_ONE_CAUSE = 5 };
enum { MAX_WITHOUT_TABLE = 5, MAX_TABLE_ROWS = 12 };

static void add_findings(GString *text, const struct report *report, bool in_colour) {
  const GPtrArray *findings = report->findings;
  g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
  size_t shown = 0, same_origin = 0, beyond_limit = 0;
  for (guint i = 0; i < findings->len; i++) {
    const struct finding *finding = findings->pdata[i];
    if (finding->in_baseline || g_hash_table_contains(report->left_out, finding))
      continue;
    if (shown == MAX_FINDINGS) {
      beyond_limit++;
    } else if (count_one_more(origins, (uintptr_t)finding->first.subject->identity) > MAX_FOR_ONE_ORIGIN) {
      same_origin++;
    } else {
      add_finding_text(text, finding, report->coverage.processes > 1, in_colour);
      g_string_append_c(text, '\n');
      shown++;
    }
  }
  if (same_origin)
    add_line(text,
             "hiperr: not shown: %zu more finding%s with an origin that is shown above; --json lists all",
             same_origin, plural(same_origin));
  if (beyond_limit)
    add_line(text, "hiperr: not shown: %zu more finding%s after the first %d; --json lists all", beyond_limit,
             plural(beyond_limit), MAX_FINDINGS);
}

static void add_non_findings(GString *text, const struct report *report, bool in_colour) {
  const GPtrArray *noted = report->non_findings;
  guint shown = report->options.explain ? noted->len : MIN(noted->len, MAX_NOTES);
  for (guint i = 0; i < shown; i++) {
    add_finding_text(text, noted->pdata[i], report->coverage.processes > 1, in_colour);
    g_string_append_c(text, '\n');
  }
  if (shown < noted->len)
    add_line(text, "hiperr: not shown: %u more notes on failures; --json lists all", noted->len - shown);
}

static void add_notes(GString *text, const struct report *report) {
  const GPtrArray *notes = report->notes, *unused = report->unused_suppressions;
  for (guint i = 0; i < MIN(notes->len, MAX_NOTES); i++)
    add_line(text, "hiperr: note: %s", (const char *)notes->pdata[i]);
  if (notes->len > MAX_NOTES)
    add_line(text, "hiperr: not shown: %u more notes; --json lists all", notes->len - MAX_NOTES);
  for (guint i = 0; i < unused->len; i++)
    add_line(text, "hiperr: note: %s", (const char *)unused->pdata[i]);
}

void add_gap_line(GString *text, const struct gap *gap) {
  if (gap->count > 1)
    add_line(text, "hiperr: gap: %s: %s (%" PRIu64 " times)", gap->cause, gap->message, gap->count);
  else
    add_line(text, "hiperr: gap: %s: %s", gap->cause, gap->message);
}

static void add_gaps(GString *text, const GPtrArray *gaps) {
  g_autoptr(GHashTable) causes = g_hash_table_new(NULL, NULL);
  size_t hidden = 0;
  for (guint i = 0; i < gaps->len; i++) {
    const struct gap *gap = gaps->pdata[i];
    if (count_one_more(causes, (uintptr_t)gap->cause) > MAX_GAPS_OF_ONE_CAUSE)
      hidden++;
    else
      add_gap_line(text, gap);
  }
  if (hidden)
    add_line(text, "hiperr: not shown: %zu more gap%s with a cause that is shown above; --json lists all",
             hidden, plural(hidden));
}

// In the order of the findings, which puts first what to do first.
static void add_table(GString *text, const struct report *report) {
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  size_t total = 0;
  for (guint i = 0; i < report->findings->len; i++) {
    const struct finding *finding = report->findings->pdata[i];
    if (finding->in_baseline)
      continue;
    const struct incident *first = &finding->first;
    const char *row = intern_printf("%-7s  %-13s  %s", severity_name(first->severity), kind_name(first->kind),
                                    home_of(incident_line_to_change(first)));
    if (count_one_more(counts, (uintptr_t)row) == 1)
      g_ptr_array_add(rows, (void *)row);
    total++;
  }
  if (total <= MAX_WITHOUT_TABLE)
    return;
  add_line(text, "hiperr: the findings by kind and file:");
  for (guint i = 0; i < MIN(rows->len, MAX_TABLE_ROWS); i++) {
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, rows->pdata[i]));
    add_line(text, "  %5u  %s", count, (const char *)rows->pdata[i]);
    total -= count;
  }
  if (total)
    add_line(text, "  %5zu  more", total);
}

static void add_suppressions(GString *text, const struct report *report) {
  g_autoptr(GPtrArray) all = finding_table_sorted(report->merged); // with the consequences
  g_autoptr(GPtrArray) sorted = suppressions_for(all);
  if (sorted->len)
    add_line(text, "# Suppressions for these findings, to save in a file for --suppressions");
  for (guint i = 0; i < sorted->len; i++)
    add_line(text, "%s", (const char *)sorted->pdata[i]);
}

static void append_count(GString *line, const char *separator, uint64_t count, const char *noun) {
  g_string_append_printf(line, "%s%" PRIu64 " %s%s", separator, count, noun, plural(count));
}

static void append_coverage(GString *line, const struct coverage *coverage) {
  g_string_append_printf(line, " in %zu process%s that used %s (", coverage->processes,
                         coverage->processes == 1 ? "" : "es", coverage->has_amd_runtime ? "HIP" : "CUDA");
  if (coverage->calls != COUNT_UNKNOWN)
    g_string_append_printf(line, "%" PRIu64 " call%s, ", coverage->calls, plural(coverage->calls));
  if (coverage->launches && coverage->launches != COUNT_UNKNOWN)
    g_string_append_printf(line, "%" PRIu64 " kernel launch%s, ", coverage->launches,
                           coverage->launches == 1 ? "" : "es");
  append_count(line, "", coverage->failures, "failure");
  if (g_hash_table_size(coverage->tests))
    append_count(line, " in ", g_hash_table_size(coverage->tests), "test");
  g_string_append_c(line, ')');
}

static void append_result(GString *line, const struct report *report) {
  const GPtrArray *findings = report->findings;
  size_t errors = 0, warnings = 0, known = 0;
  for (guint i = 0; i < findings->len; i++) {
    const struct finding *finding = findings->pdata[i];
    ++*(finding->in_baseline ? &known : finding->first.severity == SEVERITY_ERROR ? &errors : &warnings);
  }
  if (errors || warnings) {
    append_count(line, "", errors, "error");
    append_count(line, " and ", warnings, "warning");
  } else {
    g_string_append(line, known ? "no new findings" : "no findings");
  }
  append_coverage(line, &report->coverage);
  if (known)
    g_string_append_printf(line, "; %zu in the baseline", known);
  if (g_hash_table_size(report->suppressed))
    g_string_append_printf(line, "; %u suppressed", g_hash_table_size(report->suppressed));
  if (report->gaps->len)
    append_count(line, "; ", report->gaps->len, report->options.allow_gaps ? "allowed gap" : "gap");
}

static void append_circumstances(GString *line, const struct coverage *coverage) {
  if (coverage->processes_without_gpu) {
    g_string_append(line, "; no GPU was found");
    if (coverage->processes_without_gpu < coverage->processes)
      g_string_append_printf(line, " in %zu of the processes", coverage->processes_without_gpu);
    if (coverage->has_amd_runtime)
      g_string_append(line, ", and --soft-gpu runs HIP without one");
  }
  if (coverage->kernels_were_skipped)
    g_string_append(line, "; kernel bodies were skipped");
  if (!coverage->cut_short_by)
    return;
  g_string_append_printf(line, "; the command was cut short by %s", coverage->cut_short_by);
  g_autoptr(GPtrArray) calls = text_set_sorted(coverage->running_calls);
  for (guint i = 0; i < calls->len; i++)
    g_string_append_printf(line, "%s%s", i ? ", " : ", during ", (const char *)calls->pdata[i]);
}

void add_summary(GString *text, const struct report *report) {
  g_autoptr(GString) line = g_string_new("hiperr: ");
  if (report->coverage.processes)
    append_result(line, report);
  else
    g_string_append(line, NO_CALLS_SEEN ", so nothing was checked");
  append_circumstances(line, &report->coverage);
  add_line(text, "%s", line->str);
}

void print_report(const struct report *report) {
  g_autoptr(GString) text = g_string_new(NULL);
  add_findings(text, report, wants_colour(stderr));
  add_non_findings(text, report, wants_colour(stderr));
  if (report->options.gen_suppressions)
    add_suppressions(text, report);
  add_notes(text, report);
  add_gaps(text, report->gaps);
  add_table(text, report);
  if (report->options.error_exitcode && !report_can_vouch(report) && report->coverage.processes)
    add_line(text,
             "hiperr: a run with a gap does not pass the gate; --allow-gaps makes it judge what was seen");
  add_summary(text, report);
  fputs(text->str, stderr); // at once, so that the reports of several ranks do not interleave
}
