// The two rules for a thread's stored error. docs/dev/rules.md holds them as a table.
#pragma once

// HIP and CUDA agree on these numbers.
enum {
  ERROR_NONE = 0,
  ERROR_OUT_OF_MEMORY = 2,
  ERROR_NO_DRIVER = 35,
  ERROR_NO_DEVICE = 100,
  ERROR_NOT_READY = 600,
  ERROR_NOT_SUPPORTED = 801,
};

enum rule { RULE_LEGACY, RULE_STICKY, RULE_COUNT };
enum reader { READER_GET, READER_PEEK, READER_EXT };

struct slots {
  int stored;    // what hipGetLastError and hipPeekAtLastError give
  int last_call; // what hipExtGetLastError gives
};

// A call's result, success included, reaches the slots.
static inline void model_store(struct slots *slots, enum rule rule, int result) {
  slots->last_call = result;
  if (rule == RULE_LEGACY || (result != ERROR_NONE && result != ERROR_NOT_READY))
    slots->stored = result;
}

// Both rules read alike.
static inline int model_read(struct slots *slots, enum reader reader) {
  int answer = reader == READER_EXT ? slots->last_call : slots->stored;
  switch (reader) {
  case READER_GET: slots->stored = ERROR_NONE; break;
  case READER_PEEK: slots->last_call = answer; break;
  case READER_EXT: slots->last_call = ERROR_NONE; break;
  }
  return answer;
}
