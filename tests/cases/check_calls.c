// hiperr/check.h from C, with its default handler.
#include <hiperr/check.h>

int main(void) {
  void *memory = NULL;
  printf("oversized: %d\n", HIPERR_OUT_OF_MEMORY(hipMalloc(&memory, (size_t)16 << 40)));
  printf("small: %d\n", HIPERR_OUT_OF_MEMORY(hipMalloc(&memory, 64)));
  HIPERR_CHECK(hipFree(memory));
  HIPERR_CHECK(hipSetDevice(9999));
  puts("went on");
}
