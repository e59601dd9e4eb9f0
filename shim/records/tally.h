// Where the wrappers count a thread's calls.
#pragma once

// Sets this_thread.tally: in the records, if there are any.
void tally_begin_thread(void);
