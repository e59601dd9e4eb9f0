#include "cli/run/environment/runtime_choice.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/input.h"
#include "cli/run/environment/program.h"
#include "cli/text.h"

#define HIP_STEM "libamdhip64"

// Adds the real path of each file in the folder whose name starts with the prefix.
static void find_libraries(GHashTable *found, const char *folder, const char *prefix) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *real = g_str_has_prefix(name, prefix) ? realpath(path, NULL) : NULL;
    text_set_add(found, real);
  }
}

static char *library_in_folder(const char *folder, GError **error) {
  static const char *const places[] = {".", "lib", "lib64", "lib/x86_64-linux-gnu",
                                       "usr/lib/x86_64-linux-gnu"};
  g_autoptr(GHashTable) found = text_set_new();
  for (size_t i = 0; i < G_N_ELEMENTS(places) && !g_hash_table_size(found); i++) {
    g_autofree char *place = g_build_filename(folder, places[i], NULL);
    find_libraries(found, place, HIP_STEM ".so");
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

static void add_redirection(GString *list, const char *asked_for, const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    g_string_append_printf(list, "\n%s=%s", asked_for, path);
}

// A folder such as /usr/lib can hold several releases' hipRTC, and each has the number of its HIP.
static void add_hiprtc(GString *list, const char *folder, const char *library) {
  const char *release = strstr(file_name(library), ".so");
  g_autofree char *name =
      g_strdup_printf("libhiprtc.so%.*s", release && release[3] ? 1 + (int)strcspn(release + 4, ".") : 0,
                      release ? release + 3 : "");
  add_redirection(list, "libhiprtc.so", folder, name);
}

// These keep their soname from release to release, so an old RPATH or LD_LIBRARY_PATH would mix two releases.
static void add_companions(GString *list, const char *folder) {
  static const char *const stems[] = {"libhsa-runtime64.so.", "libamd_comgr.so."};
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));)
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
      if (g_str_has_prefix(name, stems[i]) && !strchr(name + strlen(stems[i]), '.'))
        add_redirection(list, name, folder, name);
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
  add_companions(list, folder);
  environment = g_environ_setenv(environment, "HIPERR_RUNTIME", list->str, true);
  // With an auditor, the loader fixes the size of static TLS before it has seen the program's libraries.
  environment = put_first(environment, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=4096");
  return put_first(environment, "LD_AUDIT", redirect_library);
}

bool runtime_lacks_hiprtc(const char *library) {
  g_autoptr(scoped_binary) file = binary_open(library);
  return file && !binary_has_symbol(file, SYMBOLS_EXPORTED, "hiprtcVersion");
}
