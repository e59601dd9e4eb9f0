#include "shim/records/tally.h"

#include "shim/base/process.h"
#include "shim/base/scratch.h"
#include "shim/base/thread.h"
#include "shim/records/entries.h"

void tally_begin_thread(void) {
  static THREAD_LOCAL struct record_tally unrecorded;
  struct record_tally **kept = settings.record_dir[0] ? scratch_take(SCRATCH_TALLY, sizeof(void *)) : NULL;
  if (kept && !*kept)
    *kept = entries_add_tally();
  thread_set_tally(kept && *kept ? *kept : &unrecorded);
  scratch_put(SCRATCH_TALLY, kept);
}
