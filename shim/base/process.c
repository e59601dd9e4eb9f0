#include "shim/base/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/path_pattern.h"
#include "shim/base/environment.h"
#include "shim/base/lock.h"
#include "shim/base/memory.h"
#include "shim/base/say.h"
#include "shim/base/thread.h"

enum { MAX_WARNINGS = 16 };

struct settings settings;

unsigned current_generation;
static int rank;
static const char *warnings[MAX_WARNINGS];
static size_t warning_count;

int process_rank(void) {
  return rank;
}

// The innermost starter comes first: the others' variables may be inherited from the job around it.
static int read_rank(void) {
  static const char *const variables[] = {
      "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "FLUX_TASK_RANK", "PALS_RANKID", "SLURM_PROCID", NULL};
  for (const char *const *variable = variables; *variable; variable++) {
    const char *value = getenv(*variable);
    uint64_t number = 0;
    if (value && text_to_number(value, &number) && number <= INT32_MAX)
      return (int)number;
  }
  return -1;
}

static void keep_warning(const char *sentence) {
  const char *kept = warning_count < MAX_WARNINGS ? memory_keep_text(sentence, strlen(sentence)) : NULL;
  if (kept)
    warnings[warning_count++] = kept;
}

void process_warn_of_unknown_variables(void) {
  for (size_t i = 0; i < warning_count; i++)
    say("warning: %s", warnings[i]);
}

// The thread's record lies in a shared mapping, where the parent's later calls would move the child's clock.
// So the thread lets go of it here, and on each side gets a record again at its next call.
static void prepare_fork(void) {
  thread_set_record(NULL);
  lock_before_fork();
}

static void resume_parent(void) {
  lock_after_fork(false);
}

static void begin_child(void) {
  lock_after_fork(true);
  current_generation++;
  thread_set_record(NULL); // another fork handler may have called HIP
  threads_begin_child();
}

static void initialise(void) {
  settings_set_defaults(&settings);
  // A launcher has checked the paths, and will hear of whatever has become of them since.
  if (!settings_read_environment(&settings) ||
      (!settings.record_status.token && !settings_check_paths(&settings, false)))
    _exit(EXIT_HIPERR_FAILED);
  record_status_join(settings.record_status);
  path_pattern_fix_variables(settings.log_file);
  path_make_absolute(settings.log_file, true);
  path_make_absolute(settings.record_dir, false);
  settings_visit_unknown_variables(keep_warning);
  rank = read_rank();
  environment_initialise();
  say_initialise();
  threads_initialise();
  pthread_atfork(prepare_fork, resume_parent, begin_child);
}

void process_initialise(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialise);
}
