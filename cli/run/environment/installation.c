#include "cli/run/environment/installation.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/run/environment/program.h"

static const char *const part_files[PART_COUNT] = {
    [PART_HIP] = "libhiperr.so",
    [PART_NVIDIA] = "libhiperr-nvidia.so",
    [PART_SOFT_GPU] = (HIPERR_SOFTGPU_SUBDIR "/libhsa-runtime64.so.1"),
    [PART_HIPRTC] = "hiperr/libhiperr-hiprtc.so",
    [PART_REDIRECT] = "hiperr/libhiperr-redirect.so",
};

// Not /proc/self/exe, which is the loader where that was used to start hiperr.
char *own_executable(void) {
  g_autofree char *maps = NULL;
  g_file_get_contents("/proc/self/maps", &maps, NULL, NULL);
  for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
    uintptr_t start = 0, end = 0, own = (uintptr_t)own_executable;
    if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR, &start, &end) == 2 && start <= own && own < end)
      return g_strdup(strchr(line, '/'));
  }
  fail("cannot find where hiperr is installed: /proc is not mounted");
}

char *part_path(enum part part) {
  g_autofree char *executable = own_executable();
  g_autofree char *bin = g_path_get_dirname(executable);
  g_autofree char *prefix = g_path_get_dirname(bin);
  return g_build_filename(prefix, "lib", part_files[part], NULL);
}

const char *part_defect(const char *path) {
  if (access(path, R_OK) != 0)
    return g_strerror(errno);
  g_autoptr(scoped_binary) file = binary_open(path);
  bool sound = file && binary_is_x86_64(file) && binary_section(file, ".dynsym");
  return sound ? NULL : "it is damaged, or not a library for x86-64";
}

static bool machine_has_nvidia_driver(void) {
  return access("/dev/nvidiactl", F_OK) == 0 || access("/proc/driver/nvidia/version", F_OK) == 0;
}

bool part_suits(enum part part, const struct binary *program) {
  unsigned platforms = program ? linked_platforms(program) : 0;
  bool hip = platforms & PLATFORM_HIP, cuda = platforms & PLATFORM_CUDA;
  if (part == PART_HIP)
    return hip || !cuda;
  return cuda || (!hip && machine_has_nvidia_driver());
}
