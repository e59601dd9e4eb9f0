// --runtime: finding the HIP library that a path stands for, and making a command use it.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The real path of a HIP library, given that library or a ROCm folder. The caller frees it.
char *runtime_library_at(const char *path, GError **error);

// Adds what makes every process load `library`, and the libraries of its release, in place of the ones that
// it asks for. Takes over the environment, as g_environ_setenv does.
char **runtime_redirect(char **environment, const char *library, const char *redirect_library);

// Whether programs that expect hipRTC in the HIP library need libhiperr-hiprtc.so preloaded.
bool runtime_lacks_hiprtc(const char *library);
