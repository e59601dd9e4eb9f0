#include "cli/run/processes/process_table.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/input.h"

enum { MAX_PROC_FILE = 32 << 20 };

static GString *read_about(pid_t pid, const char *name) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
  GString *text = read_file("file", path, MAX_PROC_FILE, NULL);
  return text ? text : g_string_new(NULL);
}

static char *read_link_about(pid_t pid, const char *name) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
  return g_file_read_link(path, NULL);
}

// From the pid of each process that can never be a descendant to its inode, which a later owner of that pid
// does not have.
static GHashTable *outsiders;

static void add_outsider(pid_t pid, ino_t inode) {
  g_hash_table_insert(outsiders, GINT_TO_POINTER(pid), GSIZE_TO_POINTER(inode));
}

static bool is_outsider(pid_t pid, ino_t inode) {
  if (GPOINTER_TO_SIZE(g_hash_table_lookup(outsiders, GINT_TO_POINTER(pid))) == inode)
    return true;
  g_hash_table_remove(outsiders, GINT_TO_POINTER(pid));
  return false;
}

void ignore_present_processes(void) {
  outsiders = g_hash_table_new(NULL, NULL);
  DIR *listing = opendir("/proc");
  for (const struct dirent *entry; listing && (entry = readdir(listing));)
    if (atoi(entry->d_name) > 0)
      add_outsider(atoi(entry->d_name), entry->d_ino);
  g_clear_pointer(&listing, closedir);
}

// False if it has ended.
static bool read_status(struct process_status *process) {
  g_autoptr(GString) status = read_about(process->pid, "stat");
  const char *after_name = strrchr(status->str, ')');
  g_auto(GStrv) fields = g_strsplit(after_name ? after_name : "", " ", 0);
  enum { STATE = 1, PARENT, GROUP, STACK_START = 26 };
  if (g_strv_length(fields) <= STACK_START || *fields[STATE] == 'Z')
    return false;
  process->parent = atoi(fields[PARENT]);
  process->group = atoi(fields[GROUP]);
  process->image = strtoull(fields[STACK_START], NULL, 10) ^ (uint64_t)process->pid << 40;
  return true;
}

static GArray *living_processes(GHashTable *others) {
  GArray *processes = g_array_new(false, false, sizeof(struct process_status));
  DIR *listing = opendir("/proc");
  for (const struct dirent *entry; listing && (entry = readdir(listing));) {
    struct process_status process = {.pid = atoi(entry->d_name), .inode = entry->d_ino};
    if (process.pid > 0 && !is_outsider(process.pid, process.inode) &&
        !g_hash_table_contains(others, GINT_TO_POINTER(process.pid)) && read_status(&process) &&
        (process.group == getpgrp() || !g_hash_table_contains(others, GINT_TO_POINTER(process.group))))
      g_array_append_val(processes, process);
  }
  g_clear_pointer(&listing, closedir);
  return processes;
}

GArray *living_descendants(GHashTable *others) {
  g_autoptr(GArray) living = living_processes(others);
  const struct process_status *processes = (const void *)living->data;
  g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0; i < living->len; i++)
    g_hash_table_insert(parents, GINT_TO_POINTER(processes[i].pid), GINT_TO_POINTER(processes[i].parent));

  GArray *descendants = g_array_new(false, false, sizeof(struct process_status));
  void *const self = GINT_TO_POINTER(getpid());
  for (unsigned i = 0; i < living->len; i++) {
    void *ancestor = GINT_TO_POINTER(processes[i].parent);
    // A pid that is reused during the listing can close a circle.
    for (unsigned steps = living->len;
         steps > 0 && ancestor != self && g_hash_table_contains(parents, ancestor); steps--)
      ancestor = g_hash_table_lookup(parents, ancestor);
    if (ancestor == self)
      g_array_append_vals(descendants, &processes[i], 1);
    else if (g_hash_table_contains(outsiders, ancestor))
      add_outsider(processes[i].pid, processes[i].inode);
  }
  return descendants;
}

unsigned mapped_libraries(pid_t pid) {
  static const struct {
    const char *prefix;
    enum mapped_library library;
  } known[] = {{"libamdhip64", MAPS_HIP},
               {"libcudart", MAPS_CUDA},
               {"libhiperr.", MAPS_HIPERR},
               {"libhiperr-nvidia.", MAPS_HIPERR_NVIDIA}};
  g_autoptr(GString) maps = read_about(pid, "maps");
  if (!strstr(maps->str, "[stack]")) // the list stops early if the process ends meanwhile
    return 0;
  unsigned libraries = 0;
  for (char *rest = maps->str, *line; (line = strsep(&rest, "\n"));) {
    const char *name = strstr(line, " r-xp ") ? basename(line) : "";
    for (size_t i = 0; *name && i < G_N_ELEMENTS(known); i++)
      libraries |= g_str_has_prefix(name, known[i].prefix) ? known[i].library : 0;
  }
  return libraries;
}

static void add_words(GPtrArray *words, pid_t pid, const char *name, bool skip_first) {
  g_autoptr(GString) text = read_about(pid, name);
  for (size_t at = skip_first ? strlen(text->str) + 1 : 0; at < text->len; at += strlen(text->str + at) + 1)
    g_ptr_array_add(words, g_strdup(text->str + at));
}

struct invocation invocation_of(pid_t pid) {
  struct invocation invocation = invocation_new();
  invocation.program = read_link_about(pid, "exe");
  invocation.folder = read_link_about(pid, "cwd");
  add_words(invocation.arguments, pid, "cmdline", true);
  add_words(invocation.variables, pid, "environ", false);
  return invocation;
}
