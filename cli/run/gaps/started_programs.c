#include "cli/run/gaps/started_programs.h"

#include "cli/run/environment/loader.h"
#include "cli/run/environment/program.h"
#include "cli/text.h"

// From the path of each program that needs a runtime to its LD_LIBRARY_PATH; both are interned.
static GHashTable *runtime_users;
static GHashTable *judged; // a text set

static void add_static_runtime(const char *program, const struct binary *file, struct gaps *gaps) {
  unsigned platform = static_platform(file);
  if (platform)
    add_gap(gaps, GAP_STATIC_RUNTIME, program,
            "%s has the %s runtime linked in statically, where no preload can see its calls",
            g_str_equal(file->path, program) ? "it" : file->path, platform == PLATFORM_HIP ? "HIP" : "CUDA");
}

// Libraries such as cuBLAS have a static runtime of their own, whose errors the program cannot read. So a
// library's counts only where the program has no shared one.
static bool uses_shared_runtime(const struct binary *program, const char *library_path, struct gaps *gaps) {
  if (linked_platforms(program) || !binary_needs(program, ""))
    return linked_platforms(program);
  g_autofree char *variable = g_strconcat("LD_LIBRARY_PATH=", library_path, NULL);
  struct loader_listing listing = loader_list(program->path, (char *[]){variable, NULL}, false);
  bool is_shared = false;
  for (unsigned i = 0; i < listing.files->len; i++)
    is_shared |= linked_platforms(listing.files->pdata[i]) || platform_of_runtime(listing.files->pdata[i]);
  for (unsigned i = 0; !is_shared && i < listing.files->len; i++)
    if (binary_section(listing.files->pdata[i], ".nvFatBinSegment"))
      add_static_runtime(program->path, listing.files->pdata[i], gaps);
  loader_listing_clear(&listing);
  return is_shared;
}

void judge_started_program(const char *path, const char *library_path, struct gaps *gaps) {
  if (!judged) {
    judged = text_set_new();
    runtime_users = g_hash_table_new(NULL, NULL);
  }
  g_autoptr(scoped_binary) program =
      g_hash_table_add(judged, (void *)intern(path)) ? binary_open(path) : NULL;
  if (!program)
    return;
  add_static_runtime(program->path, program, gaps);
  if (uses_shared_runtime(program, library_path, gaps))
    g_hash_table_insert(runtime_users, (void *)intern(path), (void *)intern(library_path));
}

static void explain_program(const char *path, char **variables, struct gaps *gaps) {
  g_auto(GStrv) own = g_environ_setenv(g_strdupv(variables), "LD_LIBRARY_PATH",
                                       g_hash_table_lookup(runtime_users, path), true);
  g_autoptr(scoped_binary) program = binary_open(path);
  const char *obstacle = program ? loader_obstacle(program, own) : NULL;
  if (obstacle)
    add_gap(gaps, GAP_CANNOT_LOAD, path, "the loader cannot start it: %s", obstacle);
  else
    add_gap(gaps, GAP_NO_CALLS, path, "it is linked with a runtime, but made no call of it");
}

void explain_no_calls(const char *command, char **variables, struct gaps *gaps) {
  enum { MAX_EXPLAINED = 5 };
  g_autoptr(scoped_binary) file = program_open(command);
  const char *obstacle = file ? preload_obstacle(file) : NULL;
  g_autoptr(GPtrArray) users = runtime_users ? text_set_sorted(runtime_users) : g_ptr_array_new();
  if (obstacle)
    add_gap(gaps, GAP_CANNOT_LOAD, file->path, "it %s", obstacle);
  else if (users->len == 0)
    add_gap(
        gaps, GAP_NO_CALLS, NULL,
        "no program that the command started here is linked with HIP or CUDA, or called one that it loaded; those of a container engine, a batch system or another host need a 'hiperr run' of their own");
  for (unsigned i = 0; !obstacle && i < MIN(users->len, MAX_EXPLAINED); i++)
    explain_program(users->pdata[i], variables, gaps);
}
