// Makes one call for each line of standard input, in the state that the line describes: see `struct
// test_case`. Prints "RESULT CAPTURE_STATUS PASSED_STREAM PASSED_EVENT" after each. A crash ends the program,
// except in a case that runs in a copy of the process.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "objects.h"
#include "valid_calls.h"

enum { MISSING = -2, CRASHED = -1, NO_CAPTURE = -1, PATIENCE_SECONDS = 20 };
enum stream_kind { IDLE, CAPTURING, JOINED, NULL_STREAM, LEGACY, PER_THREAD, DESTROYED };
enum flaw {
  NONE,
  LARGE_BLOCK,
  EMPTY_BLOCK,
  EMPTY_GRID,
  LARGE_GRID,
  LARGE_SHARED_MEMORY,
  EMPTY_FILE,
  FIRST_ZERO_ARGUMENT
};

static struct test_case {
  char symbol[256], name[256]; // what is called, and whose arguments it takes
  int stream;                  // an enum stream_kind: what the call gets, or what its event was recorded on
  int capture_mode;
  int capture_flags; // of the capturing stream
  int is_invalidated;
  int is_other_thread;
  int thread_mode; // the capture mode of the calling thread
  int flaw;
  int is_forked; // for calls that may leave the process unfit for the next case
} current;

static hipStream_t capturing, other;
static volatile sig_atomic_t is_answered;

static struct {
  long registers[6];
  struct stack_words stack;
  int result;
} call;

static void *make_call(void *unused) {
  any_function *function = (any_function *)dlsym(RTLD_DEFAULT, current.symbol);
  hipStreamCaptureMode mode = current.thread_mode;
  hipThreadExchangeStreamCaptureMode(&mode);
  // Some functions use the configured launch without checking that there is one.
  hipConfigureCall(given.grid, given.block, given.shared_bytes, given.stream);
  (void)hipGetLastError();
  const long *words = call.registers;
  call.result = function(words[0], words[1], words[2], words[3], words[4], words[5], call.stack);
  hipThreadExchangeStreamCaptureMode(&mode);
  return unused;
}

static void enter_state(void) {
  hipEvent_t fork_point = event();
  if (current.stream == DESTROYED)
    hipStreamDestroy(other);
  if (current.capture_mode != NO_CAPTURE)
    hipStreamBeginCapture(capturing, current.capture_mode);
  if (current.stream == JOINED) {
    hipEventRecord(fork_point, capturing);
    hipStreamWaitEvent(other, fork_point, 0);
  }
  if (current.is_invalidated)
    hipStreamSynchronize(capturing);
}

// Has the arguments, whose objects could not be made during a capture.
static int stand_in(long a, long b, long c, long d, long e, long f, struct stack_words stack) {
  call = (__typeof__(call)){{a, b, c, d, e, f}, stack, CRASHED};
  if (current.flaw >= FIRST_ZERO_ARGUMENT)
    call.registers[current.flaw - FIRST_ZERO_ARGUMENT] = 0;
  enter_state();
  dprintf(STDOUT_FILENO, "calling\n");
  pthread_t thread;
  if (!current.is_other_thread)
    make_call(NULL);
  else if (pthread_create(&thread, NULL, make_call, NULL) == 0)
    pthread_join(thread, NULL);
  dprintf(STDOUT_FILENO, "returned\n");
  return call.result;
}

static void choose_arguments(void) {
  const hipStream_t streams[] = {[IDLE] = other,
                                 [CAPTURING] = capturing,
                                 [JOINED] = other,
                                 [LEGACY] = hipStreamLegacy,
                                 [PER_THREAD] = hipStreamPerThread,
                                 [DESTROYED] = other};
  int flaw = current.flaw;
  given = (struct given){.stream = streams[current.stream],
                         .grid = {flaw == EMPTY_GRID   ? 0
                                  : flaw == LARGE_GRID ? 1 << 26
                                                       : 1,
                                  1, 1},
                         .block = {flaw == EMPTY_BLOCK ? 0 : 64, flaw == LARGE_BLOCK ? 64 : 1, 1},
                         .shared_bytes = flaw == LARGE_SHARED_MEMORY ? 1 << 20 : 0,
                         .module_path = flaw == EMPTY_FILE ? FOLDER "/empty" : FOLDER "/kernel.hsaco"};
  graph_forget();
}

static void run_case(void) {
  alarm(PATIENCE_SECONDS);
  is_answered = false;
  hipStreamCreateWithFlags(&capturing, (unsigned)current.capture_flags);
  hipStreamCreate(&other);
  choose_arguments();
  int result = call_with_valid_arguments(current.name, stand_in);
  if (strcmp(current.name, "hipStreamDestroy") == 0 && result == hipSuccess)
    *(given.stream == other ? &other : &capturing) = NULL;
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  if (current.capture_mode != NO_CAPTURE && !current.is_forked)
    hipStreamIsCapturing(capturing, &status);
  dprintf(STDOUT_FILENO, "= %d %d %d %d\n", result, status, given.has_passed_stream, given.has_passed_event);
  is_answered = true;
  if (current.is_forked)
    _exit(EXIT_SUCCESS);
  hipGraph_t unused = NULL;
  hipStreamEndCapture(capturing, &unused);
  hipStreamEndCapture(other, &unused);
  hipStreamEndCapture(hipStreamPerThread, &unused);
  hipStreamDestroy(other);
  hipStreamDestroy(capturing);
}

static void end_as_crashed(int signal_number) {
  static const char line[] = "= -1 0 0 0\n";
  _exit(!is_answered && write(STDOUT_FILENO, line, sizeof line - 1) < 0 ? EXIT_FAILURE : 128 + signal_number);
}

int main(void) {
  const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGALRM};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
    signal(fatal[i], end_as_crashed);
  // Starts HIP and loads the code once, for all copies of the process.
  hipLaunchKernel(kernel(), (dim3){1, 1, 1}, (dim3){1, 1, 1}, out(), 0, NULL);
  hipMemcpyToSymbol(variable(), out(), BYTES, 0, hipMemcpyHostToDevice);
  if (!function() || hipDeviceSynchronize() != hipSuccess) {
    fputs("state_sweep: HIP does not start\n", stderr);
    return EXIT_FAILURE;
  }
  struct test_case *c = &current;
  while (scanf("%255s %255s %d %d %d %d %d %d %d %d", c->symbol, c->name, &c->stream, &c->capture_mode,
               &c->capture_flags, &c->is_invalidated, &c->is_other_thread, &c->thread_mode, &c->flaw,
               &c->is_forked) == 10) {
    if (!dlsym(RTLD_DEFAULT, c->symbol))
      dprintf(STDOUT_FILENO, "= %d 0 0 0\n", MISSING);
    else if (!c->is_forked || fork() == 0)
      run_case();
    else
      wait(NULL);
  }
  _exit(EXIT_SUCCESS);
}
