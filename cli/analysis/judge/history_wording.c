#include "cli/analysis/judge/history_wording.h"

#include "cli/analysis/judge/wording.h"
#include "cli/text.h"

#include <inttypes.h>
#include <string.h>

// CUDA has always had the sticky rule, so there a finding says nothing of releases.
static const char *meaning_of(const struct incident *incident) {
  bool on_cuda = runs_on_cuda(incident->origin);
  const char *error = incident->error;
  switch (incident->kind) {
  case KIND_STALE:
    return on_cuda ? intern_printf("this check gets %s from an earlier call", error)
                   : intern_printf("this check reads no error before HIP 7.0 and gets %s from 7.0 on", error);
  case KIND_LOST:
    return !incident->reader ? "the program never sees this failure"
           : on_cuda         ? "the program sees this failure only after further calls"
                             : "the program never sees this failure before HIP 7.0";
  case KIND_NOT_READY:
    return on_cuda ? intern_printf("this check gets %s under the legacy rule, which is not CUDA's own", error)
                   : intern_printf("this check gets %s before HIP 7.0, and not from 7.0 on", error);
  case KIND_CROSS_TEST:
    return incident->reader->test ? "this test gets a failure that another test left, so their order matters"
                                  : "a check between the tests gets a failure that a test left";
  default:
    return on_cuda ? "this failure is never cleared, so a later check can trip on it"
                   : "this failure is never cleared, so from HIP 7.0 on a later check can trip on it";
  }
}

static const char *doubtful_meaning_of(const struct incident *incident) {
  if (incident->kind == KIND_LOST)
    return "hiperr could not tell whether the program sees this failure";
  return intern_printf(
      "this read can get %s from an earlier call, and hiperr could not tell whether it is a check",
      incident->error);
}

const char *describe_use(const struct site *site) {
  const char *place = calling_frame(site)->place, *where = site->result.where.place;
  const char *use = intern_printf("the result of %s at %s %s", site->call, place, site->result.reason);
  return where && where != place ? intern_printf("%s (at %s)", use, where) : use;
}

// "libamdhip64.so.6" for /opt/rocm/lib/libamdhip64.so.6.4.60403.
static char *soname_of(const char *path) {
  const char *name = file_name(path), *version = strstr(name, ".so.");
  const char *minor = version ? strchr(version + strlen(".so."), '.') : NULL;
  return g_strndup(name, minor ? (size_t)(minor - name) : strlen(name));
}

