#include "cli/run/environment/environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/run/environment/folders.h"
#include "cli/run/environment/installation.h"
#include "cli/run/environment/program.h"
#include "cli/run/environment/runtime_choice.h"
#include "cli/text.h"
#include "common/path_pattern.h"

// LD_PRELOAD has no quoting, so a library at an awkward path is named through a link.
static char *preloadable_path(enum part part) {
  g_autofree char *path = part_path(part);
  const char *defect = part_defect(path);
  if (defect)
    fail("cannot preload %s: %s; keep hiperr's bin and lib folders side by side", path, defect);
  if (!strpbrk(path, UNSAFE_IN_PRELOAD))
    return g_steal_pointer(&path);
  char *link = g_build_filename(scratch_folder(), basename(path), NULL);
  if (symlink(path, link) != 0 && errno != EEXIST)
    fail("cannot make the link %s: %s", link, g_strerror(errno));
  return link;
}

static gboolean have_same_file_name(const void *one, const void *other) {
  return strcmp(basename(one), basename(other)) == 0;
}

// Ours come first, to see the program's own calls. They replace copies that an outer launcher has put there.
static char *preload_list(const struct request *request, const char *runtime) {
  g_autoptr(scoped_binary) program = request->operands[0] ? program_open(request->operands[0]) : NULL;
  g_autoptr(GPtrArray) ours = g_ptr_array_new_with_free_func(g_free);
  const bool wanted[PART_COUNT] = {[PART_HIP] = runtime || part_suits(PART_HIP, program),
                                   [PART_NVIDIA] = part_suits(PART_NVIDIA, program),
                                   [PART_SOFT_GPU] = request->soft_gpu,
                                   [PART_HIPRTC] = runtime && runtime_lacks_hiprtc(runtime)};
  for (enum part part = 0; part < PART_COUNT; part++)
    if (wanted[part])
      g_ptr_array_add(ours, preloadable_path(part));

  GString *list = g_string_new(NULL);
  for (unsigned i = 0; i < ours->len; i++)
    g_string_append_printf(list, "%s%s", i ? ":" : "", (char *)ours->pdata[i]);
  const char *inherited = g_getenv("LD_PRELOAD");
  g_auto(GStrv) theirs = g_strsplit_set(inherited ? inherited : "", " :", -1);
  for (char **entry = theirs; *entry; entry++)
    if (**entry && !g_ptr_array_find_with_equal_func(ours, *entry, have_same_file_name, NULL))
      g_string_append_printf(list, ":%s", *entry);
  return g_string_free(list, false);
}

// AddressSanitizer otherwise aborts unless it is the first library. The library sets this as a default too,
// for commands that replace the variable; the variable is for programs that have defaults of their own.
static char **allow_preload_under_asan(char **variables) {
  static const char option[] = "verify_asan_link_order=0";
  const char *theirs = g_environ_getenv(variables, "ASAN_OPTIONS");
  if (theirs && g_str_has_suffix(theirs, option))
    return variables;
  g_autofree char *options = theirs && *theirs ? g_strjoin(":", theirs, option, NULL) : g_strdup(option);
  return g_environ_setenv(variables, "ASAN_OPTIONS", options, true);
}

// Test drivers change the working folder, which would scatter a relative log.
static char **anchor_log_file(char **variables, const char *pattern) {
  char anchored[SETTING_MAX_TEXT];
  g_strlcpy(anchored, pattern, sizeof anchored);
  path_make_absolute(anchored, true);
  return *anchored ? g_environ_setenv(variables, "HIPERR_LOG_FILE", anchored, true) : variables;
}

const char *runtime_named(const char *flag, const char *path) {
  g_autoptr(GError) error = NULL;
  char *library = path ? runtime_library_at(path, &error) : NULL;
  if (error)
    fail("%s: %s", flag, error->message);
  return library ? intern_take(library) : NULL;
}

struct softhsa_answer ask_soft_gpu(const struct binary *file) {
  static __typeof__(softhsa_ask) *ask;
  if (!ask) {
    g_autofree char *path = preloadable_path(PART_SOFT_GPU);
    void *library = dlopen(path, RTLD_LAZY);
    if (!library || !(ask = (__typeof__(ask))dlsym(library, "softhsa_ask")))
      fail("cannot load the software GPU: %s", dlerror());
  }
  const Elf_Data *bundles = file ? binary_section(file, ".hip_fatbin") : NULL;
  struct softhsa_answer answer;
  ask(bundles ? bundles->d_buf : NULL, bundles ? bundles->d_size : 0, &answer);
  return answer;
}

char **command_environment(const struct request *request, const char *runtime) {
  g_autofree char *preloads = preload_list(request, runtime);
  struct softhsa_answer gpu = request->soft_gpu ? ask_soft_gpu(NULL) : (struct softhsa_answer){0};
  if (*gpu.problem)
    fail("%s", gpu.problem);
  char **variables = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preloads, true);
  if (runtime) {
    g_autofree char *auditor = preloadable_path(PART_REDIRECT);
    variables = runtime_redirect(variables, runtime, auditor);
  }
  // The request starts from LOG_OFF, not from the library's default: the report says it better.
  if (request->settings.log == LOG_OFF)
    variables = g_environ_setenv(variables, "HIPERR_LOG", "off", true);
  return anchor_log_file(allow_preload_under_asan(variables), request->settings.log_file);
}
