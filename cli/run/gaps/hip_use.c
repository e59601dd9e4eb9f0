#include "cli/run/gaps/hip_use.h"

#include <stdlib.h>
#include <string.h>

#include "cli/analysis/binary/dependencies.h"
#include "cli/input.h"
#include "cli/run/environment/program.h"
#include "cli/text.h"

// Scripts name scripts, and any word may be a file's name.
enum { MAX_SCRIPT_BYTES = 256 << 10, MAX_SCRIPTS = 16 };
#define BETWEEN_WORDS " \t\r\n\"'`;&|()<>[]{},="

enum trait { LINKS_RUNTIME = 1, NAMES_RUNTIME = 2, RUNS_OTHERS = 4, IS_ELF = 8, IS_PROGRAM = 16 };

static const char *variable_of(const struct invocation *invocation, const char *assignment,
                               const char *otherwise) {
  for (unsigned i = 0; i < invocation->variables->len; i++)
    if (g_str_has_prefix(invocation->variables->pdata[i], assignment))
      return (char *)invocation->variables->pdata[i] + strlen(assignment);
  return otherwise;
}

static bool runs_others(const struct binary *file) {
  static const char *const functions[] = {"execl",  "execlp",  "execv",       "execve",
                                          "execvp", "execvpe", "posix_spawn", "posix_spawnp",
                                          "system", "popen",   "dlopen"};
  g_autoptr(GHashTable) imports = binary_symbols(file, SYMBOLS_IMPORTED);
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
    if (g_hash_table_contains(imports, functions[i]))
      return true;
  return g_hash_table_size(imports) == 0; // the loader, or a static program
}

static unsigned traits_of_libraries(const struct binary *file, const char *library_path) {
  struct dependencies found = list_dependencies(file->path, "", library_path);
  unsigned traits = 0;
  for (unsigned i = 0; i < found.files->len; i++) {
    const struct binary *library = found.files->pdata[i];
    if (linked_platforms(library))
      traits |= LINKS_RUNTIME;
    if (binary_has_symbol(library, SYMBOLS_IMPORTED, "system")) // as an interpreter's library does
      traits |= RUNS_OTHERS;
  }
  dependencies_clear(&found);
  return traits;
}

static unsigned read_traits(const char *path, const char *library_path) {
  g_autoptr(scoped_binary) file = binary_open(path);
  if (!file)
    return 0;
  unsigned form = IS_ELF | (binary_section(file, ".interp") ? IS_PROGRAM : 0);
  if (linked_platforms(file) || binary_section(file, ".nvFatBinSegment"))
    return form | LINKS_RUNTIME;
  const Elf_Data *constants = binary_section(file, ".rodata");
  bool names = constants && names_runtime(constants->d_buf, constants->d_size);
  return form | (names ? NAMES_RUNTIME : 0) | (runs_others(file) ? RUNS_OTHERS : 0) |
         (binary_needs(file, "") ? traits_of_libraries(file, library_path) : 0);
}

// A build starts the same few programs thousands of times.
static unsigned traits_of(const char *path, const struct invocation *invocation) {
  static GHashTable *known;
  if (!known)
    known = g_hash_table_new(NULL, NULL);
  const char *library_path = variable_of(invocation, "LD_LIBRARY_PATH=", "");
  void *key = (void *)intern_take(g_strjoin("\n", path, library_path, NULL));
  if (!g_hash_table_contains(known, key))
    g_hash_table_insert(known, key, GUINT_TO_POINTER(read_traits(path, library_path)));
  return GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
}

struct search {
  const struct invocation *invocation;
  GHashTable *words;  // those looked at
  GPtrArray *scripts; // the paths of those to read
  bool builds;        // the words at hand have -o, so a library among them is linked and not loaded
  const char *found;
};

const char *invocation_file(const struct invocation *invocation, const char *path) {
  g_autofree char *whole =
      g_build_filename(g_path_is_absolute(path) || !invocation->folder ? "" : invocation->folder, path, NULL);
  g_autofree char *real = g_file_test(whole, G_FILE_TEST_IS_REGULAR) ? realpath(whole, NULL) : NULL;
  return real ? intern(real) : NULL;
}

