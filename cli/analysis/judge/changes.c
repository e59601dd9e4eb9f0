#include "cli/analysis/judge/changes.h"

#include <string.h>

#include "cli/intern.h"
#include "cli/numbers.h"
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

struct judge {
  const struct record_file *file;
  const struct history_observer *observer;
};

static const struct record_change *body_of(const struct entry *entry) {
  bool is_change = entry && entry->type == RECORD_CHANGE && entry->body_size >= sizeof(struct record_change);
  return is_change ? entry->body : NULL;
}

// NULL for a word that is no condition.
static const struct condition_text *condition_of(const struct entry *change) {
  for (size_t i = 0; body_of(change) && i < CONDITION_COUNT; i++)
    if (strcmp(change->text[0], conditions[i].word) == 0)
      return &conditions[i];
  return NULL;
}

static const struct entry *change_of(const struct record_file *file, const struct entry *failure) {
  if (failure->failure->flags & FAILURE_UNSEEN)
    return NULL;
  const struct entry *change = record_file_entry(file, failure->failure->change, RECORD_CHANGE);
  return body_of(change) ? change : NULL;
}

static bool is_invalidation(const struct entry *change) {
  return change && strcmp(change->text[0], CHANGE_INVALIDATED_BY) == 0;
}

bool changes_remove_failure(const struct record_file *file, const struct entry *failure) {
  const struct entry *change = change_of(file, failure);
  return change && (is_invalidation(change) ? body_of(change)->before : body_of(change)->after) == ERROR_NONE;
}

uint32_t changes_invalidating_site(const struct record_file *file, const struct entry *failure) {
  const struct entry *change = change_of(file, failure);
  uint32_t site = is_invalidation(change) ? body_of(change)->related_site : 0;
  return record_file_entry(file, site, RECORD_SITE) ? site : 0;
}

static const char *name_of(int error) {
  const char *name = error_name(&hip_names, error);
  return name ? intern(name) : intern_take(g_strdup_printf("error %d", error));
}

static const struct site *site_of(const struct judge *judge, uint32_t id, int error) {
  if (!record_file_entry(judge->file, id, RECORD_SITE))
    return NULL;
  return site_table_find(judge->observer->sites, judge->file, id, error);
}

static bool ran_on_7(const struct record_file *file) {
  const struct entry *first = &g_array_index(file->entries, struct entry, 0);
  return first->type == RECORD_PROCESS && first->process->release >= RELEASE_7_0;
}

static char *meaning_of_refusal(const struct judge *judge, const struct condition_text *condition,
                                int error) {
  if (ran_on_7(judge->file))
    return g_strdup_printf("%s: unlike earlier releases, HIP 7 refuses it with %s %s",
                           condition->invalidates ? "this call invalidated the capture" : "this call failed",
                           name_of(error), condition->when);
  return g_strdup_printf("this call passes here, but HIP 7 refuses it with %s %s%s", name_of(error),
                         condition->when, condition->invalidates ? ", and the capture is invalidated" : "");
}

// Relaxing the thread is no cure for a function that would then meet its strict rule.
static const char *fix_for(const struct condition_text *condition, const char *call) {
  static const struct {
    const char *call;
    enum change_condition condition;
  } rules[] = {
#define CHANGE(function, condition, ...) {#function, IF_##condition},
#include "common/tables/hip_changes.def"
  };
  for (size_t i = 0; condition == &conditions[IF_UNSAFE_CAPTURE] && i < G_N_ELEMENTS(rules); i++)
    if (rules[i].condition == IF_STRICT_CAPTURE && g_str_equal(rules[i].call, call))
      return conditions[IF_STRICT_CAPTURE].fix;
  return condition->fix;
}

static const char *meaning_of_undefined(const struct site *destroyer) {
  return destroyer ? "this stream is destroyed; from HIP 7.0 on the call uses freed memory, and can crash"
                   : "this is no live stream; from HIP 7.0 on the call uses it unchecked, and can crash";
}

static bool is_worth_naming(const struct site *site) {
  return site && !site->lacks_script;
}

