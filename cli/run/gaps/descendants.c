#include "cli/run/gaps/descendants.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/run/environment/program.h"
#include "cli/run/gaps/hip_use.h"
#include "cli/text.h"

// A poll is followed by a pause of this many times its cost. The fast rate applies while a process runs
// without hiperr, as that may load HIP at any moment.
enum { SLOW_PAUSE_FACTOR = 200, FAST_PAUSE_FACTOR = 20 };
enum { MIN_PAUSE_MS = 2, MAX_PAUSE_MS = 20, MAX_WAIT_US = 2 * G_USEC_PER_SEC };

static GHashTable *ignored_pids;
static GHashTable *unawaited_pids; // the ignored ones, and the running commands
static GHashTable *followed_images;
static GHashTable *unfollowed_programs; // a text set

void descendants_ignore(pid_t pid) {
  g_hash_table_add(ignored_pids, GINT_TO_POINTER(pid));
  g_hash_table_add(unawaited_pids, GINT_TO_POINTER(pid));
}

void descendants_adopt(void) {
  ignored_pids = g_hash_table_new(NULL, NULL);
  unawaited_pids = g_hash_table_new(NULL, NULL);
  followed_images = g_hash_table_new(NULL, NULL);
  unfollowed_programs = text_set_new();
  if (access("/proc/thread-self/children", R_OK) != 0)
    say("warning: /proc lists no children here, so a process that outlives the command will go unnoticed");
  // A shell that turns into hiperr leaves it its own children.
  g_autoptr(GArray) inherited = living_descendants(ignored_pids);
  for (unsigned i = 0; i < inherited->len; i++)
    descendants_ignore(g_array_index(inherited, struct descendant, i).pid);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void descendants_set_running(pid_t command, bool is_running) {
  if (is_running)
    g_hash_table_add(unawaited_pids, GINT_TO_POINTER(command));
  else
    g_hash_table_remove(unawaited_pids, GINT_TO_POINTER(command));
}

static gint64 processor_time(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

// Sets of platforms.
struct loaded_platforms {
  unsigned runtimes, followed;
};

static struct loaded_platforms platforms_of(pid_t pid) {
  struct loaded_platforms loaded = {0};
  g_auto(GStrv) names = loaded_files(pid);
  for (char **name = names; *name; name++) {
    loaded.runtimes |= platform_of_name(*name);
    loaded.followed |= g_str_has_prefix(*name, "libhiperr.") ? PLATFORM_HIP : 0;
    loaded.followed |= g_str_has_prefix(*name, "libhiperr-nvidia.") ? PLATFORM_CUDA : 0;
  }
  return loaded;
}

// Returns whether it runs without hiperr.
static bool poll_process(const struct descendant *process) {
  if (g_hash_table_contains(followed_images, GSIZE_TO_POINTER(process->image)))
    return false;
  struct loaded_platforms loaded = platforms_of(process->pid);
  if (loaded.followed & PLATFORM_HIP) {
    g_hash_table_add(followed_images, GSIZE_TO_POINTER(process->image));
  } else if (loaded.runtimes & ~loaded.followed) {
    struct invocation invocation = invocation_of(process->pid);
    text_set_add(unfollowed_programs, invocation.program);
    invocation_clear(&invocation);
  }
  return !loaded.followed;
}

int descendants_poll(void) {
  static gint64 next_poll;
  static bool is_fast;
  if (g_get_monotonic_time() >= next_poll) {
    gint64 before = processor_time();
    g_autoptr(GArray) processes = living_descendants(ignored_pids);
    is_fast = false;
    for (unsigned i = 0; i < processes->len; i++)
      is_fast |= poll_process(&g_array_index(processes, struct descendant, i));
    gint64 cost = processor_time() - before;
    next_poll = g_get_monotonic_time() + cost * (is_fast ? FAST_PAUSE_FACTOR : SLOW_PAUSE_FACTOR);
  }
  gint64 pause_ms = (next_poll - g_get_monotonic_time()) / 1000 + 1;
  return is_fast ? (int)CLAMP(pause_ms, MIN_PAUSE_MS, MAX_PAUSE_MS) : MAX_PAUSE_MS;
}

static bool is_named_in(const GPtrArray *gaps, const char *program) {
  for (unsigned i = 0; i < gaps->len; i++) {
    const struct gap *gap = gaps->pdata[i];
    if (gap->program == program || strstr(gap->text, program))
      return true;
  }
  return false;
}

void descendants_add_gaps(struct gaps *gaps) {
  g_autoptr(GPtrArray) known = gaps_sorted(gaps);
  g_autoptr(GPtrArray) programs = text_set_sorted(unfollowed_programs);
  for (unsigned i = 0; i < programs->len; i++)
    if (!is_named_in(known, programs->pdata[i]))
      add_gap(gaps, GAP_UNFOLLOWED, programs->pdata[i],
              "it loaded HIP, and was started without hiperr in LD_PRELOAD");
}

// NULL if nothing ties the process to HIP.
static const char *tie_of_survivor(const struct descendant *process, const struct invocation *invocation) {
  if (!invocation->program)
    return process->is_ending ? "has threads that had not ended" : NULL;
  if (platforms_of(process->pid).runtimes)
    return "has loaded HIP";
  return is_shell(invocation->program) ? "may start any program" : tie_to_hip(invocation);
}

// Returns whether a process that may use HIP is still there. With `gaps`, each becomes a gap, and is ignored
// from then on.
static bool find_survivors(struct gaps *gaps) {
  g_autoptr(GArray) processes = living_descendants(unawaited_pids);
  bool found = false;
  for (unsigned i = 0; i < processes->len; i++) {
    const struct descendant *process = &g_array_index(processes, struct descendant, i);
    struct invocation invocation = invocation_of(process->pid);
    const char *tie = tie_of_survivor(process, &invocation);
    found |= tie != NULL;
    if (tie && gaps) {
      add_gap(gaps, GAP_OUTLIVED, invocation.program, "it %s, and was still running when the command ended",
              tie);
      descendants_ignore(process->pid);
    }
    invocation_clear(&invocation);
  }
  return found;
}

void descendants_await(struct gaps *gaps) {
  gint64 deadline = g_get_monotonic_time() + MAX_WAIT_US;
  // One listing misses a process that passes its work to a new child just then.
  for (int empty_listings = 0; empty_listings < 2;) {
    bool is_last = g_get_monotonic_time() >= deadline;
    bool found = find_survivors(is_last ? gaps : NULL);
    if (is_last)
      return;
    empty_listings = found ? 0 : empty_listings + 1;
    if (found)
      g_usleep(MAX_PAUSE_MS * 1000UL);
  }
}

bool descendants_signal(int number) {
  g_autoptr(GArray) processes = living_descendants(ignored_pids);
  for (unsigned i = 0; i < processes->len; i++)
    kill(g_array_index(processes, struct descendant, i).pid, number);
  return processes->len > 0;
}
