// harm WAY [PLUGIN]: a correct program that an interposer can easily crash or hang. Each way ends with 0.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <link.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 20 };

static const char *plugin;
static sem_t is_inside, may_leave;
static void *volatile kept;

static bool fails_and_clears(void) {
  return hipSetDevice(99) == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice;
}

static pthread_t start(void *(*body)(void *)) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, body, NULL) != 0)
    abort();
  return thread;
}

static bool child_works(void) {
  pid_t child = fork();
  if (child == 0) {
    alarm(PATIENCE_SECONDS);
    _exit(!fails_and_clears());
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

static void *fail_for_ever(void *unused) {
  while (fails_and_clears())
    pthread_testcancel();
  abort();
  return unused;
}

// Each setenv may free the array that a getenv is reading.
static bool change_the_environment(void) {
  start(fail_for_ever);
  for (int i = 0; i < 6000; i++) {
    char name[16];
    snprintf(name, sizeof name, "V%d", i);
    setenv(name, "1", 1);
    kept = malloc(64 + (size_t)i % 2000 * 8);
  }
  return true;
}

static int stay_inside(struct dl_phdr_info *info, size_t size, void *symbol) {
  (void)info, (void)size;
  sem_post(&is_inside);
  if (!symbol)
    sem_wait(&may_leave);
  for (int i = 0; symbol && i < 50; i++) {
    usleep(1000);
    kept = dlsym(RTLD_DEFAULT, symbol);
  }
  return 1;
}

static void *hold_the_list(void *unused) {
  dl_iterate_phdr(stay_inside, NULL);
  return unused;
}

static bool fork_while_the_list_is_held(void) {
  start(hold_the_list);
  sem_wait(&is_inside);
  bool works = child_works();
  sem_post(&may_leave);
  return works;
}

static void *load_for_ever(void *unused) {
  for (void *handle = NULL; (handle = dlopen(plugin, RTLD_NOW));)
    dlclose(handle);
  abort();
  return unused;
}

static bool fork_while_a_thread_loads(void) {
  start(load_for_ever);
  bool works = true;
  for (int i = 0; i < 100 && works; i++)
    works = child_works();
  return works;
}

static void *look_up_inside_the_list(void *unused) {
  dl_iterate_phdr(stay_inside, "omp_get_max_threads");
  return unused;
}

static bool call_while_the_list_is_held(void) {
  pthread_t thread = start(look_up_inside_the_list);
  sem_wait(&is_inside);
  return fails_and_clears() && pthread_join(thread, NULL) == 0;
}

// The constructor of waiting_plugin.c calls this, with the loader's lock held.
__attribute__((visibility("default"))) void wait_in_constructor(void) {
  sem_post(&is_inside);
  sem_wait(&may_leave);
}

static void *load_once(void *unused) {
  (void)unused;
  return dlopen(plugin, RTLD_NOW);
}

// On a page of its own, as the first call from a page does the most.
__attribute__((aligned(4096), noinline)) static bool fails_on_a_new_page(void) {
  return hipSetDevice(99) == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice;
}

static bool call_while_a_constructor_waits(void) {
  pthread_t thread = start(load_once);
  sem_wait(&is_inside);
  bool works = fails_on_a_new_page();
  sem_post(&may_leave);
  void *handle = NULL;
  return pthread_join(thread, &handle) == 0 && handle && works;
}

// Any reader of the environment crashes, where another thread's setenv would only make that likely.
static bool fail_with_the_environment_out_of_reach(void) {
  void *handle = dlopen(plugin, RTLD_NOW);
  if (!handle || !setlocale(LC_ALL, "C.UTF-8"))
    return false;
  environ = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int (*fail)(void) = dlsym(handle, "bad_device");
  return fail() == hipErrorInvalidDevice && fails_and_clears() && child_works();
}

// A library that guards its calls with a lock of its own, which it takes before a fork.
static pthread_mutex_t own_lock = PTHREAD_MUTEX_INITIALIZER;

static void take_own_lock(void) {
  sem_post(&may_leave);
  pthread_mutex_lock(&own_lock);
}

static void release_own_lock(void) {
  pthread_mutex_unlock(&own_lock);
}

static void register_fork_handlers(void) {
  pthread_atfork(take_own_lock, release_own_lock, release_own_lock);
}
// This runs before any preload's constructor, as those of the program's libraries do.
__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = register_fork_handlers;

static void *fail_under_own_lock(void *unused) {
  pthread_mutex_lock(&own_lock);
  sem_post(&is_inside);
  sem_wait(&may_leave);
  if (!fails_and_clears())
    abort();
  release_own_lock();
  return unused;
}

static bool fork_with_a_handler_that_waits(void) {
  start(fail_under_own_lock);
  sem_wait(&is_inside);
  return child_works();
}

static bool cancel_failing_threads(void) {
  for (int i = 0; i < 200; i++) {
    pthread_t thread = start(fail_for_ever);
    usleep(100);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
  }
  return fails_and_clears();
}

static void *fail_near_the_end_of_the_stack(void *unused) {
  enum { LEFT_FREE = 7 << 10 };
  pthread_attr_t attributes;
  void *end = NULL;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &end, &size);
  int device = 0;
  if (hipGetDevice(&device) != hipSuccess)
    abort();
  void *volatile filler = __builtin_alloca((size_t)((char *)&device - (char *)end - LEFT_FREE));
  (void)filler;
  return fails_and_clears() ? unused : &is_inside;
}

static bool fail_on_a_small_stack(void) {
  void *complaint = NULL;
  pthread_join(start(fail_near_the_end_of_the_stack), &complaint);
  return !complaint;
}

static volatile sig_atomic_t signals_handled;

static void fail_in_a_handler(int signal) {
  // NOLINTNEXTLINE(bugprone-signal-handler): no runtime promises this, but the library must not make it worse
  signals_handled += hipSetDevice(signal + 99) != hipSuccess;
}

static bool fail_under_a_hail_of_signals(void) {
  signal(SIGPROF, fail_in_a_handler);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  for (int test = 0; signals_handled < 50; test++) {
    char name[16];
    snprintf(name, sizeof name, "test_%d", test % 3000);
    setenv("PYTEST_CURRENT_TEST", name, 1);
    if (hipSetDevice(99) == hipSuccess)
      return false;
  }
  return true;
}

static int execute(void *unused) {
  (void)unused;
  return execve("/bin/true", (char *[]){"true", NULL}, NULL);
}

// The child has no hiperr in its environment, which takes the longest note.
static bool execute_on_a_small_stack(void) {
  enum { GUARD = 1 << 16, STACK = 4096 };
  char *memory = mmap(NULL, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + GUARD, STACK, PROT_READ | PROT_WRITE);
  int status = -1;
  waitpid(clone(execute, memory + GUARD + STACK, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL), &status, 0);
  return status == 0;
}

static void leave_well(int signal, siginfo_t *info, void *context) {
  (void)context;
  _exit(signal != SIGBUS || info->si_addr != kept);
}

static bool touch_past_the_end_of_a_file(void) {
  kept = mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
  return *(volatile char *)kept && false;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    bool (*works)(void);
  } ways[] = {{"setenv", change_the_environment},
              {"fork-in-list", fork_while_the_list_is_held},
              {"fork-in-dlopen", fork_while_a_thread_loads},
              {"dlsym-in-list", call_while_the_list_is_held},
              {"constructor", call_while_a_constructor_waits},
              {"no-environment", fail_with_the_environment_out_of_reach},
              {"fork-handler", fork_with_a_handler_that_waits},
              {"cancel", cancel_failing_threads},
              {"small-stack", fail_on_a_small_stack},
              {"small-exec", execute_on_a_small_stack},
              {"signals", fail_under_a_hail_of_signals},
              {"own-sigbus", touch_past_the_end_of_a_file},
              {"fatal-sigbus", touch_past_the_end_of_a_file}};
  if (argc != 3)
    return 2;
  plugin = argv[2];
  alarm(2 * PATIENCE_SECONDS);
  sem_init(&is_inside, 0, 0);
  sem_init(&may_leave, 0, 0);
  if (strcmp(argv[1], "own-sigbus") == 0)
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = leave_well, .sa_flags = SA_SIGINFO}, NULL);
  if (hipSetDevice(0) != hipSuccess)
    return 2;
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
    if (strcmp(argv[1], ways[i].name) == 0)
      _exit(!ways[i].works());
  return 2;
}
