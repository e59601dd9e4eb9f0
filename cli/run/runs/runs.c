#include "cli/run/runs/runs.h"

#include <errno.h>
#include <fts.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/run/environment/folders.h"
#include "cli/run/gaps/child_notes.h"
#include "cli/run/gaps/descendants.h"
#include "cli/text.h"
#include "common/child_note.h"
#include "common/record.h"
#include "common/roll_call.h"

enum { MAX_COMMAND_SHOWN = 120 };

struct run run_begin(const char *parent, const char *prefix, char **command) {
  g_autofree char *words = g_strjoinv(" ", command);
  struct run run = {.folder = new_record_folder(parent, prefix),
                    .summary = {.command = intern_take(g_strndup(words, MAX_COMMAND_SHOWN))},
                    .gaps = gaps_new()};
  run_file_write(run.folder, &run.summary, NULL);
  return run;
}

char **run_enter(struct run *run, char **environment) {
  char address[ROLL_CALL_MAX_VALUE] = "";
  if (!(run->roll = roll_call_open(address)))
    say("warning: a process that cannot record will go unnoticed, as there is no shared memory: %s",
        g_strerror(errno));
  environment = g_environ_setenv(environment, ROLL_CALL_VARIABLE, address, true);
  return g_environ_setenv(environment, "HIPERR_RECORD_DIR", run->folder, true);
}

static FTS *open_tree(const char *folder) {
  return fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, NULL);
}

static bool is_file_with_suffix(const FTSENT *entry, const char *suffix) {
  return entry->fts_info == FTS_F && g_str_has_suffix(entry->fts_name, suffix);
}

static size_t count_record_files(const char *folder) {
  size_t count = 0;
  FTS *tree = open_tree(folder);
  for (const FTSENT *entry; tree && (entry = fts_read(tree));)
    count += is_file_with_suffix(entry, RECORD_SUFFIX);
  g_clear_pointer(&tree, fts_close);
  return count;
}

static void name_the_absent(const struct roll_call *roll, struct gaps *gaps) {
  size_t count = roll->absent_count;
  for (size_t i = 0; i < MIN(count, ROLL_CALL_MAX_ABSENT); i++) {
    g_autofree char *program = g_strndup(roll->absent[i].program, sizeof roll->absent[i].program);
    add_gap(gaps, GAP_UNRECORDED, program, "a process could not record: %s",
            g_strerror(roll->absent[i].error));
  }
  if (count > ROLL_CALL_MAX_ABSENT)
    add_gap(gaps, GAP_UNRECORDED, NULL, "%zu more could not record", count - ROLL_CALL_MAX_ABSENT);
}

static void call_the_roll(struct run *run) {
  size_t created = run->roll ? run->roll->files : 0;
  if (run->roll)
    name_the_absent(run->roll, run->gaps);
  g_clear_pointer(&run->roll, roll_call_close);

  g_autofree char *path = g_build_filename(run->folder, RUN_FILE_NAME, NULL);
  size_t found = count_record_files(run->folder);
  if (access(path, F_OK) != 0)
    add_gap(run->gaps, GAP_FOLDER_REMOVED, NULL, "the record folder was removed or emptied during the run");
  else if (found < created)
    add_gap(run->gaps, GAP_RECORDS_REMOVED, NULL,
            "%zu of %zu record files were removed, or written elsewhere", created - found, created);
  g_mkdir_with_parents(run->folder, 0700);
}

static void finish(struct run *run, const struct gaps *stored, struct gaps *heir) {
  run->summary.finished = true;
  run->summary.record_files = count_record_files(run->folder);
  run_file_write(run->folder, &run->summary, stored);
  gaps_add_all(heir, run->gaps);
  g_clear_pointer(&run->gaps, gaps_free);
}

void run_end_within(struct run *run, struct run *outer) {
  call_the_roll(run);
  finish(run, NULL, outer->gaps);
}

// Notes name files of this machine and this hour, so the verdict on them is kept in their place.
static void collect_gaps(struct run *run) {
  FTS *tree = open_tree(run->folder);
  for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
    if (entry->fts_info == FTS_D) {
      run_file_read(entry->fts_path, &(struct run_summary){0}, run->gaps);
    } else if (is_file_with_suffix(entry, CHILD_NOTES_SUFFIX)) {
      child_notes_judge(entry->fts_path, run->gaps);
      unlink(entry->fts_path);
    }
  }
  g_clear_pointer(&tree, fts_close);
}

void run_end(struct run *run, struct report *report) {
  call_the_roll(run);
  collect_gaps(run);
  g_autoptr(GError) error = NULL;
  if (!report_add_folder(report, run->folder, &error))
    fail("%s", error->message);
  // Once it is merged with others, nothing would show that this run had none.
  report_require_gpu(report, run->gaps);
  descendants_add_gaps(run->gaps);
  if (run->summary.cut_short_by)
    report_cut_short(report, run->summary.cut_short_by);
  finish(run, run->gaps, report_gaps(report));
}

// A shard is a run that lies in no other. Returns whether the folder is one.
static bool judge_shard(const char *folder, struct report *report) {
  struct run_summary summary;
  if (!run_file_read(folder, &summary, report_gaps(report)))
    return false;
  if (summary.cut_short_by)
    report_cut_short(report, summary.cut_short_by);
  size_t found = count_record_files(folder);
  if (!summary.finished)
    add_gap(report_gaps(report), GAP_UNFINISHED, NULL,
            "the run of '%s' in %s was killed, or is still going on", summary.command, folder);
  else if (found < summary.record_files)
    add_gap(report_gaps(report), GAP_RECORDS_NOT_COPIED, NULL,
            "%zu of the %zu record files that the run of '%s' left in %s are gone",
            summary.record_files - found, summary.record_files, summary.command, folder);
  else if (found == 0)
    add_gap(report_gaps(report), GAP_IDLE_SHARD, NULL, "the run of '%s' in %s saw no HIP call",
            summary.command, folder);
  return true;
}

void stored_runs_judge(const char *folder, struct report *report) {
  size_t shards = 0;
  FTS *tree = open_tree(folder);
  for (FTSENT *entry; tree && (entry = fts_read(tree));) {
    if (entry->fts_info == FTS_D && judge_shard(entry->fts_path, report)) {
      shards++;
      fts_set(tree, entry, FTS_SKIP);
    } else if (is_file_with_suffix(entry, CHILD_NOTES_SUFFIX)) {
      child_notes_judge(entry->fts_path, report_gaps(report));
    }
  }
  g_clear_pointer(&tree, fts_close);
  if (shards == 0 && count_record_files(folder) == 0)
    add_gap(report_gaps(report), GAP_EMPTY_FOLDER, NULL, "%s holds no record of a HIP call", folder);
}
