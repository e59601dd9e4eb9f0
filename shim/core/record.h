// The record file: what one process tells `hiperr report`. docs/records.md describes it in prose.
//
// A header, then entries. An entry is appended whole when its event first happens; a repeat only raises its
// counters. Entries are numbered from 1 and refer to earlier entries only; 0 refers to none.
// A forked child starts with a copy of its parent's entries, with every counter at 0: those are no events.
#ifndef HIPERR_CORE_RECORD_H
#define HIPERR_CORE_RECORD_H

#include <stddef.h>
#include <stdint.h>

#define RECORD_MAGIC "HIPERREC"
#define RECORD_SUFFIX ".hiperr"

enum {
  RECORD_VERSION = 1,
  RECORD_ENTRY_MARKER = 0x59544e45, // lets a reader find the next entry after a damaged one
  RECORD_ALIGNMENT = 8,
  RECORD_MAX_FRAMES = 64,
  RECORD_MAX_STRING = 4096, // with its NUL; longer text is cut
  RECORD_MAX_ENTRY_BYTES = 20 << 10,
  RECORD_MAX_ENTRIES = 250000,
  RECORD_MAX_BYTES = 64 << 20,
};

struct record_header {
  char magic[8];
  uint32_t version;
  int32_t write_errno; // why events were dropped; 0 if it was one of the caps
  uint64_t dropped;    // events that could not be recorded
};

enum record_type {
  RECORD_PROCESS = 1,
  RECORD_MODULE,
  RECORD_STACK,
  RECORD_SITE,
  RECORD_FAILURE,
  RECORD_STEP,
  RECORD_ALLOCATION,
  RECORD_NOTE,
};

// These change in place, so the checksum leaves them out.
struct record_counters {
  uint64_t count;
  uint64_t repeats;
  uint64_t untracked;
};

// Followed by the type's structure, its NUL-terminated strings in the order given, and NUL padding.
struct record_entry {
  uint32_t marker;
  uint32_t checksum;
  struct record_counters counters;
  uint32_t size; // of the whole entry
  uint32_t id;
  uint32_t type;
  uint32_t reserved;
};

// The first entry. A file exists only if its process called the runtime.
// Strings: host, program, runtime library, mode ("native", "legacy" or "sticky").
struct record_process {
  int32_t pid;
  int32_t rank;               // from MPI or Slurm, else -1
  uint32_t runtime_is_sticky; // the runtime's own rule
  uint32_t reserved;
};

// Strings: absolute path, build id in hexadecimal (empty if the module has none).
struct record_module {
  uint64_t file_size; // these two tell a rebuild where there is no build id; 0 if unknown
  int64_t modified_seconds;
};

// A stack is an array of these, innermost first, starting at the caller of the wrapped function.
struct record_frame {
  uint32_t module; // 0 for generated code
  uint32_t reserved;
  uint64_t offset; // the return address, less the module's load bias
};

// A call from one stack. Strings: the function called, PYTEST_CURRENT_TEST (or empty).
struct record_site {
  uint32_t stack;
  uint32_t reserved;
};

enum record_failure_flags {
  FAILURE_UNSTORED = 1 << 0,  // returned only: no reader can get it, and it has no steps
  FAILURE_NOT_READY = 1 << 1, // recorded only once it is read, with a stack of one frame
  FAILURE_CHEVRON = 1 << 2,   // a <<<>>> launch, whose result the program cannot see
  FAILURE_INJECTED = 1 << 3,  // by HIPERR_FAIL or `hiperr explore`
  FAILURE_LIMITED = 1 << 4,   // by HIPERR_MEMORY_LIMIT
  FAILURE_PERMANENT = 1 << 5, // no device or no driver: no program could clear it
};

// A failure and its steps form a tree, in which each path is the history of some occurrences of that failure.
// Of a node's `count` occurrences, some went on to each child, and `untracked` have an unknown end.
// The rest ended there: still stored when their thread ended, unless a step on the path cleared or replaced
// them. Strings: the error's name, the kernel's mangled name (or empty).
struct record_failure {
  uint32_t site;
  int32_t error;
  uint32_t flags;
  uint32_t reserved;
  uint64_t bytes; // what the first occurrence asked for, if it is an allocation; else 0
};

enum record_step_flags {
  STEP_LEGACY_READ = 1 << 0, // the legacy rule gives this failure to the reader at `site`
  STEP_STICKY_READ = 1 << 1, // the sticky rule does
  STEP_CLEARED = 1 << 2,     // after that read, neither rule stores it
  STEP_REPLACED = 1 << 3,    // a failure at `site` took its place
  STEP_KEPT_LEGACY = 1 << 4, // the reader is in a module of HIPERR_LEGACY_FOR, and got the legacy answer
};

// `repeats` counts the further times that a history which holds this step made the same read again.
struct record_step {
  uint32_t parent; // a failure or a step
  uint32_t site;
  uint32_t flags;
  uint32_t reserved;
  uint64_t calls_later; // calls from the failure to this one, counting this one, on the first occurrence
};

// An allocation that succeeded: every one under HIPERR_EXPLORE=list, else only those too large for the
// device.
struct record_allocation {
  uint32_t site;
  uint32_t is_overcommit;
  uint64_t key;          // names this stack in HIPERR_EXPLORE, in any run of the same binaries
  uint64_t bytes;        // of the first occurrence; 0 for an array
  uint64_t device_bytes; // the device's whole memory if `bytes` exceeds it, else 0
};

// RECORD_NOTE has no structure. String: a sentence about calls that hiperr could not follow.

// Covers the entry from its `size` field to its end.
uint32_t record_checksum(const struct record_entry *entry);

#endif
