// The ways to end a process that run no exit handler.
#include <stdlib.h>
#include <unistd.h>

#include "shim/kernels/kernels.h"
#include "shim/kernels/observer.h"
#include "shim/loader/next.h"
#include "shim/records/own_file.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void abort(void) {
  static void *_Atomic next;
  kernels_note_abort((uintptr_t)__builtin_return_address(0));
  ((void (*)(void))next_definition(&next, "abort"))();
  __builtin_unreachable();
}

EXPORTED void _exit(int status) {
  static void *_Atomic next;
  observer_before_ending();
  own_file_note_exit(status);
  ((void (*)(int))next_definition(&next, "_exit"))(status);
  __builtin_unreachable();
}

EXPORTED void _Exit(int status) {
  _exit(status);
}
