#include "cli/analysis/judge/policy.h"

// In each table, the first row whose facts all hold decides.
static const struct policy for_a_read[] = {
    {ONLY_COMPARED, VERDICT_FINE, "is only compared with another, which works under either rule"},
    {IS_NOT_READY | STICKY_GETS_IT, VERDICT_FINE, "gets it under both rules"},
    {IS_NOT_READY | LEGACY_GETS_IT, KIND_NOT_READY, "gets it under the legacy rule alone"},
    {LEGACY_GETS_IT | STICKY_GETS_IT | IN_OTHER_TEST, KIND_CROSS_TEST, "is not in the test that left it"},
    {LEGACY_GETS_IT, VERDICT_FINE, "checks the call that failed"},
    {KEPT_LEGACY, VERDICT_FINE, "gets the legacy answer, by HIPERR_LEGACY_FOR"},
    {CLEARED_IF_STICKY, VERDICT_FINE, "comes after a drain that runs under the sticky rule"},
    {STICKY_GETS_IT | SEEN, KIND_STALE, "gets it under the sticky rule alone, after it was handled"},
    {STICKY_GETS_IT | MAYBE_SEEN, KIND_STALE, "gets it under the sticky rule alone"},
    {0, VERDICT_FINE, "comes too late to check the call that failed"},
};

static const struct policy for_the_end[] = {
    {IS_NOT_READY, VERDICT_FINE, "a query that is not ready needs no check"},
    {DRAINED_AT_ONCE, VERDICT_FINE, "it is dropped on purpose, as a drain follows at once"},
    {HAS_FINDING, VERDICT_FINE, "a read of it has a finding"},
    {SEEN | STOPS_PROGRAM, VERDICT_STOPPED, "the program stops on it"},
    {SEEN | CLEARED, VERDICT_FINE, "the program sees it, and it is cleared"},
    {SEEN | CLEARED_IF_STICKY, VERDICT_FINE, "the program sees it, and drains it where a Peek finds it"},
    {SEEN | RETRIED, VERDICT_FINE, "the same line fails again, and only its last failure has to be cleared"},
    {SEEN | IS_UNSTORED, VERDICT_FINE, "the program sees it, and the runtime does not store it"},
    {WAS_KILLED, VERDICT_KILLED, "the process was killed before the thread's next call"},
    {IS_DAMAGED, VERDICT_FINE, "its reads may be in the part of the records that is damaged"},
    {SEEN, KIND_LEAK, "the program sees it, and nothing clears it"},
    {NO_EVIDENCE, VERDICT_GAP, "the code that may see it is not at hand"},
    {MAYBE_SEEN, KIND_LOST, "nothing shows that the program sees it"},
    {0, KIND_LOST, "under the legacy rule, the program uses neither the call's result nor a read of it"},
};

static const struct policy *decide(const struct policy *row, unsigned facts) {
  while (row->facts & ~facts)
    row++;
  return row;
}

const struct policy *policy_for_read(unsigned facts) {
  return decide(for_a_read, facts);
}

const struct policy *policy_for_end(unsigned facts) {
  return decide(for_the_end, facts);
}
