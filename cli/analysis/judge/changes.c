#include "cli/analysis/judge/changes.h"

#include <string.h>

#include "cli/analysis/judge/judge.h"
#include "cli/analysis/judge/wording.h"
#include "cli/numbers.h"
#include "cli/text.h"
#include "common/changes.h"
#include "common/model.h"
#include "common/names.h"
#include "common/runtime_rule.h"

static const struct condition_text {
  const char *word;
  bool invalidates;
  const char *when, *fix;
} conditions[CONDITION_COUNT] = {
#define CONDITION(name, ...) {__VA_ARGS__},
#include "common/tables/change_conditions.def"
};

// NULL for a word that is no condition.
static const struct condition_text *condition_of(const struct entry *change) {
  for (size_t i = 0; change && i < CONDITION_COUNT; i++)
    if (strcmp(change->text[0], conditions[i].word) == 0)
      return &conditions[i];
  return NULL;
}

static const struct entry *change_of(const struct record_file *file, const struct entry *failure) {
  return record_file_entry(file, failure->failure->change, RECORD_CHANGE);
}

static bool is_invalidation(const struct entry *change) {
  return change && strcmp(change->text[0], CHANGE_INVALIDATED_BY) == 0;
}

bool changes_remove_failure(const struct record_file *file, const struct entry *failure) {
  const struct entry *change = change_of(file, failure);
  return change && (is_invalidation(change) ? change->change->before : change->change->after) == ERROR_NONE;
}

uint32_t changes_invalidating_site(const struct record_file *file, const struct entry *failure) {
  const struct entry *change = change_of(file, failure);
  uint32_t site = is_invalidation(change) ? change->change->related_site : 0;
  return record_file_entry(file, site, RECORD_SITE) ? site : 0;
}

static const char *name_of(int error) {
  const char *name = error_name(&hip_names, error);
  return name ? intern(name) : intern_printf("error %d", error);
}

static bool ran_on_7(const struct record_file *file) {
  const struct entry *first = &g_array_index(file->entries, struct entry, 0);
  return first->type == RECORD_PROCESS && first->process->release >= RELEASE_7_0;
}

static const char *meaning_of_refusal(const struct judge *judge, const struct condition_text *condition,
                                      int error) {
  if (ran_on_7(judge->file))
    return intern_printf("%s: unlike earlier releases, HIP 7 refuses it with %s %s",
                         condition->invalidates ? "this call invalidated the capture" : "this call failed",
                         name_of(error), condition->when);
  return intern_printf("this call passes here, but HIP 7 refuses it with %s %s%s", name_of(error),
                       condition->when, condition->invalidates ? ", and the capture is invalidated" : "");
}

// Some functions are refused even in a relaxed thread, so for them the advice to relax it would not help.
static const char *advice_for(const struct condition_text *condition, const char *call) {
  static const struct {
    const char *call;
    enum change_condition condition;
  } changes[] = {
#define CHANGE(function, condition, ...) {#function, IF_##condition},
#include "common/tables/hip_changes.def"
  };
  for (size_t i = 0; condition == &conditions[IF_UNSAFE_CAPTURE] && i < G_N_ELEMENTS(changes); i++)
    if (changes[i].condition == IF_STRICT_CAPTURE && g_str_equal(changes[i].call, call))
      return conditions[IF_STRICT_CAPTURE].fix;
  return condition->fix;
}

static const char *fill_in(const char *text, const char *field, const char *value) {
  g_auto(GStrv) parts = g_strsplit(text, field, -1);
  return intern_take(g_strjoinv(value, parts));
}

static const char *meaning_of_undefined(const struct site *destroyer) {
  return destroyer ? "this stream is destroyed; from HIP 7.0 on the call uses freed memory, and can crash"
                   : "this is no live stream; from HIP 7.0 on the call uses it unchecked, and can crash";
}

