#include "shim/kernels/observer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/kernel_records.h"
#include "common/model.h"
#include "shim/base/process.h"
#include "shim/base/say.h"
#include "shim/base/system.h"
#include "shim/base/thread.h"
#include "shim/loader/modules.h"
#include "shim/output/notes.h"
#include "shim/output/sites.h"
#include "shim/provoke/allocation_shape.h"
#include "shim/records/entries.h"
#include "softgpu/api/observer.h"

static const struct softhsa_hints *_Atomic hints;
static _Atomic bool has_no_code;
static THREAD_LOCAL softhsa_mark launch_under_way;

// A site's id holds only until the process forks.
static softhsa_mark mark_of(uint32_t site) {
  return site ? (uint64_t)process_generation() << 32 | site : 0;
}

static uint32_t site_of(softhsa_mark mark) {
  return mark >> 32 == process_generation() ? (uint32_t)mark : 0;
}

// Another process may be saving the same file, so each writes its own and renames it.
static void save_copy(const struct softhsa_code_object *code, const char *name) {
  char *path = thread_memory_take(TEXT_MEMORY, TEXT_MEMORY_SIZE);
  if (!path)
    return;
  char *temporary = path + TEXT_MEMORY_SIZE / 2;
  snprintf(path, TEXT_MEMORY_SIZE / 2, "%.4000s/%s", settings.record_dir, name);
  snprintf(temporary, TEXT_MEMORY_SIZE / 2, "%.4000s/%s.%ld", settings.record_dir, name,
           system_call(SYS_gettid));
  bool is_there = system_call(SYS_access, path, R_OK) == 0;
  long file = is_there ? -1 : system_call(SYS_open, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file >= 0) {
    if (say_to((int)file, code->file, code->size) || system_call(SYS_rename, temporary, path))
      system_call(SYS_unlink, temporary);
    system_call(SYS_close, file);
  }
  thread_memory_put(TEXT_MEMORY, path);
}

// The launcher needs the file for its lines, and one from hipRTC or a compressed bundle is on no disk.
static uint32_t record_code_object(const struct softhsa_code_object *code) {
  uint64_t key = entries_key(RECORD_KERNEL_EVENT, code->id, 0);
  uint32_t id = entries_recall(key);
  if (id || !code->file)
    return id;
  char name[32];
  snprintf(name, sizeof name, "%016" PRIx64 ".co", hash_bytes(HASH_SEED, code->file, code->size));
  struct record_module module = {.file_size = code->size, .is_code_object = true};
  id = entries_intern(&(struct record_content){.type = RECORD_MODULE,
                                               .structure = &module,
                                               .size = sizeof module,
                                               .identifying_size = sizeof module,
                                               .strings = {name, ""}});
  if (id)
    save_copy(code, name);
  return entries_remember(key, id);
}

static uint32_t record_stack(const struct softhsa_access *access) {
  struct record_frame frames[SOFTHSA_MAX_FRAMES];
  for (size_t i = 0; i < access->frame_count; i++)
    frames[i] = (struct record_frame){.module = record_code_object(&access->frames[i].code),
                                      .offset = access->frames[i].offset};
  size_t size = access->frame_count * sizeof *frames;
  return size ? entries_intern(&(struct record_content){
                    .type = RECORD_STACK, .structure = frames, .size = size, .identifying_size = size})
              : 0;
}

static struct record_access record_access_of(const struct softhsa_access *access) {
  return (struct record_access){
      access->address, access->size, {access->thread[0], access->thread[1], access->thread[2]}};
}

// The numbers in the records must never change, and those of the GPU may.
static const uint8_t kinds[] = {[SOFTHSA_FAULT] = KERNEL_FAULT,
                                [SOFTHSA_OUT_OF_BOUNDS] = KERNEL_OUT_OF_BOUNDS,
                                [SOFTHSA_RACE] = KERNEL_RACE};
static const uint8_t actions[] = {[SOFTHSA_READ] = ACTION_READ,
                                  [SOFTHSA_WRITE] = ACTION_WRITE,
                                  [SOFTHSA_TRAP] = ACTION_TRAP,
                                  [SOFTHSA_OTHER] = ACTION_OTHER};
static const uint8_t address_kinds[] = {
    [SOFTHSA_NOTHING] = ADDRESS_UNMAPPED, [SOFTHSA_NULL] = ADDRESS_NULL,
    [SOFTHSA_HOST] = ADDRESS_HOST,        [SOFTHSA_PEER] = ADDRESS_PEER,
    [SOFTHSA_FREED] = ADDRESS_FREED,      [SOFTHSA_OUTSIDE] = ADDRESS_OUTSIDE,
    [SOFTHSA_DENIED] = ADDRESS_DENIED,    [SOFTHSA_LDS] = ADDRESS_LDS,
    [SOFTHSA_SCRATCH] = ADDRESS_SCRATCH};

