// The record file: what one process tells `hiperr report`. docs/dev/records.md describes it in prose.
//
// A header, then entries. An entry is appended whole when its event first happens; a repeat only raises its
// counters. Ids rise, and an entry refers to earlier entries only; 0 refers to none.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECORD_MAGIC UINT64_C(0x4345525245504948) // "HIPERREC"
#define RECORD_SUFFIX ".hiperr"
#define RECORD_MAX_BYTES (UINT64_C(2) << 30)

enum {
  RECORD_VERSION = 3,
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
  uint64_t size;       // of all that was written, so that any cut shows
  uint32_t has_exited; // the process ended itself, and not by a signal or by exec
  uint32_t exit_status;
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
  RECORD_CHANGE = 11,
  RECORD_PYTHON_FRAME,
  RECORD_KERNEL_EVENT, // these five are in kernel_records.h
  RECORD_FAULT,
  RECORD_LAUNCH,
  RECORD_WAIT,
  RECORD_REFUSAL,
  RECORD_PYTHON_CODE, // its structure has a header of its own, and no fixed size
  RECORD_TYPE_LIMIT,
};

// These change in place, so the checksum leaves them out.
struct record_counters {
  uint64_t count; // of occurrences; an event whose count is 0 did not happen
  union {
    uint64_t repeats;   // of a step: the further times that a history which holds it made the same read again
    uint64_t inherited; // of a failure: the occurrences that the process inherited through a fork
  };
  uint64_t untracked; // of both: the occurrences whose next step is unknown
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
  uint16_t mutable_size; // this much of the structure's start changes in place too
};

// The first entry. A file exists only if its process used the runtime.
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
  uint64_t start, end, bias; // where it was loaded
  uint32_t is_code_object;   // of a GPU; its path is then the name of a copy beside the record file
  uint32_t reserved;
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
  uint16_t flags;    // of python_code.h
  uint16_t position; // of the instruction in `code`
  uint32_t code;     // a RECORD_PYTHON_CODE, or 0
};

enum record_failure_flags {
  FAILURE_UNSTORED = 1 << 0,      // returned only: no reader can get it, and it has no steps
  FAILURE_NOT_READY = 1 << 1,     // recorded only once it is read, with a stack of one frame
  FAILURE_CHEVRON = 1 << 2,       // a <<<>>> launch, whose result the program cannot see
  FAILURE_INJECTED = 1 << 3,      // by HIPERR_FAIL or `hiperr explore`
  FAILURE_LIMITED = 1 << 4,       // by HIPERR_MEMORY_LIMIT
  FAILURE_PERMANENT = 1 << 5,     // no device or no driver: no program could clear it
  FAILURE_UNSEEN = 1 << 6,        // by a call that hiperr did not see, between `previous_site` and `site`
  FAILURE_FAULT = 1 << 7,         // it only repeats the RECORD_FAULT, and cannot be cleared
  FAILURE_BROKE_CAPTURE = 1 << 8, // it invalidated the capture that began at `capture_site`
  FAILURE_LAUNCH = 1 << 9,        // of a launch, so a RECORD_REFUSAL may follow
  FAILURE_NULL_POINTER = 1 << 10, // a copy, a fill or a free was given a null pointer, or an offset from one
};

// A failure and its steps form a tree, in which each path is the history of some occurrences of that failure.
// Of a node's `count` occurrences, some went on to each child, and `untracked` have an unknown end.
// The rest ended there: still stored when their thread ended, unless a step on the path cleared or replaced
// them.
// Strings: the error's name, the kernel's mangled name (or empty).
struct record_failure {
  uint32_t site;
  int32_t error;
  uint32_t flags;
  uint32_t change;        // a RECORD_CHANGE
  uint32_t previous_site; // with FAILURE_UNSEEN
  uint32_t capture_site;  // what began the stream capture that refused the call, or that was invalid
  uint64_t bytes;         // what the first occurrence asked for, if it is an allocation; else 0
};

enum record_step_flags {
  STEP_LEGACY_READ = 1 << 0, // the legacy rule gives this failure to the reader at `site`
  STEP_STICKY_READ = 1 << 1, // the sticky rule does
  STEP_CLEARED = 1 << 2,     // after that read, neither rule stores it
  STEP_REPLACED = 1 << 3,    // a failure at `site` took its place
  STEP_KEPT_LEGACY = 1 << 4, // the reader is in a module of HIPERR_LEGACY_FOR, and got the legacy answer
};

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
#define CAUSE_DIRECT_LOOKUP "direct-lookup"
#define CAUSE_NAMESPACE "namespace"
#define CAUSE_SECOND_RUNTIME "second-runtime"
#define CAUSE_DROPPED_EVENTS "dropped-events"
#define CAUSE_REFUSED "refused"
#define CAUSE_NO_CODE "no-code"
#define CAUSE_NOT_BUILT "not-built"
#define CAUSE_INTERRUPTED_KERNEL "interrupted-kernel"
#define CAUSE_NO_GPU "no-gpu"
#define CAUSE_KERNELS_SKIPPED "kernels-skipped"
#define CAUSE_SETTING "setting"
#define CAUSE_PYTHON "python"
#define CAUSE_NO_RUNTIME "no-runtime"

// What a thread has done, and is doing. Threads that do not overlap in time can share one.
struct record_thread {
  uint64_t calls; // that have returned, of any function that stores its result
  uint64_t reads;
  uint32_t running;        // function_tag of the call that is under way, or 0
  uint32_t running_site;   // that call's RECORD_SITE or RECORD_LAUNCH, if it has one
  uint64_t return_address; // of that call
  uint64_t last_node_at;   // `calls` when its history reached `last_node`
  uint32_t last_node;      // the failure or step that it counted last
  uint32_t reserved;
  uint64_t launches; // of kernels and graphs, that the runtime accepted
  char padding[16];  // keeps the next thread off this cache line
};

// What the entries of a type hold. The reader and a forked child both follow references by this.
struct record_layout {
  uint16_t size, mutable_size;
  uint16_t string_count;
  uint32_t references; // bit n is set if the structure's nth 32-bit word is an id
};

// All zero for an unknown type.
struct record_layout record_layout_of(uint32_t type);

// Covers the entry from its `size` field to its end, but for the mutable part of its structure.
uint32_t record_checksum(const struct record_entry *entry);
