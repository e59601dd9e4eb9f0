// Calls each function named on standard input with all-zero arguments, after planting an error: once at rest,
// once during stream capture. Prints "FUNCTION CONTEXT RESULT EXT GET", or nothing where the call crashed.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MISSING = -1, PATIENCE_SECONDS = 20 };

// More words than any function takes, in registers and on the stack.
struct stack_words {
  long words[16];
};
typedef int any_function(long, long, long, long, long, long, struct stack_words);

static int call(any_function *function) {
  return function ? function(0, 0, 0, 0, 0, 0, (struct stack_words){{0}}) : MISSING;
}

static any_function *find(const char *name) {
  return (any_function *)dlsym(RTLD_DEFAULT, name);
}

static void observe(const char *name, const char *context) {
  any_function *function = find(name), *ext = find("hipExtGetLastError");
  // Some functions use the configured launch without checking that there is one.
  (void)hipConfigureCall((dim3){1, 1, 1}, (dim3){1, 1, 1}, 0, NULL);
  // No call with zero arguments gives the second one's error.
  (void)hipDeviceEnablePeerAccess(1, 0);
  (void)hipDeviceEnablePeerAccess(1, 0);
  int result = call(function);
  int last_call = call(ext);
  dprintf(STDOUT_FILENO, "%s %s %d %d %d\n", name, context, result, last_call, hipGetLastError());
}

static void end_without_core_dump(int signal_number) {
  _exit(128 + signal_number);
}

static void sweep(const char *name, hipStream_t stream) {
  signal(SIGSEGV, end_without_core_dump);
  signal(SIGABRT, end_without_core_dump);
  alarm(PATIENCE_SECONDS);
  observe(name, "idle");
  if (hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal) == hipSuccess)
    observe(name, "capturing");
}

int main(void) {
  // HIP starts once; each function then gets a copy of the process to do its harm in.
  hipStream_t stream = NULL;
  if (hipStreamCreate(&stream) != hipSuccess || hipStreamQuery(NULL) != hipSuccess) {
    fputs("sweep: HIP does not start\n", stderr);
    return EXIT_FAILURE;
  }
  for (char name[256]; scanf("%255s", name) == 1;) {
    pid_t child = fork();
    if (child == 0) {
      sweep(name, stream);
      _exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, NULL, 0) < 0) {
      perror("sweep");
      return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}
