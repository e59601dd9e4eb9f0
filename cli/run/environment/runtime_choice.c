#include "cli/run/environment/runtime_choice.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/input.h"
#include "cli/run/environment/loader.h"
#include "cli/run/environment/program.h"
#include "cli/text.h"

#define HIP_STEM "libamdhip64"

// Adds the real path of each HIP library in the folder. One library's several names may be symbolic links,
// hard links or copies, so files of one soname and size count once.
static void find_libraries(GHashTable *found, const char *folder) {
  g_autoptr(GHashTable) releases = text_set_new();
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *real = g_str_has_prefix(name, HIP_STEM ".so") ? realpath(path, NULL) : NULL;
    g_autoptr(scoped_binary) file = real ? binary_open(real) : NULL;
    struct stat status;
    if (!file || stat(real, &status) != 0)
      continue;
    const char *soname = binary_soname(file);
    if (g_hash_table_add(releases,
                         (void *)intern_printf("%s %jd", soname ? soname : real, (intmax_t)status.st_size)))
      text_set_add(found, real);
  }
}

static char *library_in_folder(const char *folder, GError **error) {
  static const char *const places[] = {".", "lib", "lib64", "lib/x86_64-linux-gnu",
                                       "usr/lib/x86_64-linux-gnu"};
  g_autoptr(GHashTable) found = text_set_new();
  for (size_t i = 0; i < G_N_ELEMENTS(places) && !g_hash_table_size(found); i++) {
    g_autofree char *place = g_build_filename(folder, places[i], NULL);
    find_libraries(found, place);
  }
  g_autoptr(GPtrArray) sorted = text_set_sorted(found);
  if (sorted->len == 1)
    return g_strdup(sorted->pdata[0]);
  if (sorted->len == 0)
    refuse(error, "there is no " HIP_STEM ".so in %s or in its lib folder", folder);
  else
    refuse(error, "%s holds several HIP libraries, such as %s and %s; name one of them", folder,
           (char *)sorted->pdata[0], (char *)sorted->pdata[1]);
  return NULL;
}

char *runtime_library_at(const char *path, GError **error) {
  g_autofree char *library = realpath(path, NULL);
  if (!library) {
    refuse(error, "cannot find %s: %s", path, g_strerror(errno));
    return NULL;
  }
  if (g_file_test(library, G_FILE_TEST_IS_DIR)) {
    g_free(library);
    if (!(library = library_in_folder(path, error)))
      return NULL;
  }
  g_autoptr(scoped_binary) file = binary_open(library);
  if (!file || !binary_is_x86_64(file) || platform_of_runtime(file) != PLATFORM_HIP)
    refuse(error, "%s is not AMD's HIP library for x86-64; expected a " HIP_STEM ".so, or a ROCm folder",
           library);
  else if (strchr(library, '\n'))
    refuse(error, "the path of %s holds a line break", library);
  else
    return g_steal_pointer(&library);
  return NULL;
}

// The loader's requests for names that start with `asked_for`, or equal it if it ends with $, get the file.
// False if the folder has no such file.
static bool add_redirection(GString *list, const char *asked_for, const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  bool exists = g_file_test(path, G_FILE_TEST_IS_REGULAR);
  if (exists)
    g_string_append_printf(list, "\n%s=%s", asked_for, path);
  return exists;
}

// A folder such as /usr/lib can hold several releases' hipRTC, and each has the number of its HIP.
static void add_hiprtc(GString *list, const char *folder, const char *library) {
  g_autoptr(scoped_binary) file = binary_open(library);
  const char *soname = file ? binary_soname(file) : NULL, *number = soname ? strstr(soname, ".so") : NULL;
  bool is_found =
      number && add_redirection(list, "libhiprtc.so", folder, intern_printf("libhiprtc%s", number));
  if (!is_found && g_str_has_suffix(library, ".so")) // as in a Python wheel
    add_redirection(list, "libhiprtc.so", folder, "libhiprtc.so");
}

// HSA and comgr keep their sonames from release to release, so an old RPATH or LD_LIBRARY_PATH would mix two
// releases. Python wheels need them by their plain names, which stand for the highest number.
static void add_companion(GString *list, const char *folder, const char *plain) {
  enum { MAX_NUMBER = 9 };
  const char *newest = plain;
  for (int number = 1; number <= MAX_NUMBER; number++) {
    const char *name = intern_printf("%s.%d", plain, number);
    newest = add_redirection(list, name, folder, name) ? name : newest;
  }
  add_redirection(list, intern_printf("%s$", plain), folder, newest);
}

// A release that comes with its own C++ library, as conda's does, may not load on the older one that the
// program finds first. A newer one serves every program, provided that it loads on this system.
static void add_cxx_library(GString *list, const char *folder) {
  static const char name[] = "libstdc++.so.6";
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *real = realpath(path, NULL);
  g_autoptr(scoped_binary) file = real ? binary_open(real) : NULL;
  const char *usual = file ? loader_find(name) : NULL;
  g_auto(GStrv) variables = g_get_environ();
  if (usual && strverscmp(file_name(real), file_name(usual)) > 0 && !loader_obstacle(file, variables)) {
    add_redirection(list, name, folder, name);
    add_redirection(list, "libgcc_s.so.1", folder, "libgcc_s.so.1");
  }
}

static char **put_first(char **environment, const char *variable, const char *item) {
  const char *others = g_environ_getenv(environment, variable);
  if (others && g_str_has_prefix(others, item))
    return environment; // from an outer launcher
  g_autofree char *list = g_strjoin(":", item, others && *others ? others : NULL, NULL);
  return g_environ_setenv(environment, variable, list, true);
}

char **runtime_redirect(char **environment, const char *library, const char *redirect_library) {
  g_autofree char *folder = g_path_get_dirname(library);
  g_autoptr(GString) list = g_string_new(HIP_STEM "=");
  g_string_append(list, library);
  add_hiprtc(list, folder, library);
  add_companion(list, folder, "libhsa-runtime64.so");
  add_companion(list, folder, "libamd_comgr.so");
  add_cxx_library(list, folder);
  environment = g_environ_setenv(environment, "HIPERR_RUNTIME", list->str, true);
  // With an auditor, the loader fixes the size of static TLS before it has seen the program's libraries.
  environment = put_first(environment, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=4096");
  return put_first(environment, "LD_AUDIT", redirect_library);
}

bool runtime_lacks_hiprtc(const char *library) {
  g_autoptr(scoped_binary) file = binary_open(library);
  return file && !binary_has_symbol(file, SYMBOLS_EXPORTED, "hiprtcVersion");
}
