#include "cli/run/runs/trials.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/run/gaps/descendants.h"
#include "cli/run/processes/process.h"

enum { STREAMS = 2 };

void trials_begin(struct trials *trials, const struct request *request) {
  *trials = (struct trials){.running = g_ptr_array_new()};
  trials->run =
      run_begin(request->settings.record_dir, command_table[request->command].name, request->operands);
  descendants_adopt();
  trials->signals = signalfd(-1, hold_signals(), SFD_CLOEXEC | SFD_NONBLOCK);
  if (trials->signals < 0)
    fail("cannot wait for signals: %s", g_strerror(errno));
}

void trials_end(struct trials *trials, struct report *report) {
  close(trials->signals);
  release_signals();
  run_close(&trials->run);
  run_end(&trials->run, report);
  run_clear(&trials->run);
  g_ptr_array_unref(trials->running);
}

// Every run must get the same input, which only a file can give.
static int open_input(void) {
  struct stat status;
  if (fstat(STDIN_FILENO, &status) != 0 || !S_ISREG(status.st_mode))
    return open("/dev/null", O_RDONLY | O_CLOEXEC);
  int input = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
  lseek(input, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
  return input;
}

static int open_output_file(const struct trial *trial) {
  g_autofree char *path = g_build_filename(trial->run.folder, "output.txt", NULL);
  return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

void trials_start(struct trials *trials, struct trial *trial) {
  trial->run = run_begin(trials->run.folder, trial->name, trial->command);
  trial->environment = run_enter(&trial->run, trial->environment);

  int file = trial->quiet ? open_output_file(trial) : 0;
  const int streams[] = {open_input(), relay_open(&trial->outputs[0], trial->quiet ? file : STDOUT_FILENO),
                         relay_open(&trial->outputs[1], trial->quiet ? file : STDERR_FILENO)};
  if (file < 0 || streams[0] < 0 || streams[1] < 0 || streams[2] < 0)
    fail("cannot open the command's input and output: %s", g_strerror(errno));
  trial->pid = start_process(&(struct launch){trial->command, trial->environment, true, streams});
  for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
    close(streams[i]);

  descendants_set_running(trial->pid, true);
  trial->tests = outcomes_new();
  trial->started = g_get_monotonic_time();
  trial->deadline = deadline_after(trial->timeout);
  g_ptr_array_add(trials->running, trial);
}

static void pass_output_on(struct trial *trial, int stream, bool is_last) {
  struct relay *relay = &trial->outputs[stream];
  size_t size = is_last || relay->unsent->len == 0 ? relay_receive(relay, is_last) : 0;
  if (size)
    (stream == 0 ? outcomes_feed : outcomes_feed_stderr)(
        trial->tests, (char *)relay->unsent->data + relay->unsent->len - size, size);
  relay_send(relay);
}

static void signal_group(const struct trial *trial, int number) {
  if (!trial->has_ended)
    kill(-trial->pid, number);
}

static void ask_to_end(struct trial *trial, int number) {
  signal_group(trial, number);
  signal_group(trial, SIGCONT);
  trial->ending = true;
  trial->deadline = g_get_monotonic_time() + GRACE_US;
}

static void enforce_deadline(struct trial *trial) {
  if (trial->has_ended || g_get_monotonic_time() < trial->deadline)
    return;
  trial->timed_out |= !trial->ending;
  ask_to_end(trial, trial->ending ? SIGKILL : SIGTERM);
}

static bool is_request_to_end(int number) {
  struct sigaction action;
  sigaction(number, NULL, &action);
  bool ends = number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
  return ends && action.sa_handler != SIG_IGN;
}

static void relay_signals(struct trials *trials) {
  for (struct signalfd_siginfo info; read(trials->signals, &info, sizeof info) > 0;) {
    int number = (int)info.ssi_signo;
    if (is_request_to_end(number))
      trials->interrupted_by = number;
    for (unsigned i = 0; number != SIGCHLD && i < trials->running->len; i++) {
      struct trial *trial = trials->running->pdata[i];
      if (number == trials->interrupted_by)
        ask_to_end(trial, number);
      else
        signal_group(trial, number);
    }
  }
}

static void collect(struct trials *trials, struct trial *trial) {
  trial->seconds = (double)(g_get_monotonic_time() - trial->started) / G_USEC_PER_SEC;
  descendants_set_running(trial->pid, false);
  if (!trial->ending)
    descendants_await(trial->run.gaps);
  // What it leaves running would disturb the next run. Until it is reaped, its group's id cannot be reused.
  signal_group(trial, SIGKILL);
  waitpid(trial->pid, &trial->status, 0);
  trial->has_ended = true;
  run_close(&trial->run);
  run_end_within(&trial->run, &trials->run);
  for (int stream = 0; stream < STREAMS; stream++)
    pass_output_on(trial, stream, true);
  outcomes_finish(trial->tests);
}

static void collect_ended(struct trials *trials) {
  for (pid_t pid; (pid = ended_child());) {
    struct trial *found = NULL;
    for (unsigned i = 0; i < trials->running->len; i++) {
      struct trial *trial = trials->running->pdata[i];
      found = trial->pid == pid && !trial->has_ended ? trial : found;
    }
    if (found)
      collect(trials, found);
    else
      waitpid(pid, NULL, 0);
  }
}

// Output that nobody has taken by the time limit is dropped.
static bool is_over(const struct trial *trial) {
  bool is_sent = trial->outputs[0].unsent->len == 0 && trial->outputs[1].unsent->len == 0;
  return trial->has_ended && (is_sent || trial->ending || g_get_monotonic_time() >= trial->deadline);
}

static void wait_for_events(struct trials *trials) {
  unsigned count = trials->running->len * STREAMS;
  struct pollfd watched[MAX_JOBS * STREAMS + 1];
  for (unsigned i = 0; i < count; i++)
    watched[i] = relay_awaits(&((struct trial *)trials->running->pdata[i / STREAMS])->outputs[i % STREAMS]);
  watched[count] = (struct pollfd){.fd = trials->signals, .events = POLLIN};
  poll(watched, count + 1, descendants_poll());
  for (unsigned i = 0; i < count; i++)
    if (watched[i].revents)
      pass_output_on(trials->running->pdata[i / STREAMS], (int)(i % STREAMS), false);
  relay_signals(trials);
}

struct trial *trials_wait(struct trials *trials) {
  while (trials->running->len > 0) {
    collect_ended(trials);
    for (unsigned i = 0; i < trials->running->len; i++) {
      struct trial *trial = trials->running->pdata[i];
      if (is_over(trial))
        return g_ptr_array_remove_index(trials->running, i);
      enforce_deadline(trial);
    }
    wait_for_events(trials);
  }
  return NULL;
}

void trial_clear(struct trial *trial) {
  if (trial->quiet && trial->tests)
    close(trial->outputs[0].sink);
  for (int stream = 0; stream < STREAMS; stream++)
    relay_close(&trial->outputs[stream]);
  g_clear_pointer(&trial->tests, outcomes_free);
  run_clear(&trial->run);
  g_clear_pointer(&trial->command, g_strfreev);
  g_clear_pointer(&trial->environment, g_strfreev);
}

const char *trial_cut_short_by(const struct trial *trial) {
  return trial->timed_out || WIFSIGNALED(trial->status) ? trial_describe(trial) : NULL;
}

const char *trial_describe(const struct trial *trial) {
  return trial->timed_out ? describe_timeout(trial->timeout) : describe_status(trial->status);
}
