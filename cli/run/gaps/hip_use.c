#include "cli/run/gaps/hip_use.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/run/environment/loader.h"
#include "cli/run/environment/program.h"
#include "cli/text.h"

#define BETWEEN_WORDS " \t\r\n\"'`;&|()<>[]{},="

enum trait {
  LINKS_RUNTIME = 1,
  NAMES_RUNTIME = 2,
  RUNS_OTHERS = 4,
  IS_LIBRARY = 8,
  IS_OPAQUE = 16, // Python, or a script that is not one of the system's shell scripts
};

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

static bool is_python(const struct binary *file) {
  return binary_has_symbol(file, SYMBOLS_EXPORTED, "Py_Initialize");
}

static unsigned traits_of_libraries(const struct binary *file, const char *library_path) {
  g_autofree char *variable = g_strconcat("LD_LIBRARY_PATH=", library_path, NULL);
  struct loader_listing listing = loader_list(file->path, (char *[]){variable, NULL}, false);
  unsigned traits = 0;
  for (unsigned i = 0; i < listing.files->len; i++) {
    const struct binary *library = listing.files->pdata[i];
    if (linked_platforms(library))
      traits |= LINKS_RUNTIME;
    if (binary_has_symbol(library, SYMBOLS_IMPORTED, "system")) // as an interpreter's library does
      traits |= RUNS_OTHERS;
    if (is_python(library))
      traits |= IS_OPAQUE;
  }
  loader_listing_clear(&listing);
  return traits;
}

bool is_shell(const char *program) {
  bool found = false;
  setusershell();
  for (const char *shell; !found && (shell = getusershell());)
    found = g_str_equal(file_name(shell), file_name(program));
  endusershell();
  return found;
}

// The system's shell scripts, such as its ldconfig, only wrap its tools.
static unsigned traits_of_script(const char *path) {
  g_autofree char *interpreter = script_interpreter(path);
  if (!interpreter)
    return 0;
  bool is_systems = g_str_has_prefix(path, "/usr/bin/") || g_str_has_prefix(path, "/usr/sbin/") ||
                    g_str_has_prefix(path, "/bin/") || g_str_has_prefix(path, "/sbin/");
  return RUNS_OTHERS | (is_systems && is_shell(interpreter) ? 0 : IS_OPAQUE);
}

static unsigned read_traits(const char *path, const char *library_path) {
  g_autoptr(scoped_binary) file = binary_open(path);
  if (!file)
    return traits_of_script(path);
  unsigned traits = binary_section(file, ".interp") || !binary_needs(file, "") ? 0 : IS_LIBRARY;
  if (linked_platforms(file) || static_platform(file))
    return traits | LINKS_RUNTIME;
  const Elf_Data *constants = binary_section(file, ".rodata");
  traits |= constants && names_runtime(constants->d_buf, constants->d_size) ? NAMES_RUNTIME : 0;
  traits |= (runs_others(file) ? RUNS_OTHERS : 0) | (is_python(file) ? IS_OPAQUE : 0);
  return traits | (binary_needs(file, "") ? traits_of_libraries(file, library_path) : 0);
}

// A build starts the same few programs thousands of times.
static unsigned traits_of(const char *path, const char *library_path) {
  static GHashTable *known;
  if (!known)
    known = g_hash_table_new(NULL, NULL);
  void *key = (void *)intern_printf("%s\n%s", path, library_path);
  if (!g_hash_table_contains(known, key))
    g_hash_table_insert(known, key, GUINT_TO_POINTER(read_traits(path, library_path)));
  return GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
}

bool never_reaches_hip(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) && traits_of(path, "") == 0;
}

const char *invocation_file(const struct invocation *invocation, const char *path) {
  g_autofree char *whole =
      g_build_filename(g_path_is_absolute(path) || !invocation->folder ? "" : invocation->folder, path, NULL);
  g_autofree char *real = g_file_test(whole, G_FILE_TEST_IS_REGULAR) ? realpath(whole, NULL) : NULL;
  return real ? intern(real) : NULL;
}

// The file that a word would stand for as a command.
static const char *file_of_word(const struct invocation *invocation, const char *word) {
  if (strchr(word, '/'))
    return invocation_file(invocation, word);
  g_auto(GStrv) folders =
      g_strsplit(invocation_variable(invocation, "PATH", "/usr/local/bin:/usr/bin:/bin"), ":", -1);
  const char *path = NULL;
  for (char **folder = folders; !path && *folder; folder++) {
    g_autofree char *joined = g_build_filename(*folder, word, NULL);
    path = invocation_file(invocation, joined);
  }
  return path;
}

// The arguments, each followed by its own words if it has several, as a shell's command does. A path may hold
// blanks too.
static GPtrArray *words_of(const struct invocation *invocation) {
  GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(words, g_strdup(invocation->program));
  for (unsigned i = 0; i < invocation->arguments->len; i++) {
    const char *argument = invocation->arguments->pdata[i];
    g_ptr_array_add(words, g_strdup(argument));
    g_auto(GStrv) parts =
        strpbrk(argument, BETWEEN_WORDS) ? g_strsplit_set(argument, BETWEEN_WORDS, -1) : NULL;
    for (char **part = parts; part && *part; part++)
      if (**part)
        g_ptr_array_add(words, g_strdup(*part));
  }
  g_ptr_array_add(words, NULL);
  return words;
}

// Whether a shell that is given these words runs only what they spell out.
static bool is_literal_command(char **words) {
  bool has_command = false;
  for (; *words && **words == '-'; words++)
    has_command |= (*words)[1] != '-' && strchr(*words, 'c');
  return has_command && *words && !strpbrk(*words, "$`*?") &&
         !g_regex_match_simple("(^|[;&|(\\s])(\\.|source)\\s", *words, G_REGEX_RAW, 0);
}

const char *tie_to_hip(const struct invocation *invocation) {
  const char *program = invocation_file(invocation, invocation->program);
  const char *library_path = invocation_variable(invocation, "LD_LIBRARY_PATH", "");
  unsigned own = program ? traits_of(program, library_path) : 0;
  if (own & (LINKS_RUNTIME | NAMES_RUNTIME))
    return "uses HIP";
  if (!(own & (RUNS_OTHERS | IS_OPAQUE)))
    return NULL;

  g_autoptr(GPtrArray) list = words_of(invocation);
  char **words = (char **)list->pdata;
  // A compiler does not run what it writes, or load the libraries that it links.
  bool is_compiler = g_strv_contains((const char *const *)words, "-o"), is_opaque = false;
  for (char **word = words; *word; word++) {
    const char *file = word == words                 ? program
                       : g_str_equal(word[-1], "-o") ? NULL
                                                     : file_of_word(invocation, *word);
    unsigned traits = file ? traits_of(file, library_path) : 0;
    // Most words without a slash are just words, so a program of that name must be linked with a runtime.
    unsigned signs = strchr(*word, '/') ? LINKS_RUNTIME | NAMES_RUNTIME : LINKS_RUNTIME;
    if (traits & signs && !(is_compiler && traits & IS_LIBRARY))
      return intern_printf("leads to %s, which uses HIP", file);
    is_opaque |= traits & IS_OPAQUE || (file && is_shell(file) && !is_literal_command(word + 1));
    is_opaque |= !is_compiler && names_runtime(*word, strlen(*word));
  }
  return is_opaque ? "may run any code" : NULL;
}
