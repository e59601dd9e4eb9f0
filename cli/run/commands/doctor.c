#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/run/commands/commands.h"
#include "cli/run/environment/environment.h"
#include "cli/run/environment/installation.h"
#include "cli/run/environment/loader.h"
#include "cli/run/environment/program.h"
#include "cli/text.h"
#include "common/names.h"
#include "common/runtime_rule.h"

#define HIP_SONAME "libamdhip64.so."

static size_t problems, warnings;
static struct binary *chosen_runtime; // by --runtime
static bool has_soft_gpu;             // it is what the program would run on

#define tell(...) print_line(stdout, __VA_ARGS__)
#define problem(...) (problems++, tell("problem: " __VA_ARGS__))
#define warning(...) (warnings++, tell("warning: " __VA_ARGS__))

static void check_part(enum part part) {
  g_autofree char *path = part_path(part);
  const char *defect = part_defect(path);
  if (defect)
    problem("cannot preload %s: %s", path, defect);
  else
    tell("preload: %s", path);
}

static void check_soft_gpu(const struct binary *program) {
  struct softhsa_answer gpu = ask_soft_gpu(program);
  if (*gpu.problem) {
    problem("%s", gpu.problem);
    return;
  }
  tell("gpu:     the software GPU, a %s", gpu.target);
  if (*gpu.skipped)
    warning("kernel bodies are skipped: %s", gpu.skipped);
}

static void check_installation(const struct request *request) {
  g_autoptr(scoped_binary) program = request->operands[0] ? program_open(request->operands[0]) : NULL;
  for (enum part part = PART_HIP; part <= PART_NVIDIA; part++)
    if (part_suits(part, program))
      check_part(part);
  bool is_asked_for = request->soft_gpu || g_getenv("SOFTHSA_ISA");
  if (is_asked_for)
    check_part(PART_SOFT_GPU);
  g_autofree char *path = part_path(PART_SOFT_GPU);
  has_soft_gpu = (is_asked_for || access("/dev/kfd", F_OK) != 0) && !part_defect(path);
  if (is_asked_for && has_soft_gpu)
    check_soft_gpu(program);
  else if (has_soft_gpu && part_suits(PART_HIP, program))
    tell("gpu:     this machine has none of AMD's; give --soft-gpu");
}

static void check_settings(void) {
  static struct settings settings;
  fflush(stdout);
  settings_warn_of_unknown_variables();
  if (!settings_read_environment(&settings))
    problem("a HIPERR_ variable has a wrong value, which would end the program with status 125");
}

static bool is_in_set(const char *symbol, void *set) {
  return g_hash_table_contains(set, symbol);
}

// HIP opens comgr when it starts, so the loader's listing does not show it.
static void check_comgr(const struct binary *runtime, const char *real_path) {
  static const char stem[] = "libamd_comgr.so.";
  const Elf_Data *constants = binary_section(runtime, ".rodata");
  const char *found = constants ? memmem(constants->d_buf, constants->d_size, stem, strlen(stem)) : NULL;
  if (!found || binary_needs(runtime, stem))
    return;
  g_autofree char *name =
      g_strndup(found, MIN(sizeof stem, (const char *)constants->d_buf + constants->d_size - found));
  g_autofree char *folder = g_path_get_dirname(real_path);
  g_autofree char *beside = g_build_filename(folder, name, NULL);
  if (access(beside, R_OK) != 0 && !loader_find(name))
    warning("it needs %s to find a GPU, and that lies neither beside it nor where the loader looks", name);
}

static void describe_runtime(const struct binary *runtime) {
  g_autofree char *real = realpath(runtime->path, NULL); // its name holds the release
  g_autoptr(GHashTable) exports = binary_symbols(runtime, SYMBOLS_EXPORTED);
  tell("runtime: %s", real ? real : runtime->path);
  if (runtime_traits_of(is_in_set, exports).rule == RULE_STICKY)
    tell("rule:    sticky: a failure stays until it is read");
  else
    tell("rule:    legacy: every call overwrites the stored error");
  check_comgr(runtime, real ? real : runtime->path);
}

