#include "cli/run/processes/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/run/environment/folders.h"
#include "cli/text.h"
#include "common/settings.h"

static sigset_t held, original_mask;
static sighandler_t original_on_child, original_on_pipe;

void survive_broken_pipes(void) {
  original_on_pipe = signal(SIGPIPE, SIG_IGN);
}

const sigset_t *hold_signals(void) {
  // Job control has to stop this process too, and a broken pipe is this process's own.
  static const int not_held[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGPIPE};
  sigfillset(&held);
  for (size_t i = 0; i < G_N_ELEMENTS(not_held); i++)
    sigdelset(&held, not_held[i]);
  sigprocmask(SIG_BLOCK, &held, &original_mask);
  original_on_child = signal(SIGCHLD, SIG_DFL); // where it is ignored, a child leaves no status
  return &held;
}

void release_signals(void) {
  while (sigtimedwait(&held, NULL, &(struct timespec){0}) > 0) {
  }
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

// Returns only if it fails.
static void become_command(const struct launch *launch, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(EXIT_HIPERR_FAILED);
  if (launch->own_group)
    setpgid(0, 0);
  for (int stream = 0; launch->streams && stream <= STDERR_FILENO; stream++)
    dup2(launch->streams[stream], stream);
  signal(SIGCHLD, original_on_child);
  signal(SIGPIPE, original_on_pipe);
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
  execvpe(launch->command[0], launch->command, launch->environment);
}

pid_t start_process(const struct launch *launch) {
  int errors[2];
  pid_t parent = getpid();
  pid_t child = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    fail("cannot start a process: %s", g_strerror(errno));
  if (child == 0) {
    become_command(launch, parent);
    int error = errno;
    _exit(write(errors[1], &error, sizeof error) < 0 ? EXIT_HIPERR_FAILED : EXIT_CANNOT_EXECUTE);
  }
  close(errors[1]);
  int error = 0;
  if (read(errors[0], &error, sizeof error) > 0)
    fail_to_execute(launch->command[0], error);
  close(errors[0]);
  return child;
}

gint64 deadline_after(double seconds) {
  return seconds > 0 ? g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC) : G_MAXINT64;
}

const char *describe_timeout(double seconds) {
  return intern_printf("a timeout after %.4g s", seconds);
}

pid_t ended_child(void) {
  siginfo_t ended = {0};
  waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
  return ended.si_pid;
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

const char *describe_status(int wait_status) {
  if (!WIFSIGNALED(wait_status))
    return intern_printf("exit status %d", WEXITSTATUS(wait_status));
  return intern_printf("signal %d (%s)", WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
}

void die_by_signal(int number) {
  remove_scratch_folder();
  prctl(PR_SET_DUMPABLE, 0); // our core would overwrite the command's
  signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  exit(128 + number); // a container's first process cannot signal itself
}
