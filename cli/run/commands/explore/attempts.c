#include "cli/run/commands/explore/attempts.h"

#include <inttypes.h>

#include "cli/message.h"
#include "cli/run/commands/explore/site_names.h"
#include "cli/text.h"
#include "common/settings.h"

static const struct {
  const char *word, *heading;
  enum site_status status; // a finding has a JUnit case of its own
} results[RESULT_COUNT] = {
    [RESULT_CRASHES] = {"crashes", "crashes", SITE_PASSED},
    [RESULT_TIMED_OUT] = {"timed-out", "timed out", SITE_PASSED},
    [RESULT_LEFT_BEHIND] = {"left-behind", "leaves an error behind", SITE_PASSED},
    [RESULT_IGNORED] = {"ignored", "ignores the failure", SITE_PASSED},
    [RESULT_NOT_REACHED] = {"unreached", "not reached", SITE_UNTESTED},
    [RESULT_NOT_TRIED] = {"untried", "not tried", SITE_UNTESTED},
    [RESULT_STOPS] = {"stops", "stops the program", SITE_PASSED},
    [RESULT_CLEARED] = {"cleared", "handled and cleared", SITE_PASSED},
};

void attempts_add(GPtrArray *attempts, const GArray *allocations, const struct attempt *after) {
  if (allocations->len == 0)
    return;
  for (unsigned i = 0; i < allocations->len; i++) {
    struct attempt *attempt = g_new(struct attempt, 1);
    *attempt = (struct attempt){.allocation = g_array_index(allocations, struct allocation, i),
                                .after = after,
                                .depth = after ? after->depth + 1 : 1,
                                .result = RESULT_NOT_TRIED};
    attempt->keys =
        intern_printf("%s%s%" PRIu64, after ? after->keys : "", after ? "," : "", attempt->allocation.key);
    g_ptr_array_add(attempts, attempt);
  }
  g_autoptr(GPtrArray) names = name_allocation_sites(attempts);
  for (unsigned i = 0; i < attempts->len; i++)
    ((struct attempt *)attempts->pdata[i])->name = names->pdata[i];
}

// NULL if there is nothing to add to its name.
static const char *detail_of(const struct attempt *attempt) {
  g_autoptr(GString) detail = g_string_new(NULL);
  if (attempt->after)
    g_string_printf(detail, "reached when %s fails%s", attempt->after->name, attempt->end ? "; " : "");
  if (attempt->end)
    g_string_append_printf(detail, "ends with %s", attempt->end);
  return detail->len ? intern(detail->str) : NULL;
}

char *attempt_describe(const struct attempt *attempt) {
  return g_strdup_printf("%s: %s", results[attempt->result].heading, attempt->name);
}

static size_t count_with_result(const GPtrArray *attempts, enum attempt_result result) {
  size_t count = 0;
  for (unsigned i = 0; i < attempts->len; i++)
    count += ((const struct attempt *)attempts->pdata[i])->result == result;
  return count;
}

void attempts_report(const GPtrArray *attempts, struct report *report, struct gaps *gaps) {
  size_t untried = 0;
  for (unsigned i = 0; i < attempts->len; i++) {
    const struct attempt *attempt = attempts->pdata[i];
    report_add_site_result(report, &(struct site_result){.keys = attempt->keys,
                                                         .bytes = attempt->allocation.bytes,
                                                         .site = attempt->allocation.site,
                                                         .name = attempt->name,
                                                         .outcome = intern(results[attempt->result].word),
                                                         .detail = detail_of(attempt),
                                                         .status = results[attempt->result].status});
    if (attempt->depth > MAX_EXPLORE_KEYS)
      add_gap(gaps, GAP_CHAIN_TOO_LONG, NULL,
              "%s comes after %d failures, and explore follows no longer chain", attempt->name,
              MAX_EXPLORE_KEYS);
    else if (attempt->result == RESULT_NOT_TRIED)
      untried++;
    else if (attempt->result == RESULT_NOT_REACHED)
      add_gap(gaps, GAP_UNREACHED, NULL, "%s did not occur in the run that was to fail it", attempt->name);
  }
  if (untried)
    add_gap(gaps, GAP_UNTRIED, NULL, "%zu of %u allocation site%s %s not tried", untried, attempts->len,
            plural(attempts->len), untried == 1 ? "was" : "were");
  if (attempts->len == 0 && report_process_count(report) > 0)
    add_gap(gaps, GAP_NO_ALLOCATIONS, NULL, "the command reached no allocation site");
}

static void print_attempt(const struct attempt *attempt) {
  const char *detail = detail_of(attempt);
  print_line(stderr, "    %s%s%s", attempt->name, detail ? "; " : "", detail ? detail : "");
}

void attempts_print(const GPtrArray *attempts) {
  size_t untried = count_with_result(attempts, RESULT_NOT_TRIED);
  say("explore: tried %zu of %u allocation site%s%s", attempts->len - untried, attempts->len,
      plural(attempts->len), untried ? "; raise --max-runs for the rest" : "");
  for (enum attempt_result result = 0; result < RESULT_COUNT; result++) {
    if (result == RESULT_NOT_TRIED || count_with_result(attempts, result) == 0)
      continue;
    print_line(stderr, "  %s:", results[result].heading);
    for (unsigned i = 0; i < attempts->len; i++)
      if (((const struct attempt *)attempts->pdata[i])->result == result)
        print_attempt(attempts->pdata[i]);
  }
}