static void check_imports(const struct binary *module, const struct binary *runtime) {
  const struct api_names *api = platform_of_runtime(runtime) == PLATFORM_HIP ? &hip_names : &cuda_names;
  g_autoptr(GHashTable) exports = binary_symbols(runtime, SYMBOLS_EXPORTED);
  g_autoptr(GHashTable) imports = binary_symbols(module, SYMBOLS_IMPORTED);
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(imports), (GCompareFunc)strcmp);
  for (GList *name = names; name; name = name->next)
    if (g_hash_table_contains(exports, name->data) && function_is_unknown(api, name->data))
      warning("%s calls %s, which this hiperr does not know; it cannot tell when that call erases an error",
              module->path, (char *)name->data);
}

static void check_module(const struct binary *module, const GPtrArray *runtimes) {
  for (unsigned i = 0; i < runtimes->len; i++)
    check_imports(module, runtimes->pdata[i]);
  struct softhsa_answer gpu = has_soft_gpu ? ask_soft_gpu(module) : (struct softhsa_answer){0};
  if (*gpu.has && !gpu.fits)
    warning("%s has no kernels for the software GPU, a %s, but only for %s; the software GPU executes %s",
            module->path, gpu.target, gpu.has, gpu.executes);
}

// Describes each runtime in the listing, and returns them.
static GPtrArray *find_runtimes(const struct loader_listing *listing) {
  GPtrArray *runtimes = g_ptr_array_new();
  if (chosen_runtime)
    g_ptr_array_add(runtimes, chosen_runtime);
  for (unsigned i = 0; i < listing->files->len; i++) {
    struct binary *file = listing->files->pdata[i];
    unsigned platform = platform_of_runtime(file);
    if (platform && !(chosen_runtime && platform == PLATFORM_HIP))
      g_ptr_array_add(runtimes, file);
  }
  for (unsigned i = 0; i < runtimes->len; i++)
    describe_runtime(runtimes->pdata[i]);
  return runtimes;
}

// A text set of real paths.
static GHashTable *find_installed_runtimes(void) {
  static const char *const names[] = {"libamdhip64.so",
                                      "libamdhip64.so.7",
                                      "libamdhip64.so.6",
                                      "libamdhip64.so.5",
                                      "/opt/rocm/lib/libamdhip64.so",
                                      "libcudart.so.13",
                                      "libcudart.so.12"};
  GHashTable *paths = text_set_new();
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    text_set_add(paths, loader_find(names[i]));
  return paths;
}

static void explain_missing_runtime(const char *soname) {
  problem(
      "the loader does not find %s: the program was linked with HIP %s, and each major release has a name of "
      "its own",
      soname, soname + strlen(HIP_SONAME));
  g_autoptr(GHashTable) installed = find_installed_runtimes();
  g_autoptr(GPtrArray) paths = text_set_sorted(installed);
  const char *newer = NULL; // an older one lacks its symbol versions
  for (unsigned i = 0; i < paths->len; i++)
    if (platform_of_name(file_name(paths->pdata[i])) == PLATFORM_HIP &&
        strverscmp(file_name(paths->pdata[i]), soname) > 0)
      newer = paths->pdata[i];
  if (newer)
    tell("         to run it on the release that is installed: hiperr run --runtime %s", newer);
  else
    tell("         to run it on another release: hiperr run --runtime PATH");
  tell("         to run it on its own, add that release's folder to LD_LIBRARY_PATH");
}