// A call that is refused or crashes is an error whatever the program does with its result.
static void judge_call(const struct judge *judge, const struct entry *entry) {
  const struct record_change *change = body_of(entry);
  const struct condition_text *condition = condition_of(entry);
  bool is_undefined = condition && change->after == UNDEFINED;
  if (!condition || !condition->fix || !entry->counters.count ||
      (!is_undefined && change->before != ERROR_NONE))
    return;
  const struct site *origin = site_of(judge, change->site, is_undefined ? change->before : change->after);
  const struct site *related = site_of(judge, change->related_site, ERROR_NONE);
  if (!origin)
    return;
  struct incident incident = {
      .kind = KIND_CHANGED,
      .error = is_undefined ? name_of(change->before) : NULL,
      .origin = origin,
      .reader = is_worth_naming(related) ? related : NULL,
      .count = entry->counters.count,
      .rule = intern(condition->word),
      .verdict = {.severity = SEVERITY_ERROR,
                  .meaning = is_undefined ? intern(meaning_of_undefined(related))
                                          : intern_take(meaning_of_refusal(judge, condition, change->after)),
                  .origin_verb = intern(is_undefined ? "used by" : "call of"),
                  .reader_verb = intern(is_undefined ? "destroyed by" : "capture begun by"),
                  .fix = intern(fix_for(condition, origin->call))}};
  judge->observer->found(judge->observer->context, &incident);
}

// The change of a failure that has another code on HIP 7, be it success; else NULL.
static const struct entry *new_code_of(const struct record_file *file, const struct entry *failure) {
  const struct entry *change = change_of(file, failure);
  bool is_new_code =
      condition_of(change) && body_of(change)->before != ERROR_NONE && body_of(change)->after != UNDEFINED;
  return is_new_code ? change : NULL;
}

// `read` is the step at which the program got the code, or NULL for the call's own result.
static void judge_comparison(const struct judge *judge, const struct entry *failure,
                             const struct entry *read) {
  const struct entry *entry = new_code_of(judge->file, failure);
  const struct record_change *change = body_of(entry);
  const struct site *origin = site_of(judge, failure->failure->site, change->before);
  const struct site *reader = read ? site_of(judge, read->step->site, change->before) : NULL;
  uint64_t count = read ? add_counts(read->counters.count, read->counters.repeats) : failure->counters.count;
  if (!count || !site_tells_apart(read ? reader : origin, change->after))
    return;
  const char *old_name = name_of(change->before), *new_name = name_of(change->after);
  const char *kernel = failure->text[FAILURE_KERNEL];
  struct incident incident = {
      .kind = KIND_CHANGED,
      .error = old_name,
      .kernel = *kernel ? intern(kernel) : NULL,
      .flags = failure->failure->flags,
      .origin = origin,
      .reader = reader,
      .count = count,
      .rule = intern(condition_of(entry)->word),
      .verdict = {
          .severity = SEVERITY_WARNING,
          .meaning = intern_take(g_strdup_printf(
              "the program tests for this code, but from HIP 7.0 on the call gives %s (%d, not %d) %s",
              new_name, change->after, change->before, condition_of(entry)->when)),
          .origin_verb = intern("raised by"),
          .reader_verb = intern("tested after"),
          .fix = intern_take(g_strdup_printf("accept %s as well as %s at %s", new_name, old_name,
                                             read ? reader->handler->place : "{place}"))}};
  judge->observer->found(judge->observer->context, &incident);
}

void changes_judge(const struct record_file *file, const struct history_observer *observer) {
  const struct judge judge = {file, observer};
  // The failure of each node, in the trees of those whose code changes. A parent comes before its steps.
  g_autoptr(GHashTable) failures = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < file->entries->len; i++) {
    struct entry *entry = &g_array_index(file->entries, struct entry, i);
    struct entry *failure = NULL;
    if (entry->type == RECORD_CHANGE) {
      judge_call(&judge, entry);
    } else if (entry->type == RECORD_FAILURE && new_code_of(file, entry)) {
      failure = entry;
      if (!(entry->failure->flags & FAILURE_CHEVRON))
        judge_comparison(&judge, failure, NULL);
    } else if (entry->type == RECORD_STEP) {
      failure = g_hash_table_lookup(failures, GUINT_TO_POINTER(entry->step->parent));
      if (failure && entry->step->flags & STEP_LEGACY_READ)
        judge_comparison(&judge, failure, entry);
    }
    if (failure)
      g_hash_table_insert(failures, GUINT_TO_POINTER(entry->id), failure);
  }
}
