#include "cli/run/gaps/descendants.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/run/processes/process_table.h"
#include "cli/text.h"

// Looking takes at most one part in this many of a core, however many processes the machine has. It takes
// the greater part while a process runs without hiperr, as that may load HIP at any moment.
enum { CALM_REST_FACTOR = 200, WARY_REST_FACTOR = 20 };
enum { MIN_REST_MS = 2, CALM_REST_MS = 20, PATIENCE_US = 2 * G_USEC_PER_SEC };

static GHashTable *apart;      // pids
static GHashTable *strangers;  // those of them that belong to no run
static GHashTable *followed;   // images
static GHashTable *unfollowed; // programs

static GArray *list_descendants(GHashTable *others) {
  siginfo_t ignored;
  bool has_children = waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
  return has_children ? living_descendants(others) : g_array_new(false, false, sizeof(struct process_status));
}

void descendants_disown(pid_t pid) {
  g_hash_table_add(strangers, GINT_TO_POINTER(pid));
  descendants_set_apart(pid, true);
}

void descendants_adopt(void) {
  apart = g_hash_table_new(NULL, NULL);
  strangers = g_hash_table_new(NULL, NULL);
  followed = g_hash_table_new(NULL, NULL);
  unfollowed = text_set_new();
  ignore_present_processes(); // a shell that turns into hiperr leaves it its own children
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void descendants_set_apart(pid_t pid, bool is_apart) {
  if (is_apart)
    g_hash_table_add(apart, GINT_TO_POINTER(pid));
  else
    g_hash_table_remove(apart, GINT_TO_POINTER(pid));
}

static gint64 processor_time(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

// Returns whether it runs without hiperr.
static bool look_at(const struct process_status *process) {
  if (g_hash_table_contains(followed, GSIZE_TO_POINTER(process->image)))
    return false;
  unsigned libraries = mapped_libraries(process->pid);
  if (libraries & MAPS_HIPERR) {
    g_hash_table_add(followed, GSIZE_TO_POINTER(process->image));
    return false;
  }
  if (libraries & MAPS_HIP || libraries == MAPS_CUDA) {
    struct invocation invocation = invocation_of(process->pid);
    text_set_add(unfollowed, invocation.program);
    invocation_clear(&invocation);
  }
  return !(libraries & MAPS_HIPERR_NVIDIA);
}

int descendants_look(void) {
  static gint64 next_look;
  static bool is_wary;
  if (g_get_monotonic_time() >= next_look) {
    gint64 before = processor_time();
    g_autoptr(GArray) processes = list_descendants(strangers);
    is_wary = false;
    for (unsigned i = 0; i < processes->len; i++)
      is_wary |= look_at(&g_array_index(processes, struct process_status, i));
    gint64 cost = processor_time() - before;
    next_look = g_get_monotonic_time() + cost * (is_wary ? WARY_REST_FACTOR : CALM_REST_FACTOR);
  }
  gint64 rest_ms = (next_look - g_get_monotonic_time()) / 1000 + 1;
  return is_wary ? (int)CLAMP(rest_ms, MIN_REST_MS, CALM_REST_MS) : CALM_REST_MS;
}

GHashTable *descendants_unfollowed(void) {
  return unfollowed;
}

static bool is_shell(const char *program) {
  bool found = false;
  setusershell();
  for (const char *shell; !found && (shell = getusershell());)
    found = strcmp(file_name(shell), file_name(program)) == 0;
  endusershell();
  return found;
}

// What to say of the process, or NULL if nothing connects it with HIP. The caller frees it.
static char *suspicion_of(pid_t pid, const struct invocation *invocation) {
  if (!invocation->program)
    return NULL;
  if (mapped_libraries(pid) & (MAPS_HIP | MAPS_CUDA))
    return g_strdup("had loaded HIP");
  const char *file = file_that_uses_hip(invocation);
  if (file)
    return g_strdup_printf("may use HIP through %s", file);
  return is_shell(invocation->program) ? g_strdup("may start any program") : NULL;
}

// Returns whether there is one. With `gaps`, it also gives up on each.
static bool find_suspects(struct gaps *gaps) {
  g_autoptr(GArray) processes = list_descendants(apart);
  bool found = false;
  for (unsigned i = 0; i < processes->len; i++) {
    pid_t pid = g_array_index(processes, struct process_status, i).pid;
    struct invocation invocation = invocation_of(pid);
    g_autofree char *suspicion = suspicion_of(pid, &invocation);
    found |= suspicion != NULL;
    if (suspicion && gaps) {
      add_gap(gaps, GAP_OUTLIVED, invocation.program,
              "a process that %s was still running when the command ended", suspicion);
      descendants_disown(pid);
    }
    invocation_clear(&invocation);
  }
  return found;
}

void descendants_await(struct gaps *gaps) {
  gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
  // One listing misses a process that passes its work to a new child just then.
  for (int clean_looks = 0; clean_looks < 2;) {
    bool is_last = g_get_monotonic_time() >= deadline;
    bool found = find_suspects(is_last ? gaps : NULL);
    if (is_last)
      return;
    clean_looks = found ? 0 : clean_looks + 1;
    if (found)
      g_usleep(CALM_REST_MS * 1000UL);
  }
}