// A call that is refused or crashes is an error whatever the program does with its result.
static void judge_call(const struct judge *judge, const struct entry *entry) {
  const struct record_change *change = entry->change;
  const struct condition_text *condition = condition_of(entry);
  bool is_undefined = condition && change->after == UNDEFINED;
  if (!condition || !condition->fix || !entry->counters.count ||
      (!is_undefined && change->before != ERROR_NONE))
    return;
  const struct site *origin = judge_site(judge, change->site, is_undefined ? change->before : change->after);
  const struct site *related = judge_site(judge, change->related_site, ERROR_NONE);
  if (!origin)
    return;
  struct incident incident = incident_new(KIND_CHANGED, origin, entry->counters.count);
  incident.condition = intern(condition->word);
  incident.error = is_undefined ? name_of(change->before) : NULL;
  incident.reader = related && !related->lacks_script ? related : NULL; // else it would only name libffi
  incident.meaning =
      is_undefined ? meaning_of_undefined(related) : meaning_of_refusal(judge, condition, change->after);
  incident_add_label(&incident, call_label("origin", is_undefined ? "used by" : "call of", origin));
  incident_add_label(
      &incident, call_label("reader", is_undefined ? "destroyed by" : "capture begun by", incident.reader));
  incident.fix = fill_in(fill_in(advice_for(condition, origin->call), "{call}", origin->call), "{place}",
                         handler_text(origin));
  judge->found(judge->context, &incident);
}

// The change of a failure that has another code on HIP 7, be it success; else NULL.
static const struct entry *new_code_of(const struct record_file *file, const struct entry *failure) {
  const struct entry *change = change_of(file, failure);
  bool is_new_code =
      condition_of(change) && change->change->before != ERROR_NONE && change->change->after != UNDEFINED;
  return is_new_code ? change : NULL;
}

// `read` is the step at which the program got the code, or NULL for the call's own result.
static void judge_comparison(const struct judge *judge, const struct entry *failure,
                             const struct entry *read) {
  const struct entry *entry = new_code_of(judge->file, failure);
  const struct record_change *change = entry->change;
  const struct site *origin = judge_site(judge, failure->failure->site, change->before);
  const struct site *reader = read ? judge_site(judge, read->step->site, change->before) : NULL;
  uint64_t count = read ? add_counts(read->counters.count, read->counters.repeats) : failure->counters.count;
  if (!count || !site_tells_apart(read ? reader : origin, change->after))
    return;
  const char *old_name = name_of(change->before), *new_name = name_of(change->after);
  struct incident incident = incident_new(KIND_CHANGED, origin, count);
  incident.severity = SEVERITY_WARNING;
  incident.condition = intern(condition_of(entry)->word);
  incident.error = old_name;
  incident.kernel = kernel_name(failure->text[FAILURE_KERNEL]);
  incident.flags = failure->failure->flags;
  incident.counterpart = incident.reader = reader;
  incident.meaning =
      intern_printf("the program tests for this code, but from HIP 7.0 on the call gives %s (%d, not %d) %s",
                    new_name, change->after, change->before, condition_of(entry)->when);
  incident_add_label(&incident,
                     (struct label){"origin", origin_action("raised by", &incident), .site = origin});
  incident_add_label(&incident, call_label("reader", "tested after", reader));
  incident.to_change = read ? reader->handler : NULL;
  incident.fix = intern_printf("accept %s as well as %s at %s", new_name, old_name,
                               read ? reader->handler->place : handler_text(origin));
  judge->found(judge->context, &incident);
}

void judge_changes(const struct judge *judge) {
  const struct record_file *file = judge->file;
  // The failure of each node, in the trees of those whose code changes. A parent comes before its steps.
  g_autoptr(GHashTable) failures = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < file->entries->len; i++) {
    struct entry *entry = &g_array_index(file->entries, struct entry, i);
    struct entry *failure = NULL;
    if (entry->type == RECORD_CHANGE) {
      judge_call(judge, entry);
    } else if (entry->type == RECORD_FAILURE && new_code_of(file, entry)) {
      failure = entry;
      if (!(entry->failure->flags & FAILURE_CHEVRON))
        judge_comparison(judge, failure, NULL);
    } else if (entry->type == RECORD_STEP) {
      failure = g_hash_table_lookup(failures, GUINT_TO_POINTER(entry->step->parent));
      if (failure && entry->step->flags & STEP_LEGACY_READ)
        judge_comparison(judge, failure, entry);
    }
    if (failure)
      g_hash_table_insert(failures, GUINT_TO_POINTER(entry->id), failure);
  }
}
