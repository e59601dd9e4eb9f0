#include "shim/base/thread.h"

THREAD_LOCAL struct thread this_thread;

void thread_set_tally(struct record_tally *tally) {
  this_thread.clock_lead = thread_clock() - (tally ? tally->calls : 0);
  this_thread.tally = tally;
  this_thread.popped_at = 0;
}
