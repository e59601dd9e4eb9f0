// Parses one process's records, keeping all that is readable. Nothing in the bytes is trusted.
#pragma once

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
  };
  uint32_t body_size; // a type with a header of its own must check it
  uint32_t frame_count;
  const char *text[RECORD_MAX_STRINGS]; // never NULL
};

enum record_state { RECORDS_WHOLE, RECORDS_TRUNCATED, RECORDS_DAMAGED, RECORDS_TOO_NEW, RECORDS_FOREIGN };

struct record_coverage {
  bool is_known;  // version 1 does not count
  uint64_t calls; // with the failures and the reads
  uint64_t failures;
  uint64_t reads;
};

// The site of each failure, step and allocation is present, and so is each step's parent, and whatever an
// entry of another type refers to. Any other reference may lead nowhere.
struct record_file {
  enum record_state state;
  struct record_header header;
  GArray *entries; // struct entry, by rising id
  struct record_coverage coverage;
  GPtrArray *running_calls; // the names of the functions that threads were inside, each once
  bool has_exited; // its process reached exit(), and not only _exit, exec or a signal; true in version 1
  int exit_status; // what it gave to exit(); 0 if that is unknown
  bool is_running; // its process was alive when folder_read opened the file
};

// `bytes` is aligned as by malloc, and outlives the result.
struct record_file record_file_parse(const char *bytes, size_t size);
void record_file_clear(struct record_file *file);

// NULL if there is no such entry of that type.
const struct entry *record_file_entry(const struct record_file *file, uint32_t id, enum record_type type);
// The failure or step that a step continues.
const struct entry *record_file_parent(const struct record_file *file, const struct record_step *step);
