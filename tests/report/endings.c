// Makes four calls, of which one fails and one reads; then does what its argument says.
#include <hip/hip_runtime_api.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void fail_and_drain_for_ever(void) {
  for (;;) {
    (void)hipSetDevice(2000);
    (void)hipGetLastError();
  }
}

static void terminate_workers(void) {
  for (unsigned i = 0; i < 20; i++) {
    pid_t worker = fork();
    if (!worker)
      fail_and_drain_for_ever();
    usleep(2000 + 100 * i);
    kill(worker, SIGTERM);
    waitpid(worker, NULL, 0);
  }
}

int main(int argc, char **argv) {
  const char *ending = argc > 1 ? argv[1] : "";
  size_t total = 0;
  int failures = hipSetDevice(0) != hipSuccess;
  failures += hipSetDevice(1000) != hipSuccess;
  failures += hipGetLastError() != hipSuccess;
  failures += hipDeviceSynchronize() != hipSuccess;
  if (strcmp(ending, "lose") == 0)
    (void)hipSetDevice(1001);
  if (strcmp(ending, "stop") == 0 && hipSetDevice(1002) != hipSuccess)
    exit(4);
  if (strcmp(ending, "drain later") == 0 && hipSetDevice(1003) != hipSuccess) {
    failures += hipDeviceSynchronize() != hipSuccess;
    (void)hipGetLastError();
  }
  if (strcmp(ending, "terminate") == 0)
    terminate_workers();
  if (strcmp(ending, "crash") == 0)
    failures += hipMemGetInfo((size_t *)"not writable", &total) != hipSuccess;
  return failures == 0;
}
