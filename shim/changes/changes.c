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
  changes_index();
  release = observed_runtime->traits.release;
  follower_begin();
}

static void record(struct call *call, const char *word, int before, int after, struct past_call related) {
  struct record_change change = {
      .site = recorder_site(call), .related_site = past_call_site(related), .before = before, .after = after};
  call->change = entries_count(&(struct record_content){.type = RECORD_CHANGE,
                                                        .structure = &change,
                                                        .size = sizeof change,
                                                        .identifying_size = sizeof change,
                                                        .strings = {word}});
}

static void report(struct call *call, const struct change *change, int result, struct past_call related) {
  log_change(call, change_word(change), result, change->after);
  record(call, change_word(change), release < RELEASE_7_0 ? result : change->before, change->after, related);
}

static void blame_invalidation(struct call *call) {
  struct invalidation cause =
      captures_invalidation(call_ends_capture(call) ? argument_stream(call, 0) : ANY_STREAM);
  if (!cause.call.caller.return_address)
    return;
  call->capture_site = past_call_site(cause.capture_begun_by);
  if (!call->change)
    record(call, CHANGE_INVALIDATED_BY, cause.is_new_in_7 ? ERROR_NONE : ERROR_CAPTURE_INVALIDATED,
           ERROR_CAPTURE_INVALIDATED, cause.call);
}

static const struct change *refusing_change(const struct call *call, struct match *match) {
  for (const struct change *change = first_change(call->function); change; change = next_change(change))
    if (change->condition == IF_DEFECT || (is_refusal(change->after) && captures_exist() &&
                                           (*match = condition_on_captures(change, call)).holds))
      return change;
  return NULL;
}

static void look_for_destroyed_stream(struct call *call) {
  for (const struct change *change = first_change(call->function); change; change = next_change(change)) {
    struct match match =
        change->after == UNDEFINED ? condition_on_destroyed_stream(change, call) : (struct match){0};
    if (match.holds)
      report(call, change, change->before, match.related);
  }
}

struct refusal_on_7 changes_before(struct call *call) {
  if (!release)
    return (struct refusal_on_7){0};
  if (release >= RELEASE_7_0)
    look_for_destroyed_stream(call);
  follower_before(call);
  struct match match = {0};
  const struct change *change = release < RELEASE_7_0 ? refusing_change(call, &match) : NULL;
  return (struct refusal_on_7){change && change_is_unenforced(change, release) ? change : NULL,
                               match.related};
}

// False if HIP 7 would not have refused the call.
static bool judge_refusal(struct call *call, int error) {
  struct match match = {0};
  const struct change *change = refusing_change(call, &match);
  if (!change)
    return false;
  bool is_new_in_7 = release >= RELEASE_7_0 && error == change->after && change->before != change->after;
  if (captures_refused(change->condition, match.stream,
                       (struct invalidation){.call = past_call_of(call), .is_new_in_7 = is_new_in_7}))
    call->failure_flags |= FAILURE_BROKE_CAPTURE;
  call->capture_site = past_call_site(match.related);
  if (is_new_in_7 || (release < RELEASE_7_0 && error != change->after))
    report(call, change, error, match.related);
  return true;
}

static void judge_failure(struct call *call, int error) {
  if ((is_refusal(error) && judge_refusal(call, error)) || release >= RELEASE_7_0)
    return;
  for (const struct change *change = first_change(call->function); change; change = next_change(change)) {
    struct match match =
        is_refusal(change->after) ? (struct match){0} : condition_of_failure(change, call, error);
    if (match.holds) {
      report(call, change, error, match.related);
      return;
    }
  }
}

void changes_after(struct call *call, struct refusal_on_7 refusal, int result) {
  if (!release)
    return;
  if (result != ERROR_NONE && result != ERROR_NOT_READY)
    judge_failure(call, result);
  else if (refusal.change)
    report(call, refusal.change, ERROR_NONE, refusal.capture_begun_by);
  if (result == ERROR_CAPTURE_INVALIDATED)
    blame_invalidation(call);
  follower_after(call, result);
}

bool changes_stream_captures(uint64_t stream) {
  return captures_exist() && captures_meeting(IF_STREAM_CAPTURES, stream).caller.return_address;
}