// So is a frame without a file, for all that is known.
static bool is_c_or_cpp(const struct frame *frame) {
  return !frame->file ||
         g_regex_match_simple("(\\.(c|h|cc|hh|[ch](pp|xx|\\+\\+)|hip|cuh?|in[cl]|[it]pp|tcc)|/[^./]*)$",
                              frame->file, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// The error is stored in the runtime, so ctypes clears it whichever binding the script uses. PyTorch has no
// call of its own for that.
static const char *clearing_call(const struct site *origin, const char *runtime, const char *function) {
  const struct frame *line = call_into_library(origin) ? call_into_library(origin) : origin->handler;
  if (!is_script_frame(origin, line) || !runtime)
    return is_c_or_cpp(line) ? intern_printf("(void)%s%s()", api_prefix(origin), function)
                             : intern_printf("%s%s, and ignore its result,", api_prefix(origin), function);
  g_autofree char *library = soname_of(runtime);
  return intern_printf("ctypes.CDLL(\"%s\").%s%s()", library, runs_on_cuda(origin) ? "cuda" : "hip",
                       function);
}

static const char *where_to_clear(const struct incident *incident) {
  const char *place = handler_text(incident->origin);
  if (!(incident->flags & FAILURE_UNSEEN))
    return intern_printf("where the failure is handled, after %s", place);
  if (!incident->previous)
    return intern_printf("where the failure is handled, before %s", place);
  return intern_printf("where the failure is handled, between %s and %s",
                       calling_frame(incident->previous)->place, place);
}

// Its user cannot change an installed library, but can clear the error after the call into it.
static const char *fix_for_library(const struct incident *incident, const char *runtime) {
  const struct site *origin = incident->origin;
  const char *call = incident->kind == KIND_LOST
                         ? intern_printf("check %sGetLastError()", api_prefix(origin))
                         : intern_printf("call %s", clearing_call(origin, runtime, "GetLastError"));
  return intern_printf("%s after your call at %s; the error comes from the installed library %s, whose "
                       "maintainers should hear of it",
                       call, frame_text(call_into_library(origin)), home_of(origin->handler));
}

static const char *fix_for(struct incident *incident, const struct history_details *details) {
  const struct site *origin = incident->origin;
  const char *runtime = details->runtime;
  // Clearing the error would not mend the capture.
  const struct site *invalidator = incident_site(incident, "invalidated_by");
  if (details->capture && (incident->flags & FAILURE_BROKE_CAPTURE || invalidator)) {
    const struct site *breaker = incident->flags & FAILURE_BROKE_CAPTURE ? origin : invalidator;
    incident->to_change = users_frame(breaker);
    return intern_printf("move %s at %s out of the capture that begins at %s", breaker->call,
                         users_place(breaker), users_place(details->capture));
  }
  if (call_into_library(origin) && !(incident->flags & FAILURE_UNSEEN)) {
    incident->to_change = call_into_library(origin);
    return fix_for_library(incident, runtime);
  }
  if (incident->kind == KIND_LOST && incident->flags & FAILURE_CHEVRON)
    return intern_printf("check %sGetLastError() right after the launch at %s", api_prefix(origin),
                         handler_text(origin));
  if (incident->kind == KIND_LOST)
    return intern_printf("check the result of %s at %s", origin->call, handler_text(origin));
  const char *clear = clearing_call(origin, runtime, "GetLastError");
  if (incident->kind == KIND_NOT_READY)
    return intern_printf("call %s when the query at %s is not ready", clear, handler_text(origin));
  if (incident->kind == KIND_CROSS_TEST && reads_the_ext_slot(incident->reader))
    clear = intern_printf("%s and %s", clear, clearing_call(origin, runtime, "ExtGetLastError"));
  return intern_printf("call %s %s", clear, where_to_clear(incident));
}

// For a call that hiperr did not see, the origin is the next call that it did see.
static void label_origin(struct incident *incident, const struct entry *refusal) {
  const char *verb = incident->kind == KIND_LOST || incident->kind == KIND_NONE ? "raised by" : "left by";
  const struct site *origin = incident->origin, *previous = incident->previous;
  if (!(incident->flags & FAILURE_UNSEEN)) {
    incident_add_label(incident, call_label("invalidated_by", "capture invalidated by", previous));
    verb = incident->flags & FAILURE_BROKE_CAPTURE ? "capture invalidated by" : verb;
    const char *action = refusal ? launch_action(verb, origin, incident->kernel, &refusal->refusal->shape,
                                                 refusal->refusal->shared_bytes)
                                 : origin_action(verb, incident);
    incident_add_label(incident, (struct label){"origin", action, .site = origin});
  } else if (previous) {
    incident_add_label(incident,
                       call_label("previous", intern_printf("%s an unseen call after", verb), previous));
    incident_add_label(incident, call_label("origin", "and before", origin));
  } else {
    incident_add_label(incident,
                       call_label("origin", intern_printf("%s an unseen call before", verb), origin));
  }
}

static void label_reader(struct incident *incident, uint64_t calls_later) {
  bool only_on_7 = incident->kind == KIND_LOST && !runs_on_cuda(incident->origin);
  struct label label = call_label("reader", only_on_7 ? "from 7.0 on, read by" : "read by", incident->reader);
  if (calls_later)
    label.remark = intern_printf("%" PRIu64 " %s call%s later", calls_later,
                                 runs_on_cuda(incident->reader) ? "CUDA" : "HIP", plural(calls_later));
  incident_add_label(incident, label);
}

void describe_history(struct incident *incident, const struct history_details *details) {
  const struct entry *refusal = details->refusal;
  incident->refusal = refusal && *refusal->text[REFUSAL_REASON] ? intern(refusal->text[REFUSAL_REASON])
                                                                : details->missing_code;
  incident_add_label(incident, call_label("capture", "capture begun by", details->capture));
  label_origin(incident, refusal);
  if (incident->reader)
    label_reader(incident, details->calls_later);
  else
    incident_add_label(incident, call_label("replaced_by", "replaced by", details->replaced_by));
  if (incident->kind == KIND_NONE)
    return;
  const struct site *unknown = details->unknown;
  incident->meaning = unknown ? doubtful_meaning_of(incident) : meaning_of(incident);
  if (incident->flags & FAILURE_BROKE_CAPTURE)
    incident->meaning = intern_printf("this call invalidated a stream capture, and %s", incident->meaning);
  if (unknown)
    incident->doubt =
        intern_take(g_strjoin("; to settle it, ", describe_use(unknown), unknown->result.advice, NULL));
  incident->fix = fix_for(incident, details);
}
