#include "disassembler.h"

#include <dlfcn.h>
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
static uint64_t handles[UINT8_MAX + 1]; // by the target's machine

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
  static const char *const names[] = {"libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so"};
  static void *library;
  for (int is_loaded = 1; is_loaded >= 0; is_loaded--)
    for (size_t i = 0; i < sizeof names / sizeof *names && !library; i++)
      library = dlopen(names[i], RTLD_LAZY | (is_loaded ? RTLD_NOLOAD : 0));
  return library;
}

const char *disassembler_open(const struct target *target) {
  uint64_t *handle = &handles[target->machine];
  if (*handle)
    return NULL;
  void *library = open_comgr();
  if (!library)
    return "libamd_comgr, which decodes it, cannot be loaded";
  create_function *create = (create_function *)dlsym(library, "amd_comgr_create_disassembly_info");
  disassemble_instruction = (disassemble_function *)dlsym(library, "amd_comgr_disassemble_instruction");
  char isa[64];
  snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", target->name);
  if (create && disassemble_instruction && create(isa, read_bytes, keep_text, ignore_annotation, handle) == 0)
    return NULL;
  return "this libamd_comgr is too old to decode its target";
}

size_t disassemble(const struct target *target, const void *bytes, size_t available,
                   char text[INSTRUCTION_TEXT_SIZE]) {
  struct request request = {bytes, available, text};
  uint64_t size = 0;
  text[0] = '\0';
  if (disassembler_open(target) || disassemble_instruction(handles[target->machine], 0, &request, &size) != 0)
    return 0;
  return size;
}
