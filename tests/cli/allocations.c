// Each argument names a way to treat an allocation. Ends with 1 if a stored error then fails a check.
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const size_t small = 1 << 20, oversized = (size_t)1 << 44;
static void *memory;

static void tolerate_oversized(void) {
  if (hipMalloc(&memory, oversized) != hipSuccess)
    puts("skipped");
}

static void ignore(void) {
  (void)hipMalloc(&memory, small); // ignore
  puts("ignored");
}

static void hang(void) {
  if (hipMalloc(&memory, small) == hipSuccess) // hang
    return;
  for (;;)
    pause();
}

static void lose(void) {
  (void)hipMalloc(&memory, oversized);
  exit(0);
}

__attribute__((noinline)) static void *allocate_or_retry(void) {
  if (hipMalloc(&memory, small) != hipSuccess) { // first try
    (void)hipGetLastError();
    if (hipMalloc(&memory, small) != hipSuccess) // retry
      abort();
  }
  return memory;
}

static void retry_in_two_places(void) {
  void *first = allocate_or_retry();  // first caller
  void *second = allocate_or_retry(); // second caller
  puts(first == second ? "same" : "apart");
}

static void give_up(void) {
  if (hipMalloc(&memory, small) != hipSuccess) { // give up
    fputs("out of memory\n", stderr);
    exit(1);
  }
}

// Allocates only in the run that lists the sites.
static void vanish(void) {
  const char *site = getenv("HIPERR_EXPLORE");
  if (site && strcmp(site, "list") == 0 && hipMalloc(&memory, small) != hipSuccess) // vanish
    abort();
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*act)(void);
  } ways[] = {
      {"stale", tolerate_oversized},  {"ignore", ignore},  {"hang", hang}, {"vanish", vanish}, {"lose", lose},
      {"retry", retry_in_two_places}, {"give-up", give_up}};
  for (int i = 1; i < argc; i++)
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
      if (strcmp(argv[i], ways[way].name) == 0)
        ways[way].act();
  return hipSetDevice(0) != hipSuccess || hipGetLastError() != hipSuccess;
}
