#include "cli/run/environment/program.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

char *program_path(const char *name) {
  return strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
}

struct binary *program_open(const char *name) {
  g_autofree char *path = program_path(name);
  return path ? binary_open(path) : NULL;
}

char *script_interpreter(const char *path) {
  char interpreter[256];
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
  bool is_script = file && fscanf(file, "#!%255s", interpreter) == 1;
  g_clear_pointer(&file, fclose);
  return is_script ? g_strdup(interpreter) : NULL;
}

// hiperr's own libraries export most of a runtime's functions too, but register no kernels.
static const struct {
  enum platform platform;
  const char *stem, *registers_kernels;
} runtimes[] = {{PLATFORM_HIP, "libamdhip64", "__hipRegisterFatBinary"},
                {PLATFORM_CUDA, "libcudart", "__cudaRegisterFatBinary"}};

unsigned platform_of_name(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
    if (g_str_has_prefix(name, runtimes[i].stem))
      return runtimes[i].platform;
  return 0;
}

unsigned platform_of_runtime(const struct binary *file) {
  for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
    if (binary_has_symbol(file, SYMBOLS_EXPORTED, runtimes[i].registers_kernels))
      return runtimes[i].platform;
  return 0;
}

unsigned linked_platforms(const struct binary *file) {
  unsigned platforms = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
    platforms |= binary_needs(file, runtimes[i].stem) ? runtimes[i].platform : 0;
  return platforms;
}

bool names_runtime(const char *bytes, size_t size) {
  for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
    if (memmem(bytes, size, runtimes[i].stem, strlen(runtimes[i].stem)))
      return true;
  return false;
}

static bool gains_privileges(const struct binary *file) {
  struct stat status;
  if (stat(file->path, &status) != 0)
    return false;
  return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(file->path, "security.capability", NULL, 0) > 0);
}

unsigned static_platform(const struct binary *file) {
  // A stripped file gives itself away by kernels that it registers with no shared runtime.
  if (binary_section(file, ".nvFatBinSegment") &&
      !binary_has_symbol(file, SYMBOLS_IMPORTED, "__cudaRegisterFatBinary"))
    return PLATFORM_CUDA;
  if (linked_platforms(file))
    return 0; // a function of the other platform's name is then a wrapper, as in ported code
  if (binary_has_symbol(file, SYMBOLS_DEFINED, "cudaGetLastError"))
    return PLATFORM_CUDA;
  return binary_has_symbol(file, SYMBOLS_DEFINED, "hipGetLastError") ? PLATFORM_HIP : 0;
}

const char *static_runtime_obstacle(const struct binary *file) {
  switch (static_platform(file)) {
  case PLATFORM_CUDA:
    return "has the CUDA runtime linked in statically, where no preload can see its calls; link it with "
           "nvcc -cudart shared (in CMake, -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared)";
  case PLATFORM_HIP:
    return "has the HIP runtime linked in statically, where no preload can see its calls; link it with the "
           "shared libamdhip64.so";
  default: return NULL;
  }
}

const char *preload_obstacle(const struct binary *file) {
  if (file->header.e_ident[EI_CLASS] == ELFCLASS32)
    return "is a 32-bit program; hiperr works only in 64-bit programs for x86-64";
  if (!binary_is_x86_64(file))
    return "is built for another processor; hiperr works only in 64-bit programs for x86-64";
  if (!binary_is_dynamic(file))
    return "is statically linked, so nothing can be preloaded into it; link it without -static";
  if (gains_privileges(file))
    return "is setuid, setgid or has file capabilities, so the loader ignores LD_PRELOAD; run a plain copy";
  return static_runtime_obstacle(file);
}
