#include "cli/analysis/judge/history.h"

#include "cli/analysis/frameworks/tests.h"
#include "cli/analysis/judge/changes.h"
#include "cli/intern.h"
#include "cli/numbers.h"

// What is known at one node of a failure's tree, from the path that leads there.
struct path {
  const struct entry *failure; // NULL if this is no node, or one that can give no finding
  const struct site *origin;
  const struct site *replaced_by;
  const struct site *reference;          // the last read that is only compared with a later one
  const struct entry *first_sticky_read; // the first used one that the legacy rule does not share
  bool seen;
  bool drained_if_sticky; // by a read that the program makes only where it has peeked at a failure
  bool is_on_purpose;     // it was dropped, and drained at once
  bool awaits_drain;      // it was dropped, and replaced at once
  bool cleared, stops_program, has_a_finding;
  uint64_t went_on; // occurrences that have a further step
  // Release 0.1.0 knew no probes and no pairs of reads, and took a script to use every result.
  bool formerly_seen;
  const struct site *former_reader;
};

struct judge {
  const struct record_file *file;
  const struct history_observer *observer;
};

static bool has_flag(const struct path *path, enum record_failure_flags flag) {
  return path->failure->failure->flags & flag;
}

static const struct site *find_site(const struct judge *judge, const struct entry *failure, uint32_t id) {
  const struct history_observer *observer = judge->observer;
  const struct site *site = site_table_find(observer->sites, judge->file, id, failure->failure->error);
  if (observer->relied_on)
    observer->relied_on(observer->context, site);
  return site;
}

static const struct site *find_previous_site(const struct judge *judge, const struct path *path) {
  uint32_t id = has_flag(path, FAILURE_UNSEEN) ? path->failure->failure->previous_site
                                               : changes_invalidating_site(judge->file, path->failure);
  return record_file_entry(judge->file, id, RECORD_SITE) ? find_site(judge, path->failure, id) : NULL;
}

static bool was_formerly_used(const struct site *site) {
  return site->result_used || site->dropping_frame >= 0;
}

static void add_former_verdict(struct incident *incident, const struct path *path) {
  enum kind kind = !path->formerly_seen ? KIND_LOST : path->former_reader ? KIND_STALE : KIND_LEAK;
  incident->former.differs =
      kind != incident->kind && incident->kind != KIND_NOT_READY && !(kind == KIND_LEAK && path->cleared);
  incident->former.kind = kind;
  incident->former.reader = path->former_reader;
}

static void report(const struct judge *judge, struct path *path, enum kind kind, const struct entry *read,
                   uint64_t count) {
  path->has_a_finding = true;
  if (!count)
    return;
  const struct entry *failure = path->failure;
  const char *kernel = failure->text[FAILURE_KERNEL];
  struct incident incident = {
      .kind = kind,
      .error = intern(failure->text[FAILURE_ERROR_NAME]),
      .kernel = *kernel ? intern(kernel) : NULL,
      .flags = failure->failure->flags,
      .origin = path->origin,
      .previous = find_previous_site(judge, path),
      .reader = read ? find_site(judge, failure, read->step->site) : NULL,
      .replaced_by = kind == KIND_LEAK ? path->replaced_by : NULL,
      .count = count,
      .bytes = failure->failure->bytes,
      .calls_later = read ? read->step->calls_later : 0,
  };
  add_former_verdict(&incident, path);
  judge->observer->found(judge->observer->context, &incident);
}

static struct path begin_path(const struct judge *judge, const struct entry *failure) {
  struct path path = {.failure = failure};
  if (has_flag(&path, FAILURE_PERMANENT) || changes_remove_failure(judge->file, failure))
    return (struct path){0};
  const struct site *origin = path.origin = find_site(judge, failure, failure->failure->site);
  if (has_flag(&path, FAILURE_UNSEEN)) {
    path.seen = path.formerly_seen = true; // the site is another call's, and in doubt a result is used
  } else if (!has_flag(&path, FAILURE_CHEVRON)) {
    path.seen = origin->result_used || origin->outputs_examined ||
                (origin->drained && has_flag(&path, FAILURE_UNSTORED));
    path.formerly_seen = was_formerly_used(origin);
    path.stops_program = origin->stops_program;
  }
  return path;
}

// A listener runs outside every test. One that reads hipExtGetLastError also gets a failure that its test has
// cleared with hipGetLastError.
static bool crosses_tests(const struct path *path, const struct site *reader) {
  const struct site *origin = path->origin;
  if (!origin->test || has_flag(path, FAILURE_UNSEEN))
    return false;
  if (!reader->test)
    return reads_the_ext_slot(reader);
  bool types_differ = origin->test_type && reader->test_type && origin->test_type != reader->test_type;
  return types_differ || tests_differ(origin->test, reader->test);
}

// Two reads that are only compared with each other tell a new failure from an old one, under either rule.
static bool is_of_a_pair(struct path *path, const struct site *reader) {
  bool is_second = path->reference && site_is_reference_for(path->reference, reader);
  bool is_first = site_is_reference(reader);
  if (is_first)
    path->reference = reader;
  return is_first || is_second;
}

