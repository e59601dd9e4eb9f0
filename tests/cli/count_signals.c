// Prints its pid, then the number of each signal that it gets, until SIGUSR2. With an argument, it first
// leaves its process group.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1)
    setpgid(0, 0);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  for (int number = getpid(); number != SIGUSR2; number = sigwaitinfo(&all, NULL))
    dprintf(STDOUT_FILENO, "%d\n", number);
}
