#include "shim/output/notice.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/hash.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/say.h"
#include "shim/base/scratch.h"
#include "shim/records/entries.h"

static bool is_new(const char *text) {
  static struct map told;
  uint64_t key = hash_bytes(HASH_SEED, text, strlen(text));
  process_lock();
  bool is_first = !map_find(&told, key) && map_insert(&told, key);
  process_unlock();
  return is_first;
}

void notice(const char *cause, const char *format, ...) {
  char *text = scratch_take(SCRATCH_TEXT, SCRATCH_TEXT_SIZE);
  if (!text)
    return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, RECORD_MAX_STRING, format, arguments);
  va_end(arguments);
  if (is_new(text) && !entries_count(&(struct record_content){.type = RECORD_NOTE, .strings = {text, cause}}))
    say("warning: %s", text);
  scratch_put(SCRATCH_TEXT, text);
}
