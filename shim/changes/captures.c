#include "shim/changes/captures.h"

#include <stdatomic.h>

#include "common/model.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/thread.h"
#include "shim/changes/arguments.h"
#include "shim/changes/streams.h"
#include "shim/output/notes.h"

enum { MAX_CAPTURING = 1024, ERROR_CAPTURE_UNJOINED = 904 };

// A stream that began a capture, or joined one by waiting for its event.
struct capturing {
  uint64_t stream; // as by key_of
  uint64_t serial;
  uint64_t parent; // the serial of the stream that it joined; 0 if it began the capture
  uint64_t thread; // that began it
  enum capture_mode mode;
  int device;
  bool is_blocking;
  bool is_open; // begun on this stream, and not yet ended: only such a capture restricts other calls
  struct past_call begun_by;
  struct invalidation invalidation;
};

// Guarded by process_lock.
static struct capturing streams[MAX_CAPTURING];
static _Atomic size_t count;
static struct map events = {.value_size = sizeof(uint64_t)}; // the serial of the stream that captured each

static _Atomic uint64_t last_serial;
static THREAD_LOCAL uint64_t thread_serial;
static THREAD_LOCAL enum capture_mode thread_mode;

static uint64_t own_serial(void) {
  if (!thread_serial)
    thread_serial = ++last_serial;
  return thread_serial;
}

// Each thread's own stream gets an odd key, which no handle is.
static uint64_t key_of(uint64_t stream) {
  return stream == PER_THREAD_STREAM ? 2 * own_serial() + 1 : stream;
}

static struct capturing *find(uint64_t stream) {
  for (struct capturing *each = streams; each < streams + count; each++)
    if (each->stream == key_of(stream))
      return each;
  return NULL;
}

static struct capturing *with_serial(uint64_t serial) {
  for (struct capturing *each = streams; each < streams + count; each++)
    if (each->serial == serial)
      return each;
  return NULL;
}

static struct capturing *capturer_of(uint64_t event) {
  const uint64_t *serial = map_find(&events, event);
  return serial ? with_serial(*serial) : NULL;
}

static bool is_active(const struct capturing *stream) {
  return !stream->invalidation.call.caller.return_address;
}

bool captures_exist(void) {
  return count != 0;
}

void captures_set_thread_mode(enum capture_mode mode) {
  thread_mode = mode;
}

static bool is_orphan(void *serial, void *unused) {
  (void)unused;
  return !with_serial(*(uint64_t *)serial);
}

// Takes along the streams that joined it.
static void forget(struct capturing *stream) {
  if (!stream)
    return;
  *stream = streams[--count];
  for (size_t i = 0; i < count;)
    if (streams[i].parent && !with_serial(streams[i].parent)) {
      streams[i] = streams[--count];
      i = 0;
    } else {
      i++;
    }
  map_remove_if(&events, is_orphan, NULL);
}

void captures_forget_stream(uint64_t stream) {
  process_lock();
  forget(find(stream));
  process_unlock();
}

void captures_forget_event(uint64_t event) {
  process_lock();
  map_remove(&events, event);
  process_unlock();
}

void captures_forget_device(int device) {
  process_lock();
  for (size_t i = 0; i < count;)
    if (streams[i].device == device) {
      forget(&streams[i]);
      i = 0;
    } else {
      i++;
    }
  process_unlock();
}

// A stream that hiperr did not see made, as the null stream, is taken to be the current device's.
static int device_of(uint64_t stream) {
  return stream_device(stream, this_thread.device);
}

// What must be found out before the lock is taken.
static struct capturing describe(uint64_t stream) {
  return (struct capturing){.stream = key_of(stream),
                            .serial = ++last_serial,
                            .thread = own_serial(),
                            .device = device_of(stream),
                            .is_blocking = stream_is_blocking(stream)};
}

// A stream that was left invalidated keeps its events, and the streams that joined it.
static void put(uint64_t stream, struct capturing capturing) {
  struct capturing *known = find(stream);
  if (known) {
    capturing.serial = known->serial;
    *known = capturing;
  } else if (count < MAX_CAPTURING) {
    streams[count++] = capturing;
  }
}

static void give_notice_if_full(void) {
  if (count == MAX_CAPTURING)
    notice(CAUSE_DROPPED_EVENTS, "%d streams capture at once, and hiperr can follow no more", MAX_CAPTURING);
}

void captures_begun(uint64_t stream, enum capture_mode mode, struct past_call call) {
  struct capturing begun = describe(stream);
  begun.mode = mode;
  begun.is_open = true;
  begun.begun_by = call;
  process_lock();
  put(stream, begun);
  process_unlock();
  give_notice_if_full();
}

void captures_recorded(uint64_t event, uint64_t stream) {
  process_lock();
  const struct capturing *capturing = find(stream);
  uint64_t *serial = capturing && is_active(capturing) ? map_insert(&events, event) : NULL;
  if (serial)
    *serial = capturing->serial;
  else if (capturing != capturer_of(event))
    map_remove(&events, event);
  process_unlock();
}

