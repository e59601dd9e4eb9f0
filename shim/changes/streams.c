#include "shim/changes/streams.h"

#include <stdatomic.h>

#include "common/hash.h"

// A stream is in one of the PROBES buckets from its home on. A destroyed one stays until its address or its
// bucket is needed again. If all of them hold live streams, a new one is unknown.
enum { BUCKET_BITS = 13, BUCKETS = 1 << BUCKET_BITS, PROBES = 32 };

static struct stream {
  _Atomic uint64_t handle;
  _Atomic uintptr_t destroyed_at;
  _Atomic int destroying_function;
  _Atomic short device;
  _Atomic bool is_non_blocking;
} streams[BUCKETS];

static struct stream *bucket_for(uint64_t handle, unsigned probe) {
  return &streams[((hash_word(0, handle) >> (64 - BUCKET_BITS)) + probe) % BUCKETS];
}

static struct stream *find(uint64_t handle) {
  for (unsigned probe = 0; handle && probe < PROBES; probe++)
    if (bucket_for(handle, probe)->handle == handle)
      return bucket_for(handle, probe);
  return NULL;
}

// Whoever takes the destroyer out of a bucket owns that bucket.
static bool revive(struct stream *stream) {
  return atomic_exchange(&stream->destroyed_at, 0) != 0;
}

static struct stream *claim(uint64_t handle) {
  struct stream *stream = find(handle);
  if (stream && (revive(stream) || stream->handle == handle))
    return stream;
  for (unsigned probe = 0; probe < PROBES; probe++)
    if (atomic_compare_exchange_strong(&bucket_for(handle, probe)->handle, &(uint64_t){0}, handle))
      return bucket_for(handle, probe);
  for (unsigned probe = 0; probe < PROBES; probe++)
    if (revive(bucket_for(handle, probe)))
      return bucket_for(handle, probe);
  return NULL;
}

bool streams_created(uint64_t handle, bool is_non_blocking, int device) {
  struct stream *stream = claim(handle);
  if (stream) {
    stream->handle = handle;
    stream->is_non_blocking = is_non_blocking;
    stream->device = (short)device;
  }
  return stream != NULL;
}

static void mark(struct stream *stream, struct caller caller) {
  if (stream && stream->handle && !stream->destroyed_at) {
    stream->destroying_function = caller.function;
    stream->destroyed_at = caller.return_address;
  }
}

void streams_destroying(uint64_t handle, struct caller caller) {
  mark(find(handle), caller);
}

void streams_destroying_device(int device, struct caller caller) {
  for (size_t i = 0; i < BUCKETS; i++)
    if (streams[i].device == device)
      mark(&streams[i], caller);
}

bool stream_is_blocking(uint64_t handle) {
  const struct stream *stream = find(handle);
  return !stream || !stream->is_non_blocking;
}

int stream_device(uint64_t handle, int if_unknown) {
  const struct stream *stream = find(handle);
  return stream ? stream->device : if_unknown;
}

struct caller stream_destroyer(uint64_t handle) {
  const struct stream *stream = find(handle);
  if (!stream)
    return (struct caller){0};
  return (struct caller){.function = stream->destroying_function, .return_address = stream->destroyed_at};
}
