#include "shim/changes/follower.h"

#include <pthread.h>

#include "common/model.h"
#include "shim/base/fast_path.h"
#include "shim/base/lock.h"
#include "shim/base/thread.h"
#include "shim/changes/captures.h"
#include "shim/changes/conditions.h"
#include "shim/changes/streams.h"
#include "shim/loader/runtime.h"
#include "shim/output/notes.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// What a capture depends on, whenever it happens. None of these is in a program's inner loop.
static const int always_followed[] = {FUNCTION_hipDeviceReset,
                                      FUNCTION_hipExecutionCtxStreamCreate,
                                      FUNCTION_hipExtStreamCreateWithCUMask,
                                      FUNCTION_hipStreamBeginCapture,
                                      FUNCTION_hipStreamBeginCaptureToGraph,
                                      FUNCTION_hipStreamBeginCapture_spt,
                                      FUNCTION_hipStreamCreate,
                                      FUNCTION_hipStreamCreateWithFlags,
                                      FUNCTION_hipStreamCreateWithPriority,
                                      FUNCTION_hipStreamDestroy,
                                      FUNCTION_hipStreamEndCapture,
                                      FUNCTION_hipStreamEndCapture_spt,
                                      FUNCTION_hipThreadExchangeStreamCaptureMode};

// How further streams join a capture.
static const int followed_in_capture[] = {FUNCTION_hipEventDestroy,         FUNCTION_hipEventRecord,
                                          FUNCTION_hipEventRecordWithFlags, FUNCTION_hipEventRecord_spt,
                                          FUNCTION_hipStreamWaitEvent,      FUNCTION_hipStreamWaitEvent_spt};

static void set_slow_path_for(const struct change *change, bool is_needed) {
  if (change_is_unenforced(change, observed_runtime->traits.release))
    fast_path_disable(change->function, SLOW_PATH_CHANGES, is_needed);
}

void follower_begin(void) {
  for (size_t i = 0; i < COUNT(always_followed); i++)
    fast_path_disable(always_followed[i], SLOW_PATH_CHANGES, true);
  for (size_t i = 0; i < change_count; i++)
    if (change_table[i].condition == IF_DEFECT)
      set_slow_path_for(&change_table[i], true);
}

// Outside captures, the successful calls of all these stay in their wrappers.
static void update_slow_paths(void) {
  static _Atomic bool are_set;
  if (are_set == captures_exist())
    return;
  process_lock();
  bool wanted = captures_exist();
  for (size_t i = 0; i < COUNT(followed_in_capture); i++)
    fast_path_disable(followed_in_capture[i], SLOW_PATH_CHANGES, wanted);
  for (size_t i = 0; i < change_count; i++)
    if (is_refusal(change_table[i].after))
      set_slow_path_for(&change_table[i], wanted);
  are_set = wanted;
  process_unlock();
}

static pthread_key_t thread_end;
static bool has_thread_end;

static void end_thread(void *unused) {
  (void)unused;
  captures_forget_stream(PER_THREAD_STREAM);
  update_slow_paths();
}

static void make_thread_end(void) {
  has_thread_end = pthread_key_create(&thread_end, end_thread) == 0;
}

// The stream that the call makes capture. A thread's own stream goes when the thread ends.
static uint64_t entering_stream(const struct call *call) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  uint64_t stream = argument_stream(call, 0);
  if (stream == PER_THREAD_STREAM && pthread_once(&once, make_thread_end) == 0 && has_thread_end)
    pthread_setspecific(thread_end, &thread_end);
  return stream;
}

// The function touches neither of the runtime's error slots, but the runtime must have started. For the null
// stream it gives the current device.
static int device_of(uint64_t stream) {
  int (*get)(uint64_t stream) = (int (*)(uint64_t))runtime_export("hipGetStreamDeviceId");
  return get ? get(stream) : this_thread.device;
}

static _Atomic bool has_created_streams;

