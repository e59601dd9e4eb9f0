#include "disassembler.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// These two functions are the same in every release of comgr, so its header is not needed to build.
typedef int create_function(const char *isa, uint64_t (*read)(uint64_t, char *, uint64_t, void *),
                            void (*print)(const char *, void *), void (*annotate)(uint64_t, void *),
                            uint64_t *handle);
typedef int disassemble_function(uint64_t handle, uint64_t address, void *request, uint64_t *size);

struct request {
  const char *bytes;
  size_t available;
  char *text;
};

static disassemble_function *disassemble_instruction;
static uint64_t handle;
static const char *failure;

static uint64_t read_bytes(uint64_t from, char *to, uint64_t size, void *context) {
  const struct request *request = context;
  if (from >= request->available)
    return 0;
  if (size > request->available - from)
    size = request->available - from;
  memcpy(to, request->bytes + from, size);
  return size;
}

static void keep_text(const char *text, void *context) {
  const struct request *request = context;
  size_t length = strlen(text += strspn(text, " \t"));
  while (length && text[length - 1] == ' ')
    length--;
  snprintf(request->text, INSTRUCTION_TEXT_SIZE, "%.*s", (int)length, text);
}

static void ignore_annotation(uint64_t address, void *context) {
  (void)address, (void)context;
}

// The one that HIP has loaded comes first: two releases of LLVM in one process do not mix.
static void *open_comgr(void) {
  static const char *const names[] = {"libamd_comgr.so.3", "libamd_comgr.so.2"};
  static const int modes[] = {RTLD_LAZY | RTLD_NOLOAD, RTLD_LAZY};
  void *library = NULL;
  for (int i = 0; i < 4 && !library; i++)
    library = dlopen(names[i % 2], modes[i / 2]);
  return library;
}

static void open_once(void) {
  void *library = open_comgr();
  if (!library) {
    failure = "neither libamd_comgr.so.3 nor libamd_comgr.so.2 can be loaded";
    return;
  }
  create_function *create = (create_function *)dlsym(library, "amd_comgr_create_disassembly_info");
  disassemble_instruction = (disassemble_function *)dlsym(library, "amd_comgr_disassemble_instruction");
  if (!create || !disassemble_instruction ||
      create("amdgcn-amd-amdhsa--gfx90a", read_bytes, keep_text, ignore_annotation, &handle) != 0)
    failure = "this comgr cannot disassemble gfx90a code";
}

const char *disassembler_open(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_once);
  return failure;
}

size_t disassemble(const char *bytes, size_t available, char text[INSTRUCTION_TEXT_SIZE]) {
  struct request request = {bytes, available, text};
  uint64_t size = 0;
  text[0] = '\0';
  return disassemble_instruction(handle, 0, &request, &size) == 0 ? size : 0;
}
