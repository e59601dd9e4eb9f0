// A signal sent to this process alone must be passed on. One sent to its whole group, by a terminal,
// `timeout` or a CI runner, has reached the command already, and many programs take a second one as "stop at
// once". Nothing in a signal tells the two apart, so an idle process, the probe, stays in the group:
// what it got too was sent to the group.
#include "cli/run/runs/foreground.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/run/gaps/descendants.h"
#include "cli/run/processes/process.h"

// Slurm and systemd signal a job's processes one by one, so the probe may get its turn a little later.
enum { PROBE_WAIT_NS = 20 * 1000 * 1000 };

struct signal_probe {
  pid_t pid;
  int socket;
};

// Whoever signals hiperr by its name or its arguments must not hit the probe too.
static void hide_command_line(char **command) {
  const char *last = command[g_strv_length(command) - 1];
  memset(program_invocation_name, 0, last + strlen(last) - program_invocation_name);
  prctl(PR_SET_NAME, "signal-probe");
}

static _Noreturn void answer_questions(int socket) {
  for (int number; read(socket, &number, sizeof number) == sizeof number;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, number);
    bool got_it = sigtimedwait(&asked, NULL, &(struct timespec){.tv_nsec = PROBE_WAIT_NS}) == number;
    send(socket, &got_it, sizeof got_it, 0);
  }
  _exit(0);
}

static struct signal_probe start_probe(char **command) {
  int ends[2];
  pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  if (pid < 0)
    fail("cannot start a process: %s", g_strerror(errno));
  if (pid == 0) {
    close(ends[0]);
    hide_command_line(command);
    answer_questions(ends[1]);
  }
  close(ends[1]);
  return (struct signal_probe){pid, ends[0]};
}

static bool was_sent_to_group(const struct signal_probe *probe, int number) {
  bool answer = false;
  return send(probe->socket, &number, sizeof number, 0) > 0 &&
         read(probe->socket, &answer, sizeof answer) > 0 && answer;
}

static void stop_probe(const struct signal_probe *probe) {
  close(probe->socket);
  if (probe->pid) {
    kill(probe->pid, SIGKILL);
    waitpid(probe->pid, NULL, 0);
  }
}

// Also reaps the orphans that this process has adopted.
static bool has_ended(pid_t child, struct signal_probe *probe, int *status) {
  for (pid_t pid; (pid = waitpid(-1, status, WNOHANG)) > 0;) {
    if (pid == child)
      return true;
    if (pid == probe->pid)
      probe->pid = 0;
  }
  return false;
}

// They share this process's group, so each is signalled by itself.
static void end_descendants(void) {
  descendants_signal(SIGTERM);
  descendants_signal(SIGCONT);
  gint64 kill_at = g_get_monotonic_time() + GRACE_US;
  for (gint64 now; (now = g_get_monotonic_time()) < kill_at + GRACE_US &&
                   descendants_signal(now < kill_at ? 0 : SIGKILL);)
    g_usleep(10 * 1000UL);
}

int run_in_foreground(char **command, char **environment, double timeout, struct run *run) {
  const sigset_t *held = hold_signals();
  descendants_adopt();
  pid_t child = start_process(&(struct launch){.command = command, .environment = environment});
  // In this order, a signal that falls between the two comes twice at worst, and is not lost.
  struct signal_probe probe = start_probe(command);
  descendants_ignore(probe.pid);
  int status = 0;
  gint64 deadline = deadline_after(timeout);
  while (!has_ended(child, &probe, &status)) {
    if (g_get_monotonic_time() >= deadline) {
      end_descendants();
      status = TIMED_OUT;
      break;
    }
    int number = sigtimedwait(held, NULL, &(struct timespec){.tv_nsec = descendants_poll() * 1000L * 1000});
    if (number < 0 || number == SIGCHLD)
      continue;
    if (!was_sent_to_group(&probe, number) || getpgid(child) != getpgrp())
      kill(child, number);
  }
  stop_probe(&probe);
  descendants_await(run->gaps);
  release_signals();
  return status;
}
