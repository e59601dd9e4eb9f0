#include "cli/run/processes/process_table.h"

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

// False if the process has ended, or its group is excluded.
static bool read_status(struct descendant *process, GHashTable *excluded) {
  g_autoptr(GString) status = read_about(process->pid, "stat");
  const char *after_name = strrchr(status->str, ')');
  g_auto(GStrv) fields = g_strsplit(after_name ? after_name : "", " ", 0);
  enum { STATE = 1, GROUP = 3, FLAGS = 7, THREADS = 18, STACK_START = 26, PF_EXITING = 4 };
  if (g_strv_length(fields) <= STACK_START || (*fields[STATE] == 'Z' && atoi(fields[THREADS]) <= 1))
    return false;
  process->is_ending = strtoul(fields[FLAGS], NULL, 10) & PF_EXITING;
  process->image = strtoull(fields[STACK_START], NULL, 10) ^ (uint64_t)process->pid << 40;
  pid_t group = atoi(fields[GROUP]);
  return group == getpgrp() || !g_hash_table_contains(excluded, GINT_TO_POINTER(group));
}

// Each thread has its own list of children.
static void add_children(GArray *processes, pid_t parent, GHashTable *excluded) {
  g_autofree char *path = g_strdup_printf("/proc/%d/task", parent);
  g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
  for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
    g_autofree char *name = g_strdup_printf("task/%s/children", thread);
    g_autoptr(GString) children = read_about(parent, name);
    struct descendant child;
    for (char *rest = children->str; (child.pid = (pid_t)strtol(rest, &rest, 10));)
      if (!g_hash_table_contains(excluded, GINT_TO_POINTER(child.pid)) && read_status(&child, excluded))
        g_array_append_val(processes, child);
  }
}

GArray *living_descendants(GHashTable *excluded) {
  GArray *processes = g_array_new(false, false, sizeof(struct descendant));
  add_children(processes, getpid(), excluded);
  for (unsigned i = 0; i < processes->len; i++)
    add_children(processes, g_array_index(processes, struct descendant, i).pid, excluded);
  return processes;
}

char **loaded_files(pid_t pid) {
  g_autoptr(GString) maps = read_about(pid, "maps");
  GPtrArray *names = g_ptr_array_new();
  char *rest = strstr(maps->str, "[stack]") ? maps->str : NULL; // the list stops early if the process ends
  for (const char *line; (line = strsep(&rest, "\n"));)
    if (strstr(line, " r-xp "))
      g_ptr_array_add(names, g_strdup(basename(line)));
  g_ptr_array_add(names, NULL);
  return (char **)g_ptr_array_free(names, false);
}

struct invocation invocation_new(void) {
  return (struct invocation){.arguments = g_ptr_array_new_with_free_func(g_free),
                             .variables = g_ptr_array_new_with_free_func(g_free)};
}

const char *invocation_variable(const struct invocation *invocation, const char *name,
                                const char *otherwise) {
  for (unsigned i = 0; i < invocation->variables->len; i++) {
    const char *variable = invocation->variables->pdata[i];
    if (g_str_has_prefix(variable, name) && variable[strlen(name)] == '=')
      return variable + strlen(name) + 1;
  }
  return otherwise;
}

void invocation_clear(struct invocation *invocation) {
  g_free(invocation->program);
  g_free(invocation->folder);
  g_ptr_array_unref(invocation->arguments);
  g_ptr_array_unref(invocation->variables);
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
