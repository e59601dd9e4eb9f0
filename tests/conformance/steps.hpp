// The steps that sequences are made of. Each is one HIP call, or a few of which the last one counts.
#pragma once

#include <vector>

// All the state that a step's result depends on.
enum Context {
  IDLE,
  BUSY,        // the queues are held, with work in them
  CAPTURING,   // the main thread is capturing a stream
  INVALIDATED, // a call that is forbidden during capture has spoilt it
  ABANDONED,   // the spoilt capture has been ended, which some releases remember
  CONTEXT_COUNT,
};

// A step's answer is an error code, or one of these.
enum {
  NO_RESULT = -1, // it returns nothing, or no error code
  MISSING = -2,   // the runtime has no such function
  SKIPPED = -3,
};

// Where a step may be taken: a bit for each context, and one for threads other than the main one.
enum Where : unsigned {
  OTHER_THREADS = 1U << CONTEXT_COUNT,
  ANYWHERE = 2 * OTHER_THREADS - 1,
  UNLESS_BUSY = ANYWHERE & ~(1U << BUSY), // it would wait for ever
  IN_CAPTURE = 1U << CAPTURING | 1U << INVALIDATED,
};

struct Step {
  const char *name;
  unsigned weight; // how often the generator draws it
  unsigned where;
  int (*take)();
};

extern const std::vector<Step> steps;

// Goes from IDLE to another context, as far as the runtime has it.
void enter_context(Context context);
Context observe_context();

// Goes back to IDLE, with no error stored on the calling thread.
void start_afresh();