// A library other than a runtime may rely on symbols of the program that loads it.
static struct loader_listing check_loading(const struct binary *file, char **variables) {
  struct loader_listing listing =
      loader_list(file->path, variables, binary_section(file, ".interp") || platform_of_runtime(file));
  if (listing.complaint)
    problem("the loader refuses %s: %s", file->path, listing.complaint);
  for (unsigned i = 0; i < listing.missing->len; i++) {
    const char *name = listing.missing->pdata[i];
    if (g_str_has_prefix(name, HIP_SONAME))
      explain_missing_runtime(name);
    else
      problem("the loader does not find %s, which %s needs; add its folder to LD_LIBRARY_PATH", name,
              file->path);
  }
  return listing;
}

static void check_runtime(const struct binary *runtime, char **variables) {
  struct loader_listing listing = check_loading(runtime, variables);
  loader_listing_clear(&listing);
}

static void check_installed_runtimes(char **variables) {
  g_autoptr(GHashTable) installed = find_installed_runtimes();
  g_autoptr(GPtrArray) paths = text_set_sorted(installed);
  for (unsigned i = 0; i < paths->len; i++) {
    g_autoptr(scoped_binary) runtime = binary_open(paths->pdata[i]);
    if (runtime && platform_of_runtime(runtime)) {
      describe_runtime(runtime);
      check_runtime(runtime, variables);
    }
  }
  if (paths->len == 0)
    warning("the loader finds no HIP or CUDA runtime by its usual names; a program may still bring its own");
}

static void check_dependencies(const struct binary *program, char **variables) {
  struct loader_listing found = check_loading(program, variables);
  g_autoptr(GPtrArray) runtimes = find_runtimes(&found);
  if (runtimes->len > 1)
    warning("%s loads %u runtimes, each with a stored error of its own", program->path, runtimes->len);
  if (runtimes->len == 0 && problems == 0)
    warning("%s is not linked with HIP or CUDA; hiperr follows a runtime that it or its children load later",
            program->path);

  check_module(program, runtimes);
  for (unsigned i = 0; i < found.files->len; i++) {
    const struct binary *library = found.files->pdata[i];
    if (platform_of_runtime(library) || g_str_has_prefix(basename(library->path), "libhiperr"))
      continue;
    check_module(library, runtimes);
    const char *obstacle = static_runtime_obstacle(library);
    if (obstacle)
      warning("%s %s", library->path, obstacle);
  }
  loader_listing_clear(&found);
}

static void check_program(const char *name, char **variables) {
  g_autofree char *path = program_path(name);
  if (!path || access(path, R_OK) != 0)
    fail_to_execute(name, path ? errno : ENOENT);
  g_autoptr(scoped_binary) program = binary_open(path);
  tell("program: %s", path);
  g_autofree char *interpreter = script_interpreter(path);
  const char *obstacle = program ? preload_obstacle(program) : NULL;
  if (program && platform_of_runtime(program)) {
    describe_runtime(program);
    check_runtime(program, variables);
  } else if (obstacle) {
    problem("%s %s", path, obstacle);
  } else if (program) {
    check_dependencies(program, variables);
  } else if (interpreter) {
    warning("%s is a script; hiperr follows the programs that it starts, so ask about those", path);
  } else {
    problem("%s is neither an ELF file nor a script", path);
  }
}

int doctor_command(const struct request *request) {
  const char *runtime = runtime_named("--runtime", request->runtime);
  chosen_runtime = runtime ? binary_open(runtime) : NULL;
  check_installation(request);
  // With the variables of a run, the loader answers as it would there.
  g_auto(GStrv) variables = problems ? g_get_environ() : command_environment(request, runtime);
  if (request->operands[0])
    check_program(request->operands[0], variables);
  else if (chosen_runtime)
    describe_runtime(chosen_runtime);
  else
    check_installed_runtimes(variables);
  if (chosen_runtime && !problems)
    check_runtime(chosen_runtime, variables);
  check_settings();
  if (problems > 0)
    tell("verdict: hiperr will not work until the problem%s above %s mended", plural(problems),
         problems == 1 ? "is" : "are");
  else
    tell("verdict: the preload will work%s", warnings > 0 ? ", within the limits above" : "");
  return problems > 0;
}
