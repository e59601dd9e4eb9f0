#include "cli/analysis/findings/kinds.h"

#define CLEAR "call {clear} {where}"
#define CLEAR_HELP "Call (void)hipGetLastError() where the failure is handled."

static void refine_lost(struct verdict *verdict, const struct incident *incident) {
  if (!incident->reader)
    verdict->meaning = "the program never sees this failure";
  if (runs_on_cuda(incident->origin))
    verdict->reader_verb = "read by";
  if (incident->flags & FAILURE_CHEVRON)
    verdict->fix = "check {api}GetLastError() right after the launch at {place}";
}

static void refine_cross_test(struct verdict *verdict, const struct incident *incident) {
  if (!incident->reader->test)
    verdict->meaning = "a check between the tests gets a failure that a test left";
  if (reads_the_ext_slot(incident->reader))
    verdict->fix = "call {clear} and {clear-ext} {where}";
}

const struct kind_row kind_rows[KIND_COUNT] = {
    [KIND_STALE] =
        {
            .name = "stale",
            .summary = "A check gets a failure that was handled earlier",
            .description = "The program handled a failure but left it stored. From HIP 7.0 on, as on CUDA, a "
                           "stored failure outlives successful calls, so a later, unrelated check gets it.",
            .help = CLEAR_HELP,
            .changes_a_read = true,
            .verdict = {SEVERITY_ERROR,
                        "this check reads no error before HIP 7.0 and gets {error} from 7.0 on", "left by",
                        "read by", CLEAR},
            .meaning_on_cuda = "this check gets {error} from an earlier call",
        },
    [KIND_LOST] =
        {
            .name = "lost",
            .summary = "A failure goes unnoticed",
            .description = "A call failed, and the program neither used its result nor read the stored error "
                           "before its next call. From HIP 7.0 on, as on CUDA, a later check can get it.",
            .help = "Check the result of the call, or check hipGetLastError() right after a launch.",
            .changes_a_read = true,
            .verdict = {SEVERITY_ERROR, "the program never sees this failure before HIP 7.0", "raised by",
                        "from 7.0 on, read by", "check the result of {call} at {place}"},
            .meaning_on_cuda = "the program sees this failure only after further calls",
            .refine = refine_lost,
        },
    [KIND_CHANGED] =
        {
            .name = "changed",
            .summary = "A call behaves otherwise from HIP 7.0 on",
            .description = "HIP 7.0 refuses this call, crashes in it, or gives its failure another code than "
                           "the one that the program compares with.",
            .help = "The message of each result says what happens from 7.0 on, and what to change.",
            .verdict = {.severity = SEVERITY_ERROR}, // each of its rules has a verdict of its own
        },
    [KIND_OVERCOMMIT] =
        {
            .name = "overcommit",
            .summary = "An allocation larger than the device's memory succeeded",
            .description = "The runtime granted more than the device's whole memory, so the program cannot "
                           "rely on a failure to learn that a size is too large.",
            .help = "Compare the size with hipMemGetInfo before allocating.",
            .verdict = {SEVERITY_ERROR, "an allocation larger than the device's whole memory succeeded",
                        "granted to", NULL,
                        "compare the size with {api}MemGetInfo before {place}; the device has {memory}"},
        },
    [KIND_NOT_READY] =
        {
            .name = "not-ready",
            .summary = "A check gets hipErrorNotReady from a query",
            .description = "Before HIP 7.0, a query that is not ready stores hipErrorNotReady, and the next "
                           "check gets it. From 7.0 on, as on CUDA, it is not stored.",
            .help = "Call (void)hipGetLastError() after a query that is not ready.",
            .changes_a_read = true,
            .verdict = {SEVERITY_WARNING, "this check gets {error} before HIP 7.0, and not from 7.0 on",
                        "left by", "read by", "call {clear} when the query at {place} is not ready"},
            .meaning_on_cuda = "this check gets {error} under the legacy rule, which is not CUDA's own",
        },
    [KIND_CROSS_TEST] =
        {
            .name = "cross-test",
            .summary = "A test gets a failure that another test left",
            .description = "One test left a failure stored, and another reads it on every release. The "
                           "second test's result therefore depends on the order in which the tests run.",
            .help = "Call (void)hipGetLastError() in the test that causes the failure, and also "
                    "(void)hipExtGetLastError() if that is what reads it.",
            .verdict = {SEVERITY_WARNING,
                        "this test gets a failure that another test left, so their order matters", "left by",
                        "read by", CLEAR},
            .refine = refine_cross_test,
        },
    [KIND_LEAK] =
        {
            .name = "leak",
            .summary = "A handled failure is never cleared",
            .description =
                "The program handled a failure but left it stored. No check got it in this run, but "
                "from HIP 7.0 on, as on CUDA, any later check in the same thread can.",
            .help = CLEAR_HELP,
            .verdict = {SEVERITY_WARNING,
                        "this failure is never cleared, so from HIP 7.0 on a later check can trip on it",
                        "left by", NULL, CLEAR},
            .meaning_on_cuda = "this failure is never cleared, so a later check can trip on it",
        },
};

const char *kind_name(enum kind kind) {
  return kind_rows[kind].name;
}

const char *severity_name(enum severity severity) {
  return severity == SEVERITY_ERROR ? "error" : "warning";
}

struct verdict verdict_on(const struct incident *incident) {
  if (incident->rule)
    return incident->verdict;
  const struct kind_row *row = &kind_rows[incident->kind];
  struct verdict verdict = row->verdict;
  if (row->meaning_on_cuda && runs_on_cuda(incident->origin))
    verdict.meaning = row->meaning_on_cuda;
  if (row->refine)
    row->refine(&verdict, incident);
  return verdict;
}
