// libhiperr-hiprtc.so: the hipRTC functions that the HIP library held before 7.0. Each passes its call on to
// libhiprtc.so, which the redirecting auditor makes that of the chosen release.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "common/settings.h"

// No function has more than eight arguments, and all of them, like the results, are integers or pointers.
#define PARAMETERS \
  uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, uintptr_t h
typedef uintptr_t hiprtc_function(PARAMETERS);

static hiprtc_function *find(const char *name) {
  void *library = dlopen("libhiprtc.so", RTLD_LAZY);
  void *function = library ? dlsym(library, name) : NULL;
  if (function)
    return (hiprtc_function *)function;
  dprintf(
      STDERR_FILENO,
      "hiperr: %s moved from the HIP library to libhiprtc.so in HIP 7.0; put that beside the library that "
      "--runtime names (%s)\n",
      name, dlerror());
  _exit(EXIT_HIPERR_FAILED);
}

#define FORWARD(name)                                                 \
  __attribute__((visibility("default"))) uintptr_t name(PARAMETERS) { \
    static hiprtc_function *_Atomic target;                           \
    if (!target)                                                      \
      target = find(#name);                                           \
    return target(a, b, c, d, e, f, g, h);                            \
  }

FORWARD(hiprtcAddNameExpression)
FORWARD(hiprtcCompileProgram)
FORWARD(hiprtcCreateProgram)
FORWARD(hiprtcDestroyProgram)
FORWARD(hiprtcGetBitcode)
FORWARD(hiprtcGetBitcodeSize)
FORWARD(hiprtcGetCode)
FORWARD(hiprtcGetCodeSize)
FORWARD(hiprtcGetErrorString)
FORWARD(hiprtcGetLoweredName)
FORWARD(hiprtcGetProgramLog)
FORWARD(hiprtcGetProgramLogSize)
FORWARD(hiprtcLinkAddData)
FORWARD(hiprtcLinkAddFile)
FORWARD(hiprtcLinkComplete)
FORWARD(hiprtcLinkCreate)
FORWARD(hiprtcLinkDestroy)
FORWARD(hiprtcVersion)