static void follow_creation(const struct call *call, bool is_non_blocking) {
  uint64_t stream = *(const uint64_t *)call_pointer(call, 0);
  has_created_streams = true;
  if (!streams_created(stream, is_non_blocking, device_of(stream)))
    notice(CAUSE_DROPPED_EVENTS, "thousands of streams exist at once, and hiperr cannot follow them all");
}

// HIP 7 does not fail for a destroyed stream, so each call that could get one must be seen before it runs.
static void expect_destroyed_streams(void) {
  static _Atomic bool is_expected;
  if (is_expected || observed_runtime->traits.release < RELEASE_7_0)
    return;
  for (size_t i = 0; i < change_count; i++)
    if (change_table[i].after == UNDEFINED)
      fast_path_disable(change_table[i].function, SLOW_PATH_DESTROYED_STREAMS, true);
  is_expected = true;
}

static void follow_reset(const struct call *call) {
  int device = has_created_streams && thread_clock() > 0 ? device_of(NULL_STREAM) : this_thread.device;
  if (has_created_streams)
    expect_destroyed_streams();
  streams_destroying_device(device, call_caller(call));
  captures_forget_device(device);
}

void follower_before(const struct call *call) {
  const unsigned *mode = call_pointer(call, 0);
  switch (call->function) {
  case FUNCTION_hipThreadExchangeStreamCaptureMode:
    if (mode && *mode <= MODE_RELAXED)
      captures_set_thread_mode(*mode);
    return;
  case FUNCTION_hipEventDestroy:
    if (captures_exist())
      captures_forget_event(call_word(call, 0));
    return;
  case FUNCTION_hipStreamDestroy:
    expect_destroyed_streams();
    streams_destroying(call_word(call, 0), call_caller(call));
    if (captures_exist() && call_word(call, 0) > PER_THREAD_STREAM)
      captures_forget_stream(call_word(call, 0));
    break;
  case FUNCTION_hipDeviceReset: follow_reset(call); break;
  default: return;
  }
  update_slow_paths();
}

static void follow_success(const struct call *call) {
  enum { NON_BLOCKING = 1 };
  switch (call->function) {
  case FUNCTION_hipStreamCreate:
  case FUNCTION_hipExtStreamCreateWithCUMask: follow_creation(call, false); break;
  case FUNCTION_hipExecutionCtxStreamCreate: follow_creation(call, true); break;
  case FUNCTION_hipStreamCreateWithFlags:
  case FUNCTION_hipStreamCreateWithPriority: follow_creation(call, call_word(call, 1) & NON_BLOCKING); break;
  case FUNCTION_hipStreamBeginCapture:
  case FUNCTION_hipStreamBeginCapture_spt:
  case FUNCTION_hipStreamBeginCaptureToGraph:
    captures_begun(entering_stream(call),
                   (uint32_t)call_word(call, call->function == FUNCTION_hipStreamBeginCaptureToGraph ? 5 : 1),
                   past_call_of(call));
    update_slow_paths();
    break;
  case FUNCTION_hipEventRecord:
  case FUNCTION_hipEventRecord_spt:
  case FUNCTION_hipEventRecordWithFlags:
    if (captures_exist())
      captures_recorded(call_word(call, 0), argument_stream(call, 1));
    break;
  case FUNCTION_hipStreamWaitEvent:
  case FUNCTION_hipStreamWaitEvent_spt: // with a flag, the wait becomes a node of the graph and joins nothing
    if (captures_exist() && !(uint32_t)call_word(call, 2))
      captures_waited(entering_stream(call), call_word(call, 1));
    break;
  default: break;
  }
}

bool call_ends_capture(const struct call *call) {
  return call->function == FUNCTION_hipStreamEndCapture || call->function == FUNCTION_hipStreamEndCapture_spt;
}

void follower_after(const struct call *call, int result) {
  if (call_ends_capture(call)) {
    captures_ended(argument_stream(call, 0), result);
    update_slow_paths();
  } else if (result == ERROR_NONE) {
    follow_success(call);
  }
}