static void judge_used_read(const struct judge *judge, struct path *path, const struct entry *step,
                            const struct site *reader) {
  uint32_t flags = step->step->flags;
  bool legacy = flags & STEP_LEGACY_READ, sticky = flags & STEP_STICKY_READ;
  uint64_t reads = add_counts(step->counters.count, step->counters.repeats);
  path->seen |= legacy;
  if (is_of_a_pair(path, reader))
    return;
  if (has_flag(path, FAILURE_NOT_READY)) {
    if (legacy && !sticky)
      report(judge, path, KIND_NOT_READY, step, reads);
  } else if (legacy) {
    path->stops_program |= reader->stops_program;
    if (sticky && crosses_tests(path, reader))
      report(judge, path, KIND_CROSS_TEST, step, reads);
  } else if (sticky && !(flags & STEP_KEPT_LEGACY) && !path->drained_if_sticky) {
    if (path->seen)
      report(judge, path, KIND_STALE, step, reads);
    if (!path->first_sticky_read)
      path->first_sticky_read = step;
  }
}

static void take_step(const struct judge *judge, struct path *path, const struct entry *step) {
  uint32_t flags = step->step->flags;
  const struct site *site = find_site(judge, path->failure, step->step->site);
  path->cleared |= (flags & STEP_CLEARED) != 0;
  path->drained_if_sticky |= flags & STEP_STICKY_READ && site->drained;
  if (was_formerly_used(site) && flags & STEP_LEGACY_READ)
    path->formerly_seen = true;
  else if (was_formerly_used(site) && (flags & (STEP_STICKY_READ | STEP_KEPT_LEGACY)) == STEP_STICKY_READ &&
           !path->former_reader)
    path->former_reader = site;
  bool is_at_once =
      !has_flag(path, FAILURE_CHEVRON) && site_goes_straight_to(path->origin, site, step->step->calls_later);
  if (flags & STEP_REPLACED) {
    path->replaced_by = site;
    path->awaits_drain = is_at_once;
  } else if (site->result_used) {
    judge_used_read(judge, path, step, site);
  } else {
    path->is_on_purpose |= flags & STEP_CLEARED && is_at_once;
  }
}

// One drain serves a whole row of calls whose results are dropped, though it finds only the last failure.
static void share_drains(struct path *paths, guint count) {
  g_autoptr(GHashTable) drained = g_hash_table_new(NULL, NULL);
  for (bool grew = true; grew;) {
    grew = false;
    for (guint i = count; i-- > 0;) {
      struct path *path = &paths[i];
      path->is_on_purpose |=
          path->awaits_drain && g_hash_table_contains(drained, path->replaced_by->identity);
      if (path->is_on_purpose)
        grew |= g_hash_table_add(drained, (void *)path->origin->identity);
    }
  }
}

// Whether an exception is caught is not followed. A test framework catches all.
static bool ended_the_process(const struct judge *judge, const struct path *path) {
  bool has_failed = !judge->file->has_exited || judge->file->exit_status;
  return has_failed && path->origin->may_raise && !path->origin->test && !path->replaced_by;
}

// Judges the occurrences whose history ends at this node.
static void end_path(const struct judge *judge, struct path *path, const struct entry *node) {
  uint64_t others = add_counts(path->went_on, node->counters.untracked);
  if (has_flag(path, FAILURE_NOT_READY) || path->is_on_purpose || node->counters.count <= others)
    return;
  uint64_t ended = node->counters.count - others;
  // Of a loop that fails again and again, only the last failure is left to be cleared.
  bool retried = path->replaced_by && path->replaced_by->identity == path->origin->identity;
  bool is_harmless = path->cleared || path->drained_if_sticky || retried || path->stops_program ||
                     ended_the_process(judge, path) || has_flag(path, FAILURE_UNSTORED);
  if (!path->seen)
    report(judge, path, KIND_LOST, path->first_sticky_read, ended);
  else if (!path->has_a_finding && !is_harmless)
    report(judge, path, KIND_LEAK, NULL, ended);
}

static void judge_allocation(const struct judge *judge, const struct entry *entry) {
  const struct record_allocation *allocation = entry->allocation;
  if (!allocation->device_bytes || !entry->counters.count)
    return;
  struct incident incident = {
      .kind = KIND_OVERCOMMIT,
      .origin = site_table_resolve(judge->observer->sites, judge->file, allocation->site),
      .count = entry->counters.count,
      .bytes = allocation->bytes,
      .device_bytes = allocation->device_bytes,
  };
  judge->observer->found(judge->observer->context, &incident);
}

void history_judge(const struct record_file *file, const struct history_observer *observer) {
  const struct judge judge = {file, observer};
  const struct entry *entries = (const void *)file->entries->data;
  guint count = file->entries->len;
  struct path *paths = g_new0(struct path, count);

  // A parent always comes before its steps.
  for (guint i = 0; i < count; i++) {
    const struct entry *entry = &entries[i];
    if (entry->type == RECORD_ALLOCATION) {
      judge_allocation(&judge, entry);
    } else if (entry->type == RECORD_FAILURE) {
      paths[i] = begin_path(&judge, entry);
    } else if (entry->type == RECORD_STEP) {
      struct path *parent = &paths[record_file_parent(file, entry->step) - entries];
      parent->went_on = add_counts(parent->went_on, entry->counters.count);
      paths[i] = *parent;
      paths[i].went_on = 0;
      if (paths[i].failure)
        take_step(&judge, &paths[i], entry);
    }
  }
  share_drains(paths, count);
  for (guint i = 0; i < count; i++)
    if (paths[i].failure)
      end_path(&judge, &paths[i], &entries[i]);
  g_free(paths);
}