static const char *in_search_path(const char *name, const struct invocation *invocation) {
  g_auto(GStrv) folders =
      g_strsplit(variable_of(invocation, "PATH=", "/usr/local/bin:/usr/bin:/bin"), ":", -1);
  const char *path = NULL;
  for (char **folder = folders; !path && *folder; folder++) {
    g_autofree char *joined = g_build_filename(*folder, name, NULL);
    path = invocation_file(invocation, joined);
  }
  return path;
}

// Most words without a slash are just words. They count as a program in PATH, or as a script if they have a
// suffix.
static void examine_word(struct search *search, const char *word) {
  if (search->found || !*word || !g_hash_table_add(search->words, g_strdup(word)))
    return;
  bool is_path = strchr(word, '/');
  const char *here = is_path || strchr(word, '.') ? invocation_file(search->invocation, word) : NULL;
  const char *program = is_path ? here : in_search_path(word, search->invocation);
  unsigned telling = is_path ? LINKS_RUNTIME | NAMES_RUNTIME : LINKS_RUNTIME;
  unsigned traits = program ? traits_of(program, search->invocation) : 0;
  if (traits & telling && (traits & IS_PROGRAM || !search->builds))
    search->found = program;
  else if (here && !(traits_of(here, search->invocation) & IS_ELF))
    g_ptr_array_add(search->scripts, (void *)here);
}

// Only a module beside the script, or in the working folder, is looked for.
static void examine_module(struct search *search, const char *name, const char *owner) {
  g_autofree char *stem = g_strdelimit(g_strdup(name), ".", '/');
  g_autofree char *beside = g_path_get_dirname(owner);
  for (const char *const *folder = (const char *[]){beside, ".", NULL}; *folder; folder++)
    for (const char *const *end = (const char *[]){".py", "/__init__.py", "/__main__.py", NULL}; *end;
         end++) {
      g_autofree char *path = g_strconcat(*folder, "/", stem, *end, NULL);
      examine_word(search, path);
    }
}

// What a word stands for depends on the one before it.
static void examine_after(struct search *search, const char *before, const char *word, const char *owner) {
  if (g_strv_contains((const char *[]){"import", "from", "-m", NULL}, before))
    examine_module(search, word, owner);
  if (strcmp(before, "-o") != 0) // what a compiler writes is not run
    examine_word(search, word);
}

static void examine_text(struct search *search, const char *text, const char *owner) {
  g_auto(GStrv) words = g_strsplit_set(text, BETWEEN_WORDS, -1);
  search->builds = g_strv_contains((const char *const *)words, "-o");
  if (!search->found && !search->builds && names_runtime(text, strlen(text)))
    search->found = owner;
  for (char **word = words; *word; word++)
    examine_after(search, word == words ? "" : word[-1], *word, owner);
}

static void examine_arguments(struct search *search, const char *program) {
  const GPtrArray *arguments = search->invocation->arguments;
  g_autoptr(GString) line = g_string_new(NULL);
  for (unsigned i = 0; i < arguments->len; i++)
    g_string_append_printf(line, "%s ", (const char *)arguments->pdata[i]);
  examine_text(search, line->str, program);
  for (unsigned i = 0; i < arguments->len; i++) // a path may hold blanks
    examine_after(search, i ? arguments->pdata[i - 1] : "", arguments->pdata[i], program);
}

static void examine_script(struct search *search, const char *path) {
  g_autoptr(GString) script = read_file("script", path, MAX_SCRIPT_BYTES, NULL);
  g_auto(GStrv) lines = g_strsplit(script && strlen(script->str) == script->len ? script->str : "", "\n", -1);
  for (char **line = lines; *line; line++)
    if (*g_strchug(*line) != '#')
      examine_text(search, *line, path);
}

const char *file_that_uses_hip(const struct invocation *invocation) {
  const char *program = invocation_file(invocation, invocation->program);
  unsigned traits = program ? traits_of(program, invocation) : 0;
  if (traits & (LINKS_RUNTIME | NAMES_RUNTIME))
    return program;
  if (!program || (traits & (IS_ELF | RUNS_OTHERS)) == IS_ELF)
    return NULL;

  g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) scripts = g_ptr_array_new();
  struct search search = {.invocation = invocation, .words = words, .scripts = scripts};
  if (!(traits & IS_ELF))
    g_ptr_array_add(scripts, (void *)program);
  examine_arguments(&search, program);
  for (unsigned i = 0; !search.found && i < MIN(scripts->len, MAX_SCRIPTS); i++)
    examine_script(&search, scripts->pdata[i]);
  return search.found;
}
