// The stream captures of the process, as HIP 7 keeps them. A stream is as argument_stream gives it.
#pragma once

#include "common/changes.h"
#include "shim/output/sites.h"

enum capture_mode { MODE_GLOBAL, MODE_THREAD_LOCAL, MODE_RELAXED };

// Whether any stream captures, or is left invalidated. This and the next take no lock.
bool captures_exist(void);
void captures_set_thread_mode(enum capture_mode mode);

// Each follows a call that the runtime has accepted.
void captures_begun(uint64_t stream, enum capture_mode mode, struct past_call call);
void captures_recorded(uint64_t event, uint64_t stream);
void captures_waited(uint64_t stream, uint64_t event);

// After hipStreamEndCapture, whatever its result.
void captures_ended(uint64_t stream, int result);

void captures_forget_stream(uint64_t stream);
void captures_forget_event(uint64_t event);
void captures_forget_device(int device);

// The call that began a capture for which the condition holds, if there is one.
struct past_call captures_meeting(enum change_condition condition, uint64_t stream);

struct invalidation {
  struct past_call call;
  bool is_new_in_7;
  struct past_call capture_begun_by;
};

// Invalidates what HIP 7 does when it refuses a call under that condition. False if that is nothing.
bool captures_refused(enum change_condition condition, uint64_t stream, struct invalidation invalidation);

// Of a stream's capture. For ANY_STREAM, that of the calling thread's if it has one, else of any.
#define ANY_STREAM UINT64_MAX
struct invalidation captures_invalidation(uint64_t stream);

bool captures_hold_event(uint64_t event);
