#include "shim/python/objects.h"

#include <string.h>
#include <sys/uio.h>

#include "common/hash.h"

enum { MAX_DATA_BYTES = 64 << 20 };

void python_read_through_kernel(struct python_reader *reader, uintptr_t address, void *into, size_t size) {
  struct iovec to = {into, size}, from = {(void *)address, size};
  reader->failed = reader->failed || process_vm_readv(reader->pid, &to, 1, &from, 1, 0) != (ssize_t)size;
  if (reader->failed)
    memset(into, 0, size);
}

bool python_has_type(struct python_reader *reader, uintptr_t object, const char *name) {
  char actual[32];
  uintptr_t type = python_word(reader, object + OBJECT_TYPE);
  python_read(reader, python_word(reader, type + TYPE_NAME), actual, strlen(name) + 1);
  return memcmp(actual, name, strlen(name) + 1) == 0;
}

static struct python_data data_of(struct python_reader *reader, uintptr_t object, size_t offset,
                                  unsigned width) {
  size_t length = python_word(reader, object + OBJECT_SIZE);
  reader->failed |= length > MAX_DATA_BYTES;
  return (struct python_data){object + offset, reader->failed ? 0 : length * width, width};
}

struct python_data python_bytes(struct python_reader *reader, uintptr_t object) {
  return data_of(reader, object, BYTES_DATA, 1);
}

struct python_data python_text(struct python_reader *reader, uintptr_t object) {
  enum { COMPACT = 1 << 5, ASCII = 1 << 6 };
  uint8_t state = python_byte(reader, object + TEXT_STATE);
  unsigned width = state >> 2 & 7;
  if (!(state & COMPACT) || (width != 1 && width != 2 && width != 4))
    return (struct python_data){object, 0, 1}; // a subclass of str keeps its characters elsewhere
  const struct python_layout *layout = reader->layout;
  return data_of(reader, object, state & ASCII ? layout->object.ascii_data : layout->object.compact_data,
                 width);
}

static size_t take(struct python_reader *reader, struct python_data *data, void *into, size_t capacity) {
  size_t size = data->size < capacity ? data->size : capacity;
  python_read(reader, data->start, into, size);
  data->start += size;
  data->size -= size;
  return size;
}

static uint64_t hash_words(uint64_t hash, const uint8_t *bytes, size_t size) {
  uint64_t word = 0;
  for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
    memcpy(&word, bytes, sizeof word);
    hash = hash_word(hash, word);
  }
  return hash_bytes(hash, bytes, size);
}

uint64_t python_hash(struct python_reader *reader, uint64_t hash, struct python_data data) {
  hash = hash_word(hash, data.size);
  if (!reader->pid)
    return hash_words(hash, (const uint8_t *)data.start, data.size);
  uint8_t buffer[1024];
  while (data.size && !reader->failed)
    hash = hash_words(hash, buffer, take(reader, &data, buffer, sizeof buffer));
  return hash;
}

int32_t python_next(struct python_stream *stream) {
  if (stream->at == stream->filled) {
    stream->filled = take(stream->reader, &stream->rest, stream->buffer, sizeof stream->buffer);
    stream->at = 0;
  }
  if (!stream->filled || stream->reader->failed)
    return -1;
  int32_t value = 0;
  memcpy(&value, stream->buffer + stream->at, stream->rest.width);
  stream->at += stream->rest.width;
  return value;
}

// The C library's conversions depend on the program's locale.
static char *append_utf8(char *at, int32_t character) {
  bool is_escaped_byte = character >= 0xdc80 && character <= 0xdcff;
  int trailing = is_escaped_byte ? 0 : (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  *at++ = (char)((trailing ? 0xff80 >> trailing : 0) | character >> 6 * trailing);
  while (trailing--)
    *at++ = (char)(0x80 | (character >> 6 * trailing & 0x3f));
  return at;
}

void python_copy_text(struct python_reader *reader, uintptr_t object, char *into, size_t capacity) {
  struct python_stream text = {.reader = reader, .rest = python_text(reader, object)};
  const char *end = into + capacity - sizeof "\U0010ffff";
  for (int32_t character; into <= end && (character = python_next(&text)) > 0;)
    into = append_utf8(into, character);
  *into = '\0';
}
