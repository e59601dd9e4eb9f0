// Where the wrappers count a thread's calls.
#ifndef HIPERR_PRELOAD_TALLY_H
#define HIPERR_PRELOAD_TALLY_H

// Sets this_thread.tally: in the records, if there are any.
void tally_begin_thread(void);

#endif
