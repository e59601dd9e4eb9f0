#include "cli/run/runs/runs.h"

#include <errno.h>
#include <unistd.h>

#include "cli/analysis/records/folder.h"
#include "cli/message.h"
#include "cli/run/environment/folders.h"
#include "cli/run/environment/program.h"
#include "cli/run/gaps/child_notes.h"
#include "cli/run/gaps/descendants.h"
#include "cli/run/gaps/hip_use.h"
#include "cli/run/gaps/started_programs.h"
#include "cli/text.h"
#include "common/child_note.h"
#include "common/record.h"
#include "common/record_status.h"

enum { MAX_COMMAND_SHOWN = 120 };

struct run run_begin(const char *parent, const char *prefix, char **command) {
  g_autofree char *words = g_strjoinv(" ", command);
  struct run run = {.folder = new_record_folder(parent, prefix),
                    .program = intern(command[0]),
                    .summary = {.command = intern_take(g_strndup(words, MAX_COMMAND_SHOWN))},
                    .gaps = gaps_new()};
  find_shard_places(&run.summary);
  run_file_write(run.folder, &run.summary, NULL);
  return run;
}

char **run_enter(struct run *run, char **environment) {
  char address[RECORD_STATUS_MAX_VALUE] = "";
  if (!(run->status = record_status_open(address)))
    say("warning: a process that cannot record will go unnoticed, as there is no shared memory: %s",
        g_strerror(errno));
  environment = g_environ_setenv(environment, RECORD_STATUS_VARIABLE, address, true);
  return g_environ_setenv(environment, "HIPERR_RECORD_DIR", run->folder, true);
}

GPtrArray *list_files(const char *folder, GHashTable *visited, struct gaps *gaps) {
  g_autoptr(GError) error = NULL;
  GPtrArray *files = folder_list(folder, visited, gaps, &error);
  if (!files)
    fail("%s", error->message);
  return files;
}

static void add_recording_failures(const struct record_status *status, struct gaps *gaps) {
  size_t count = status->failure_count;
  for (size_t i = 0; i < MIN(count, RECORD_STATUS_MAX_FAILURES); i++) {
    g_autofree char *program = g_strndup(status->failures[i].program, sizeof status->failures[i].program);
    int error = status->failures[i].error; // 0 for a program that was started in a sandbox
    if (error)
      add_gap(gaps, GAP_UNRECORDED, program, "a process could not record: %s", g_strerror(error));
    else if (!never_reaches_hip(program))
      add_gap(gaps, GAP_UNRECORDED, program, "it was started in a sandbox that hides the record folder");
  }
  if (count > RECORD_STATUS_MAX_FAILURES)
    add_gap(gaps, GAP_UNRECORDED, NULL, "%zu more could not record", count - RECORD_STATUS_MAX_FAILURES);
}

void run_close(struct run *run) {
  size_t created = run->status ? run->status->files : 0, found = 0;
  if (run->status)
    add_recording_failures(run->status, run->gaps);
  g_clear_pointer(&run->status, record_status_close);

  g_mkdir_with_parents(run->folder, 0700);
  run->files = list_files(run->folder, NULL, run->gaps);
  for (unsigned i = 0; i < run->files->len; i++)
    found += g_str_has_suffix(run->files->pdata[i], RECORD_SUFFIX);
  run->summary.record_files = found;
  run->summary.finished = true;

  g_autofree char *run_file = g_build_filename(run->folder, RUN_FILE_NAME, NULL);
  if (access(run_file, F_OK) != 0)
    add_gap(run->gaps, GAP_FOLDER_REMOVED, NULL, "the record folder was removed or emptied during the run");
  else if (found < created)
    add_gap(run->gaps, GAP_RECORDS_REMOVED, NULL,
            "%zu of %zu record files were removed, or written elsewhere", created - found, created);
}

void run_end_within(struct run *run, struct run *outer) {
  run_file_write(run->folder, &run->summary, NULL);
  gaps_add_all(outer->gaps, run->gaps);
}

void run_end(struct run *run, struct report *report) {
  for (unsigned i = 0; i < run->files->len; i++) {
    const char *path = run->files->pdata[i];
    if (is_run_file(path)) {
      run_file_read(path, run->gaps);
    } else if (g_str_has_suffix(path, CHILD_NOTES_SUFFIX)) {
      // The files that the notes name may be gone by a later report, so the gaps are stored instead.
      child_notes_judge(path, run->gaps);
      unlink(path);
    }
  }
  g_autofree char *program = program_path(run->program);
  const char *library_path = g_getenv("LD_LIBRARY_PATH");
  if (program)
    judge_started_program(program, library_path ? library_path : "", run->gaps);
  // A merged report could not tell that this run had no GPU.
  report_require_gpu(report, run->gaps);
  descendants_add_gaps(run->gaps);
  if (run->summary.cut_short_by)
    report_cut_short(report, run->summary.cut_short_by);
  run_file_write(run->folder, &run->summary, run->gaps);
  gaps_add_all(report_gaps(report), run->gaps);
}

void run_clear(struct run *run) {
  g_free(run->folder);
  gaps_free(run->gaps);
  g_ptr_array_unref(run->files);
}
