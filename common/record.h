// The record file: what one process tells `hiperr report`. docs/dev/records.md describes it in prose.
//
// A header, then entries. An entry is appended whole when its event first happens; a repeat only raises its
// counters. Ids rise, and an entry refers to earlier entries only; 0 refers to none. An entry with a count of
// 0 is no event. Version 2 only adds to version 1, in which the additions are 0.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECORD_MAGIC UINT64_C(0x4345525245504948) // "HIPERREC"
#define RECORD_SUFFIX ".hiperr"
#define RECORD_MAX_BYTES (UINT64_C(2) << 30)

enum {
  RECORD_VERSION = 2,
  RECORD_ENTRY_MAGIC = 0x59544e45, // lets a reader find the next entry after a damaged one
  RECORD_ALIGNMENT = 8,
  RECORD_MAX_FRAMES = 64,
  RECORD_MAX_STRING = 4096, // with its NUL; longer text is cut
  RECORD_MAX_ENTRY_BYTES = 20 << 10,
  RECORD_MAX_STRINGS = 4,
};

struct record_header {
  uint64_t magic;
  uint32_t version;
  int32_t write_errno; // why events were dropped; 0 if the file reached its cap
  uint64_t dropped;    // events that could not be recorded
  uint64_t size;       // of all that was written, so that any cut shows; version 1 ends before this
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
  RECORD_THREAD,
  RECORD_SHARE,
  RECORD_CHANGE, // its structure has a header of its own
  RECORD_PYTHON_FRAME,
};

// These change in place, so the checksum leaves them out.
struct record_counters {
  uint64_t count;
  uint64_t repeats;
  uint64_t untracked;
};

// What the counters of a RECORD_THREAD mean. Threads that do not overlap in time can share one.
struct record_tally {
  uint64_t calls; // that have returned, of any function that stores its result
  uint64_t reads;
  uint32_t running; // function_tag of the call that is under way, or 0
  uint32_t reserved;
};

// Followed by the type's structure, its NUL-terminated strings in the order given, and NUL padding.
struct record_entry {
  uint32_t magic;
  uint32_t checksum;
  struct record_counters counters;
  uint32_t size; // of the whole entry
  uint32_t id;
  uint32_t type;
  uint16_t structure_size;
  uint16_t references; // bit n is set if the structure's nth 32-bit word is an id
};

#define REFERENCE(structure, field) (1U << offsetof(structure, field) / sizeof(uint32_t))

// The first entry. A file exists only if its process used the runtime. At exit(), its count becomes 1 and
// its repeats the status.
// Strings: host, program, runtime library, mode ("native", "legacy" or "sticky").
struct record_process {
  int32_t pid;
  int32_t rank;               // from MPI or a job scheduler, else -1
  uint32_t runtime_is_sticky; // the runtime's own rule
  uint32_t release;           // enum release of runtime_rule.h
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
  uint32_t python; // the innermost Python frame
};

// Stacks share their outer frames. Strings: the file, the function.
struct record_python_frame {
  uint32_t caller; // another such frame
  uint32_t line;
  uint32_t flags; // of python_flags.h
  uint32_t reserved;
};

enum record_failure_flags {
  FAILURE_UNSTORED = 1 << 0,  // returned only: no reader can get it, and it has no steps
  FAILURE_NOT_READY = 1 << 1, // recorded only once it is read, with a stack of one frame
  FAILURE_CHEVRON = 1 << 2,   // a <<<>>> launch, whose result the program cannot see
  FAILURE_INJECTED = 1 << 3,  // by HIPERR_FAIL or `hiperr explore`
  FAILURE_LIMITED = 1 << 4,   // by HIPERR_MEMORY_LIMIT
  FAILURE_PERMANENT = 1 << 5, // no device or no driver: no program could clear it
  FAILURE_UNSEEN = 1 << 6,    // by a call that hiperr did not see, between `previous_site` and `site`
};

// A failure and its steps form a tree, in which each path is the history of some occurrences of that failure.
// Of a node's `count` occurrences, some went on to each child, and `untracked` have an unknown end.
// The rest ended there: still stored when their thread ended, unless a step on the path cleared or replaced
// them. A failure's `repeats` are those of its occurrences that the process inherited through a fork.
// Strings: the error's name, the kernel's mangled name (or empty).
struct record_failure {
  uint32_t site;
  int32_t error;
  uint32_t flags;
  union {
    uint32_t change;        // a RECORD_CHANGE
    uint32_t previous_site; // with FAILURE_UNSEEN
  };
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

// An allocation that succeeded: every one under HIPERR_EXPLORE, else only those too large for the
// device.
struct record_allocation {
  uint32_t site;
  uint32_t is_overcommit;
  uint64_t key;          // names this stack in HIPERR_EXPLORE, in any run of the same binaries
  uint64_t bytes;        // of the first occurrence; 0 for an array
  uint64_t device_bytes; // the device's whole memory if `bytes` exceeds it, else 0
};

// RECORD_NOTE has no structure. Strings: a sentence for the user, and one of these causes.
#define CAUSE_UNKNOWN_FUNCTION "unknown-function"
#define CAUSE_DEEPBIND "deepbind"
#define CAUSE_SECOND_RUNTIME "second-runtime"
#define CAUSE_REFUSED "refused"
#define CAUSE_NO_GPU "no-gpu"
#define CAUSE_KERNELS_SKIPPED "kernels-skipped"
#define CAUSE_SETTING "setting"
#define CAUSE_PYTHON "python"
#define CAUSE_NO_RUNTIME "no-runtime"

// Whether a note with this cause means that calls went unfollowed.
bool record_cause_is_gap(const char *cause);

// The structure of a RECORD_THREAD and of a RECORD_SHARE. The counters of a share are part of its entry's: a
// thread that repeats an event counts it there, where it contends with no other.
struct record_share {
  uint32_t entry; // 0 for a thread
  uint32_t owner;
  char apart[72]; // keeps the next counters off this cache line
};

// Covers the entry from its `size` field to its end.
uint32_t record_checksum(const struct record_entry *entry);