static bool record_event(const struct softhsa_event *event) {
  struct record_kernel_event record = {.kind = kinds[event->kind],
                                       .address_kind = address_kinds[event->memory],
                                       .launch_site = site_of(event->launch),
                                       .stack = record_stack(&event->access),
                                       .action = actions[event->access.action],
                                       .earlier_stack = record_stack(&event->earlier),
                                       .earlier_action = actions[event->earlier.action],
                                       .allocation_site = site_of(event->allocation.allocated),
                                       .free_site = site_of(event->allocation.freed),
                                       .gpu = event->gpu,
                                       .allocation_gpu = event->allocation.gpu,
                                       .access = record_access_of(&event->access),
                                       .earlier = record_access_of(&event->earlier),
                                       .allocation_base = event->allocation.base,
                                       .allocation_size = event->allocation.size};
  memcpy(record.block, event->block, sizeof record.block);
  memcpy(record.shape.grid, event->blocks, sizeof record.shape.grid);
  memcpy(record.shape.block, event->threads, sizeof record.shape.block);
  uint32_t id = entries_intern(&(struct record_content){
      .type = RECORD_KERNEL_EVENT,
      .structure = &record,
      .size = sizeof record,
      .identifying_size = offsetof(struct record_kernel_event, allocation_site),
      .strings = {event->kernel ? event->kernel : "", event->text ? event->text : ""}});
  entries_add(id, COUNTER_COUNT, id ? event->count : 1);
  return id != 0;
}

static bool take_event(const struct softhsa_event *event) {
  if (event->kind == SOFTHSA_NO_CODE) {
    has_no_code = true;
    notice(CAUSE_NO_CODE, "%s", event->text);
  } else if (event->kind == SOFTHSA_NOT_BUILT) {
    notice(CAUSE_NOT_BUILT, "the kernel %.2000s %s", event->kernel, event->text);
  } else if (event->kind == SOFTHSA_INTERRUPTED) {
    notice(CAUSE_INTERRUPTED_KERNEL,
           "the process ended before one of its kernels, whose rest was not checked");
  } else {
    return record_event(event);
  }
  return true;
}

static softhsa_mark mark_launch(void) {
  return launch_under_way;
}

bool observer_attach(void) {
  static const struct softhsa_observer observer = {mark_launch, take_event};
  __typeof__(softhsa_observe) *observe = (__typeof__(observe))modules_find_export("softhsa_observe");
  hints = observe ? observe(&observer) : NULL;
  return hints != NULL;
}

void observer_before_ending(void) {
  if (hints)
    hints->ending();
}

bool observer_has_no_code(void) {
  return has_no_code;
}

static bool frees(unsigned role) {
  return role == ROLE_FREE || role == ROLE_UNREGISTER;
}

static bool gives_memory(unsigned role) {
  return (role_allocates(role) && role != ROLE_ALLOCATE_HANDLE && role != ROLE_ALLOCATE_ARRAY) ||
         role == ROLE_REGISTER;
}

bool observer_concerns(unsigned role) {
  return role_launches(role) || frees(role) || gives_memory(role);
}

static void tell_of_new_modules(void) {
  static struct module *_Atomic newest_told;
  modules_refresh();
  struct module *newest = modules_first();
  if (newest_told != newest) {
    hints->modules_changed();
    newest_told = newest;
  }
}

uint32_t observer_before(const struct call *call) {
  unsigned role = call_role(call);
  if (!role_launches(role) && !(frees(role) && call_pointer(call, FREE_ALLOCATION) && !call->is_captured))
    return 0;
  uint32_t site = recorder_site(call);
  if (role_launches(role)) {
    tell_of_new_modules();
    launch_under_way = mark_of(site);
  } else {
    hints->freeing(call_pointer(call, FREE_ALLOCATION), mark_of(site));
  }
  return site;
}

void observer_after(const struct call *call, int result) {
  unsigned role = call_role(call);
  if (role_launches(role)) {
    launch_under_way = 0;
  } else if (frees(role) && result != ERROR_NONE) {
    hints->freeing(call_pointer(call, FREE_ALLOCATION), 0);
  } else if (gives_memory(role) && result == ERROR_NONE && !call->is_captured) {
    const void *base = role_allocates(role) ? *allocation_output(call) : call_pointer(call, REGISTER_POINTER);
    bool is_pitched =
        role == ROLE_ALLOCATE_PITCHED || role == ROLE_ALLOCATE_3D; // the padding may be used too
    uint64_t bytes = role_allocates(role) ? call->bytes : call->registers[REGISTER_BYTES];
    if (base && bytes)
      hints->allocated(base, is_pitched ? 0 : bytes, mark_of(recorder_site(call)));
  }
}