void captures_waited(uint64_t stream, uint64_t event) {
  if (stream == NULL_STREAM)
    return;
  struct capturing joined = describe(stream);
  process_lock();
  const struct capturing *parent = capturer_of(event);
  const struct capturing *known = find(stream);
  if (parent && parent != known && (!known || known->parent)) {
    joined.parent = parent->serial;
    joined.begun_by = parent->begun_by;
    put(stream, joined);
  }
  process_unlock();
  give_notice_if_full();
}

void captures_ended(uint64_t stream, int result) {
  process_lock();
  struct capturing *ended = find(stream);
  if (result == ERROR_NONE)
    forget(ended);
  else if (ended && (result == ERROR_CAPTURE_INVALIDATED || result == ERROR_CAPTURE_UNJOINED))
    ended->is_open = false; // the runtime leaves the stream's status as it is
  process_unlock();
}

bool captures_hold_event(uint64_t event) {
  process_lock();
  bool is_held = capturer_of(event) != NULL;
  process_unlock();
  return is_held;
}

static bool is_own(const struct capturing *capture) {
  return capture->is_open && capture->mode != MODE_RELAXED && capture->thread == own_serial();
}

static bool is_global(const struct capturing *capture) {
  return capture->is_open && capture->mode == MODE_GLOBAL;
}

static bool is_open(const struct capturing *capture) {
  return capture->is_open;
}

static bool binds_as_own(const struct capturing *capture) {
  return thread_mode != MODE_RELAXED && is_own(capture);
}

static bool binds_as_global(const struct capturing *capture) {
  return thread_mode == MODE_GLOBAL && is_global(capture);
}

typedef bool capture_test(const struct capturing *capture);

static bool any(capture_test *test) {
  for (struct capturing *each = streams; each < streams + count; each++)
    if (test(each))
      return true;
  return false;
}

// The runtime keeps the thread's own captures in one list, and the global ones in another. It tests one list
// and then the other, and invalidates only the captures of the first that is not empty.
static bool is_in_first_list(const struct capturing *capture, capture_test *first, capture_test *second) {
  return any(first) ? first(capture) : second(capture);
}

static bool blocks_null_stream(const struct capturing *capture) {
  return capture->is_blocking && is_active(capture);
}

static bool meets(const struct capturing *capture, enum change_condition condition, uint64_t stream,
                  int device) {
  const struct capturing *subject = find(stream);
  switch (condition) {
  case IF_UNSAFE_CAPTURE: return is_in_first_list(capture, binds_as_own, binds_as_global);
  case IF_UNSAFE_CAPTURE_ON_STREAM:
    return stream != NULL_STREAM && is_in_first_list(capture, binds_as_global, binds_as_own);
  case IF_STRICT_CAPTURE: return is_own(capture) || is_global(capture);
  case IF_ANY_CAPTURE: return capture->is_open;
  case IF_STREAM_CAPTURES: return capture == subject;
  case IF_STREAM_INVALIDATED: return capture == subject && !is_active(capture);
  case IF_EVENT_CAPTURED: return capture == capturer_of(stream) && is_active(capture);
  case IF_NULL_STREAM_IMPLICIT: return stream == NULL_STREAM && blocks_null_stream(capture) && any(is_open);
  case IF_NULL_STREAM_QUESTION: return stream == NULL_STREAM && blocks_null_stream(capture);
  case IF_BESIDE_BLOCKING_CAPTURE:
    return blocks_null_stream(capture) && capture->device == device && !(subject && is_active(subject));
  default: return false;
  }
}

struct past_call captures_meeting(enum change_condition condition, uint64_t stream) {
  int device = condition == IF_BESIDE_BLOCKING_CAPTURE ? device_of(stream) : 0;
  struct past_call begun_by = {0};
  process_lock();
  for (struct capturing *each = streams; each < streams + count; each++)
    if (!begun_by.caller.return_address && meets(each, condition, stream, device))
      begun_by = each->begun_by;
  process_unlock();
  return begun_by;
}

bool captures_refused(enum change_condition condition, uint64_t stream, struct invalidation invalidation) {
  static const bool invalidates[] = {
#define CONDITION(name, word, does_invalidate, ...) does_invalidate,
#include "common/tables/change_conditions.def"
  };
  if (!invalidates[condition])
    return false;
  bool has_invalidated = false;
  enum change_condition victims = condition == IF_NULL_STREAM_IMPLICIT ? IF_ANY_CAPTURE : condition;
  process_lock();
  for (struct capturing *each = streams; each < streams + count; each++)
    if (is_active(each) && meets(each, victims, stream, 0)) {
      each->invalidation = invalidation;
      each->invalidation.capture_begun_by = each->begun_by;
      has_invalidated = true;
    }
  process_unlock();
  return has_invalidated;
}

struct invalidation captures_invalidation(uint64_t stream) {
  process_lock();
  const struct capturing *found = find(stream);
  for (struct capturing *each = streams; each < streams + count; each++)
    if (stream == ANY_STREAM && !is_active(each) &&
        (!found || (each->is_open && each->thread == own_serial())))
      found = each;
  struct invalidation invalidation = found ? found->invalidation : (struct invalidation){0};
  process_unlock();
  return invalidation;
}
