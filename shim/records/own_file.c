#include "shim/records/own_file.h"

#include <errno.h>
#include <unistd.h>

#include "shim/base/lock.h"
#include "shim/base/memory.h"
#include "shim/base/process.h"
#include "shim/base/say.h"
#include "shim/base/system.h"
#include "shim/loader/runtime.h"
#include "shim/records/mapping_guard.h"

static struct record_file *current;
static long owner;                // a child of vfork shares this memory, and must not speak for its parent
static _Atomic unsigned tried_in; // the process's generation plus 1, once it has tried to create its file

// The errno, or -1 if another thread was faster.
static int create(const struct record_content *process) {
  int error = -1;
  process_lock();
  if (tried_in != process_generation() + 1) {
    struct record_file *file = memory_keep(sizeof *file);
    error = file ? record_file_create(file, process) : ENOMEM;
    owner = system_call(SYS_getpid);
    current = error ? NULL : file;
    tried_in = process_generation() + 1;
  }
  process_unlock();
  return error;
}

__attribute__((cold)) static void begin(void) {
  const struct runtime *runtime = observed_runtime;
  char host[HOST_NAME_MAX + 1] = "";
  gethostname(host, sizeof host);
  struct record_process process = {.pid = getpid(),
                                   .rank = process_rank(),
                                   .runtime_is_sticky = runtime && runtime->traits.rule == RULE_STICKY,
                                   .release = runtime ? runtime->traits.release : 0};
  const char *program = modules_program() ? module_path(modules_program()) : "";
  mapping_guard_install();
  int error = create(&(struct record_content){
      .type = RECORD_PROCESS,
      .structure = &process,
      .size = sizeof process,
      .strings = {host, program, runtime ? module_path(runtime->module) : "", mode_name(settings.mode)}});
  if (error == 0) {
    record_status_add_file();
  } else if (error > 0) {
    record_status_add_failure(program, error);
    say("HIPERR_RECORD_DIR: cannot write records in %s: %s", settings.record_dir, say_reason(error));
  }
}

struct record_file *own_file(void) {
  if (!settings.record_dir[0])
    return NULL;
  if (tried_in != process_generation() + 1)
    begin();
  return current;
}

void own_file_note_exit(int status) {
  if (tried_in != process_generation() + 1 || !current || owner != system_call(SYS_getpid))
    return;
  current->header->exit_status = (uint8_t)status;
  current->header->has_exited = true;
}

void own_file_complain(struct record_file *file, int error) {
  int32_t none = 0;
  if (error != RECORD_FILE_IS_FULL && __atomic_compare_exchange_n(&file->header->write_errno, &none, error,
                                                                  false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    say("cannot write to %s: %s; the report will be incomplete", file->path, say_reason(error));
}
