#include "shim/records/record_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>

#include "shim/base/process.h"
#include "shim/base/system.h"
#include "shim/records/mapping_guard.h"

enum { PAGE = 4096, FIRST_MAPPING = 1 << 20, MAPPING_GROWTH = 8 };

// Room for a header and an entry.
static _Alignas(RECORD_ALIGNMENT) char buffer[sizeof(struct record_header) + RECORD_MAX_ENTRY_BYTES];

static size_t encode(const struct record_content *content, size_t offset, char *start) {
  struct record_entry *entry = (struct record_entry *)start;
  char *end = content->size ? mempcpy(entry + 1, content->structure, content->size) : (char *)(entry + 1);
  for (size_t i = 0; i < RECORD_MAX_STRINGS && content->strings[i]; i++) {
    end = mempcpy(end, content->strings[i], strnlen(content->strings[i], RECORD_MAX_STRING - 1));
    *end++ = '\0';
  }
  while ((end - start) % RECORD_ALIGNMENT)
    *end++ = '\0';
  *entry = (struct record_entry){.magic = RECORD_ENTRY_MAGIC,
                                 .size = (uint32_t)(end - start),
                                 .id = (uint32_t)(offset / RECORD_ALIGNMENT),
                                 .type = content->type,
                                 .structure_size = (uint16_t)content->size,
                                 .mutable_size = record_layout_of(content->type).mutable_size};
  entry->checksum = record_checksum(entry);
  return entry->size;
}

// A larger mapping covers the whole file again. Pages past its end stay inaccessible, as tools that scan a
// process's memory would meet a SIGBUS on each word of them.
static int map_up_to(struct record_file *file, long descriptor, size_t size) {
  size_t accessible = (size + PAGE - 1) & -(size_t)PAGE;
  if (accessible <= file->accessible)
    return 0;
  size_t mapped = file->mapped;
  long start = (long)file->header;
  if (accessible > mapped) {
    mapped = mapped ? mapped * MAPPING_GROWTH : FIRST_MAPPING;
    start = system_call(SYS_mmap, 0, mapped, PROT_NONE, MAP_SHARED, descriptor);
    if (start < 0)
      return (int)-start;
    mapping_guard_add((void *)start, mapped);
    file->accessible = 0;
  }
  long result = system_call(SYS_mprotect, start + file->accessible, accessible - file->accessible,
                            PROT_READ | PROT_WRITE);
  if (result == 0) {
    file->header = (struct record_header *)start;
    file->mapped = mapped;
    file->accessible = accessible;
  }
  return (int)-result;
}

// Writes the buffer at the end. A failed write leaves no piece behind.
static int extend(struct record_file *file, size_t size) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  system_call(SYS_getrlimit, RLIMIT_FSIZE, &limit);
  if (file->size + size > limit.rlim_cur)
    return EFBIG; // the write would kill the program with SIGXFSZ
  long descriptor = system_call(SYS_open, file->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0)
    return (int)-descriptor;
  long written = system_call(SYS_pwrite64, descriptor, buffer, size, file->size);
  int error = written < 0 ? (int)-written : ENOSPC; // what a short write means
  if ((size_t)written == size)
    error = map_up_to(file, descriptor, file->size + size);
  if (error)
    system_call(SYS_ftruncate, descriptor, file->size);
  system_call(SYS_close, descriptor);
  if (!error)
    file->header->size = file->size += size;
  return error;
}

int record_file_append(struct record_file *file, const struct record_content *content, uint32_t *id) {
  size_t offset = file->size;
  size_t size = encode(content, offset, buffer);
  int error = offset + size > RECORD_MAX_BYTES ? RECORD_FILE_IS_FULL : extend(file, size);
  *id = error ? 0 : (uint32_t)(offset / RECORD_ALIGNMENT);
  return error;
}

static void make_folders_of(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    system_call(SYS_mkdir, path, 0777); // what matters is reported when the file is created
  }
}

// The lock lasts as long as the mapping, which ends with the process or its exec, and which no child
// inherits.
static void lock_for_life(long descriptor) {
  struct flock lock = {.l_type = F_WRLCK, .l_len = 1};
  system_call(SYS_fcntl, descriptor, F_OFD_SETLK, &lock);
  long mapping = system_call(SYS_mmap, 0, PAGE, PROT_NONE, MAP_SHARED, descriptor);
  if (mapping >= 0)
    system_call(SYS_madvise, mapping, PAGE, MADV_DONTFORK);
}

// Host and time keep the name apart from equal pids in other containers, and from before an exec.
int record_file_create(struct record_file *file, const struct record_content *process) {
  struct utsname system = {0};
  struct timespec now = {0};
  system_call(SYS_uname, &system);
  system_call(SYS_clock_gettime, CLOCK_REALTIME, &now);
  size_t length = (size_t)snprintf(file->path, sizeof file->path, "%s/%s.%ld.%lx%08lx", settings.record_dir,
                                   system.nodename, system_call(SYS_getpid), now.tv_sec, now.tv_nsec);
  if (length + sizeof RECORD_SUFFIX > sizeof file->path)
    return ENAMETOOLONG;
  int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
  long descriptor = system_call(SYS_open, file->path, flags, 0666);
  if (descriptor == -ENOENT) {
    make_folders_of(file->path);
    descriptor = system_call(SYS_open, file->path, flags, 0666);
  }
  if (descriptor < 0)
    return (int)-descriptor;
  lock_for_life(descriptor);
  system_call(SYS_close, descriptor);

  struct record_header *header = (struct record_header *)buffer;
  size_t size = sizeof *header + encode(process, sizeof *header, (char *)(header + 1));
  *header = (struct record_header){.magic = RECORD_MAGIC, .version = RECORD_VERSION, .size = size};
  int error = extend(file, size);

  // Only now is it named as a record file, so that a process which is killed sooner leaves no empty one. If
  // the write has failed, the empty file tells of that.
  memcpy(buffer, file->path, length + 1);
  memcpy(file->path + length, RECORD_SUFFIX, sizeof RECORD_SUFFIX);
  long renamed = system_call(SYS_rename, buffer, file->path);
  return error ? error : (int)-renamed;
}
