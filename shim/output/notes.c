#include "shim/output/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/hash.h"
#include "common/model.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/say.h"
#include "shim/base/thread.h"
#include "shim/loader/modules.h"
#include "shim/loader/platform_calls.h"
#include "shim/records/entries.h"
#include "shim/records/own_file.h"

static bool is_new(const char *text) {
  static struct map told;
  uint64_t key = hash_bytes(HASH_SEED, text, strlen(text));
  process_lock();
  bool is_first = !map_find(&told, key) && map_insert(&told, key);
  process_unlock();
  return is_first;
}

void notice(const char *cause, const char *format, ...) {
  char *text = thread_memory_take(TEXT_MEMORY, TEXT_MEMORY_SIZE);
  if (!text)
    return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, RECORD_MAX_STRING, format, arguments);
  va_end(arguments);
  if (is_new(text) && !entries_count(&(struct record_content){.type = RECORD_NOTE, .strings = {text, cause}}))
    say("warning: %s", text);
  thread_memory_put(TEXT_MEMORY, text);
}

bool gpu_is_missing(int error) {
  static _Atomic bool has_asked, is_missing;
  bool says_so = error == ERROR_NO_DEVICE || error == ERROR_NO_DRIVER;
  if (is_missing || (has_asked && !says_so) || !own_file())
    return is_missing;
  if (says_so || platform_lacks_gpu()) {
    is_missing = true;
    notice(CAUSE_NO_GPU, "no GPU was found");
  }
  has_asked = true;
  return is_missing;
}

void gpu_note_skipped_kernels(void) {
  const char *(*why)(void) = modules_find_export("softhsa_why_kernels_are_skipped");
  const char *reason = why ? why() : NULL;
  if (reason)
    notice(CAUSE_KERNELS_SKIPPED, "the bodies of kernels were skipped, as %s", reason);
}
