#include "shim/changes/changes.h"

#include "common/model.h"
#include "common/record.h"
#include "shim/base/process.h"
#include "shim/changes/captures.h"
#include "shim/changes/conditions.h"
#include "shim/changes/follower.h"
#include "shim/loader/runtime.h"
#include "shim/output/log.h"
#include "shim/output/sites.h"
#include "shim/records/entries.h"

static enum release release; // 0 while nothing is followed

void changes_begin(void) {
  if (!settings.record_dir[0] && settings.log < LOG_ERRORS)
    return;
  rules_index();
  release = observed_runtime->traits.release;
  follower_begin();
}

static void record(struct call *call, const char *word, int before, int after, struct past_call related) {
  struct record_change change = {
      .site = recorder_site(call), .related_site = past_call_site(related), .before = before, .after = after};
  call->change = entries_count(&(struct record_content){
      .type = RECORD_CHANGE,
      .structure = &change,
      .size = sizeof change,
      .identifying_size = sizeof change,
      .references = REFERENCE(struct record_change, site) | REFERENCE(struct record_change, related_site),
      .strings = {word}});
}

static void report(struct call *call, const struct change_rule *rule, int result, struct past_call related) {
  log_change(call, rule_word(rule), result, rule->after);
  record(call, rule_word(rule), release < RELEASE_7_0 ? result : rule->before, rule->after, related);
}

static void blame_invalidation(struct call *call) {
  struct invalidation cause =
      captures_invalidation(call_ends_capture(call) ? argument_stream(call, 0) : ANY_STREAM);
  if (cause.call.caller.return_address)
    record(call, CHANGE_INVALIDATED_BY, cause.is_new_in_7 ? ERROR_NONE : ERROR_CAPTURE_INVALIDATED,
           ERROR_CAPTURE_INVALIDATED, cause.call);
}

static const struct change_rule *refusing_rule(const struct call *call, struct match *match) {
  for (const struct change_rule *rule = rules_first(call->function); rule; rule = rules_next(rule))
    if (rule->condition == IF_DEFECT ||
        (is_refusal(rule->after) && captures_exist() && (*match = condition_on_captures(rule, call)).holds))
      return rule;
  return NULL;
}

struct forecast changes_before(const struct call *call) {
  if (!release)
    return (struct forecast){0};
  follower_before(call);
  struct match match = {0};
  const struct change_rule *rule = release < RELEASE_7_0 ? refusing_rule(call, &match) : NULL;
  return (struct forecast){rule && rule_is_news(rule, release) ? rule : NULL, match.related};
}

// False if HIP 7 would not have refused the call.
static bool judge_refusal(struct call *call, int error) {
  struct match match = {0};
  const struct change_rule *rule = refusing_rule(call, &match);
  if (!rule)
    return false;
  bool is_new_in_7 = release >= RELEASE_7_0 && error == rule->after && rule->before != rule->after;
  captures_refused(rule->condition, match.stream, (struct invalidation){past_call_of(call), is_new_in_7});
  if (is_new_in_7 || (release < RELEASE_7_0 && error != rule->after))
    report(call, rule, error, match.related);
  return true;
}

static void judge_failure(struct call *call, int error) {
  if ((is_refusal(error) && judge_refusal(call, error)) || release >= RELEASE_7_0)
    return;
  for (const struct change_rule *rule = rules_first(call->function); rule; rule = rules_next(rule)) {
    struct match match =
        is_refusal(rule->after) ? (struct match){0} : condition_of_failure(rule, call, error);
    if (match.holds) {
      report(call, rule, error, match.related);
      return;
    }
  }
}

void changes_after(struct call *call, struct forecast forecast, int result) {
  if (!release)
    return;
  if (result != ERROR_NONE && result != ERROR_NOT_READY)
    judge_failure(call, result);
  else if (forecast.refusal)
    report(call, forecast.refusal, ERROR_NONE, forecast.capture_begun_by);
  if (result == ERROR_CAPTURE_INVALIDATED && !call->change)
    blame_invalidation(call);
  follower_after(call, result);
}
