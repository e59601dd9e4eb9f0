// Uses HIP, and only then loads the shared Python that its first argument names, to run the rest.
// LIBRARY_FIRST can name a library that this Python needs, and that the loader would not find.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
  if (count < 3 || hipHostRegister(NULL, 1, 0) == hipSuccess || hipGetLastError() == hipSuccess)
    return 2;
  void *python = dlopen(getenv("LIBRARY_FIRST"), RTLD_NOW) ? dlopen(words[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
  if (!python) {
    fprintf(stderr, "%s\n", dlerror());
    return 2;
  }
  int (*run)(int, char **) = dlsym(python, "Py_BytesMain");
  return run(count - 2, words + 2);
}
