#include "shim/records/mapping_guard.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "common/record_status.h"
#include "shim/base/layout.h"
#include "shim/base/lock.h"
#include "shim/base/memory.h"
#include "shim/base/system.h"
#include "shim/loader/modules.h"

struct guarded_mapping {
  uintptr_t start;
  size_t size;
  const struct guarded_mapping *next;
};

static const struct guarded_mapping *_Atomic mappings;
static struct sigaction previous;

void mapping_guard_add(void *start, size_t size) {
  struct guarded_mapping *mapping = memory_keep(sizeof *mapping);
  if (!mapping)
    return;
  process_lock();
  *mapping = (struct guarded_mapping){(uintptr_t)start, size, mappings};
  mappings = mapping;
  process_unlock();
}

static bool rescue(uintptr_t address) {
  static atomic_flag has_reported = ATOMIC_FLAG_INIT;
  const struct guarded_mapping *mapping = mappings;
  while (mapping && address - mapping->start >= mapping->size)
    mapping = mapping->next;
  if (!mapping)
    return false;
  if (!atomic_flag_test_and_set(&has_reported))
    record_status_add_failure(program_invocation_name, EIO);
  return system_call(SYS_mmap, address >> PAGE_SHIFT << PAGE_SHIFT, 1 << PAGE_SHIFT, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1) >= 0;
}

static void handle(int signal, siginfo_t *info, void *context) {
  if (info->si_code == BUS_ADRERR && rescue((uintptr_t)info->si_addr))
    return;
  if (previous.sa_handler == SIG_DFL) {
    sigaction(signal, &previous, NULL);
    raise(signal);
  } else if (previous.sa_flags & SA_SIGINFO) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

// Java checks that its handlers stay in place, and complains on stdout.
static bool is_javas(void (*handler)(int)) {
  const struct module *module = handler == SIG_DFL ? NULL : modules_at((uintptr_t)handler);
  return module && elf_definition(module->object, "JVM_handle_linux_signal");
}

void mapping_guard_install(void) {
  static atomic_flag is_installed = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&is_installed) || sigaction(SIGBUS, NULL, &previous) != 0 ||
      previous.sa_handler == SIG_IGN || is_javas(previous.sa_handler))
    return;
  struct sigaction guard = previous;
  guard.sa_sigaction = handle;
  guard.sa_flags |= SA_SIGINFO | (previous.sa_handler == SIG_DFL ? SA_ONSTACK : 0);
  sigaction(SIGBUS, &guard, NULL);
}
