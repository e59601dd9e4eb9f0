#include "code_objects.h"

#include "address_map.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"
#include "softgpu/base/observer.h"

#include <dlfcn.h>
#include <search.h>

// In a kernel descriptor. With a dynamic stack, the size is not known, so HIP has to add its own limit.
enum { ARGUMENT_BYTES_OFFSET = 8, PROPERTIES_OFFSET = 56, USES_DYNAMIC_STACK = 1 << 11 };

struct reader {
  const char *data;
  size_t size;
};

static void *kernels; // a tsearch tree, by descriptor

static int compare_descriptors(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const struct kernel *)left)->descriptor;
  uintptr_t b = (uintptr_t)((const struct kernel *)right)->descriptor;
  return (a > b) - (a < b);
}

static bool is_kernel(const struct symbol *symbol) {
  const char *suffix = strrchr(symbol->name, '.');
  return suffix && strcmp(suffix, ".kd") == 0;
}

static bool has_dynamic_stack(const struct symbol *symbol) {
  return is_kernel(symbol) && *(const uint16_t *)(symbol->address + PROPERTIES_OFFSET) & USES_DYNAMIC_STACK;
}

struct kernel *kernel_at(uint64_t kernel_object) {
  struct kernel **found =
      tfind(&(struct kernel){.descriptor = (char *)kernel_object}, &kernels, compare_descriptors);
  return found ? *found : NULL;
}

struct executable *executable_at(uint64_t address) {
  const struct range *range = address_map_find(RANGE_INTERNAL, address);
  return range ? range->executable : NULL;
}

uint32_t kernel_argument_bytes(const struct kernel *kernel) {
  return *(const uint32_t *)(kernel->descriptor + ARGUMENT_BYTES_OFFSET);
}

// HIP has loaded the C++ library.
char *kernel_readable_name(const struct kernel *kernel) {
  void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
  char *(*demangle)(const char *, char *, size_t *, int *) =
      library ? dlsym(library, "__cxa_demangle") : NULL;
  char *name = allocated(strndup(kernel->name, kernel_name_length(kernel)));
  char *readable = demangle && strncmp(name, "_Z", 2) == 0 ? demangle(name, NULL, NULL, NULL) : NULL;
  if (!readable)
    return name;
  free(name);
  return readable;
}

static void publish(struct executable *executable) {
  const struct image *image = &executable->image;
  executable->code = allocated(decoded_code_create(image->base, image->size));
  executable->kernels = allocated(calloc(image->symbol_count + 1, sizeof(struct kernel)));
  monitor_lock();
  address_map_add((struct range){
      .kind = RANGE_INTERNAL, .base = image->base, .size = image->size, .executable = executable});
  for (const struct symbol *symbol = image->symbols; symbol < image->symbols + image->symbol_count;
       symbol++) {
    if (!is_kernel(symbol))
      continue;
    struct kernel *kernel = &executable->kernels[executable->kernel_count++];
    *kernel = (struct kernel){symbol->address, symbol->name, executable, NULL};
    allocated(tsearch(kernel, &kernels, compare_descriptors));
  }
  monitor_unlock();
}

static void withdraw(struct executable *executable) {
  monitor_lock();
  while (executable->running_kernels)
    monitor_wait_for_change(NANOSECONDS_PER_SECOND);
  for (size_t i = 0; i < executable->kernel_count; i++)
    tdelete(&executable->kernels[i], &kernels, compare_descriptors);
  address_map_remove(RANGE_INTERNAL, executable->image.base);
  monitor_pause_work();
  monitor_unlock();
  for (size_t i = 0; i < executable->kernel_count; i++)
    free(executable->kernels[i].builtin);
  free((void *)executable->file.file);
  free(executable->kernels);
  decoded_code_destroy(executable->code);
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *code_object, size_t size,
                                                       hsa_code_object_reader_t *reader) {
  reader->handle = (uintptr_t)NEW(struct reader, code_object, size);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  free((void *)reader.handle);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *executable) {
  executable->handle = (uintptr_t)NEW(struct executable, .code = NULL);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  struct executable *executable = (struct executable *)handle.handle;
  if (executable->code) {
    withdraw(executable);
    image_unload(&executable->image);
  }
  free(executable);
  return HSA_STATUS_SUCCESS;
}

// HIP loads just one code object into each executable.
hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader_handle,
                                                   const char *options, hsa_loaded_code_object_t *loaded) {
  struct executable *executable = (struct executable *)handle.handle;
  const struct reader *reader = (const struct reader *)reader_handle.handle;
  if (executable->code)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  hsa_status_t status = image_load(&executable->image, reader->data, reader->size);
  if (status != HSA_STATUS_SUCCESS)
    return status;
  static _Atomic uint64_t last_id;
  // The program may free its own copy as soon as the module is loaded.
  if (observer)
    executable->file =
        (struct softhsa_code_object){++last_id, duplicate(reader->data, reader->size), reader->size};
  publish(executable);
  if (loaded)
    loaded->handle = handle.handle;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_info(hsa_executable_t handle, hsa_executable_info_t attribute, void *value) {
  switch (attribute) {
  case HSA_EXECUTABLE_INFO_PROFILE: return ANSWER(value, hsa_profile_t, HSA_PROFILE_BASE);
  case HSA_EXECUTABLE_INFO_STATE:
    return ANSWER(value, hsa_executable_state_t,
                  ((struct executable *)handle.handle)->code ? HSA_EXECUTABLE_STATE_FROZEN
                                                             : HSA_EXECUTABLE_STATE_UNFROZEN);
  default: log_line("unknown executable attribute %#x", attribute); return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent, hsa_executable_symbol_t *symbol) {
  const struct symbol *found = image_symbol(&((struct executable *)handle.handle)->image, name);
  return found ? ANSWER(symbol, hsa_executable_symbol_t, (uintptr_t)found)
               : HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t handle,
                                            hsa_status_t (*callback)(hsa_executable_t,
                                                                     hsa_executable_symbol_t, void *),
                                            void *data) {
  const struct image *image = &((struct executable *)handle.handle)->image;
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (size_t i = 0; i < image->symbol_count && status == HSA_STATUS_SUCCESS; i++)
    status = callback(handle, (hsa_executable_symbol_t){(uintptr_t)&image->symbols[i]}, data);
  return status;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void *value) {
  const struct symbol *symbol = (const struct symbol *)handle.handle;
  switch (attribute) {
  case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
    return ANSWER(value, hsa_symbol_kind_t,
                  is_kernel(symbol) ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
    return ANSWER(value, uint64_t, (uintptr_t)symbol->address);
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: return ANSWER(value, uint32_t, symbol->size);
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST: return ANSWER(value, bool, false);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
    return ANSWER(value, bool, has_dynamic_stack(symbol));
  default: log_line("unknown symbol attribute %#x", attribute); return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
