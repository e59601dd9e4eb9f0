// Parses one process's records, keeping all that is readable. Nothing in the bytes is trusted.
#pragma once

#include "common/changes.h"
#include "common/kernel_records.h"
#include "common/record.h"

#include <glib.h>
#include <stdbool.h>

// Where each type keeps its strings in `text`.
enum { PROCESS_HOST, PROCESS_PROGRAM, PROCESS_RUNTIME, PROCESS_MODE };
enum { MODULE_PATH, MODULE_BUILD_ID };
enum { SITE_CALL, SITE_PYTEST };
enum { PYTHON_FILE, PYTHON_FUNCTION };
enum { FAILURE_ERROR_NAME, FAILURE_KERNEL };
enum { NOTE_SENTENCE, NOTE_CAUSE };
enum { EVENT_KERNEL, EVENT_TEXT };
enum { FAULT_ERROR_NAME };
enum { LAUNCH_KERNEL_NAME };
enum { REFUSAL_REASON };

struct entry {
  uint32_t id;
  enum record_type type;
  struct record_counters counters;
  union {
    const void *body;
    const struct record_process *process;
    const struct record_module *module;
    const struct record_frame *frames;
    const struct record_site *site;
    const struct record_python_frame *python_frame;
    const struct record_failure *failure;
    const struct record_step *step;
    const struct record_allocation *allocation;
    const struct record_change *change;
    const struct record_kernel_event *event;
    const struct record_fault *fault;
    const struct record_launch *launch;
    const struct record_wait *wait;
    const struct record_refusal *refusal;
  };
  uint32_t body_size;
  // Of a failure or a step: the occurrences after which their thread made no other call, in a process that
  // did not exit. It may have been killed before it could handle them.
  uint32_t interrupted;
  uint32_t frame_count;
  const char *text[RECORD_MAX_STRINGS]; // never NULL
};

enum record_state { RECORDS_WHOLE, RECORDS_TRUNCATED, RECORDS_DAMAGED, RECORDS_TOO_NEW, RECORDS_FOREIGN };

struct record_coverage {
  uint64_t calls; // with the failures and the reads; all but `failures` may be COUNT_UNKNOWN
  uint64_t failures;
  uint64_t reads;
  uint64_t launches; // of kernels and graphs
};

// A call that a thread was inside.
struct running_call {
  const char *name;
  uint32_t site;      // 0 if its caller is unknown
  const char *kernel; // mangled; NULL unless it is a launch whose kernel is known
};

// The site of each failure, step, allocation and launch is present, and so is each step's parent. Any other
// reference may lead nowhere.
struct record_file {
  enum record_state state;
  struct record_header header;
  GArray *entries; // struct entry, by rising id
  struct record_coverage coverage;
  GArray *running;   // struct running_call, one for each thread that was inside one
  bool has_exited;   // its process ended itself, and not by a signal or by exec
  int exit_status;   // 0 if it is unknown
  bool is_running;   // its process was alive when the file was loaded
  GPtrArray *memory; // what is freed with it
};

// For the current format. `bytes` is aligned as by malloc, and outlives the result.
struct record_file record_file_parse(const char *bytes, size_t size);
void record_file_clear(struct record_file *file);

// Adds an entry that the bytes do not hold, and gives its id, or 0. Pointers to entries do not survive it.
uint32_t record_file_derive_entry(struct record_file *file, enum record_type type, const void *body,
                                  size_t size, const char *text);

// Gives where the next entry with the right checksum starts, or `size`. `*bad_checksums` counts those passed
// over.
size_t record_next_entry(const char *bytes, size_t at, size_t size,
                         uint32_t (*checksum)(const struct record_entry *), size_t *bad_checksums);

// NULL if there is no such entry of that type.
const struct entry *record_file_entry(const struct record_file *file, uint32_t id, enum record_type type);
// The failure or step that a step continues.
const struct entry *record_file_parent(const struct record_file *file, const struct record_step *step);

// The process's RECORD_FAULT, or NULL.
const struct entry *record_file_fault(const struct record_file *file);
// The RECORD_REFUSAL of a failure, or NULL.
const struct entry *record_file_refusal(const struct record_file *file, const struct entry *failure);
// The RECORD_LAUNCH entries that were not known to have ended well, newest first. The caller frees the array.
GPtrArray *record_file_suspects(const struct record_file *file);
