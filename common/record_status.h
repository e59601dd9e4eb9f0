// How the launcher learns of records that never reach it. It is System V shared memory, as a process
// that cannot record may have no descriptor, inode or permission to spare. It reaches one host only.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RECORD_STATUS_VARIABLE "HIPERR_ROLL_CALL"

enum { RECORD_STATUS_MAX_VALUE = 48, RECORD_STATUS_MAX_FAILURES = 15 };

struct record_status_address {
  int id;
  uint64_t token; // tells it from other memory with that id; 0 if there is no launcher
};

// Any user can write here, so the launcher trusts no count and no NUL.
struct record_status {
  uint64_t token;
  _Atomic uint32_t files;         // record files created
  _Atomic uint32_t failure_count; // may exceed RECORD_STATUS_MAX_FAILURES
  struct {                        // the processes that could not record
    int32_t pid;
    int32_t error;
    char program[256];
  } failures[RECORD_STATUS_MAX_FAILURES];
};

// For the launcher, which puts `value` into RECORD_STATUS_VARIABLE. NULL with errno if it cannot be made.
struct record_status *record_status_open(char value[RECORD_STATUS_MAX_VALUE]);
void record_status_close(struct record_status *status);

bool record_status_parse(const char *value, struct record_status_address *address);

// For a process, at its start. The memory then stays in reach if the process enters a sandbox, until it
// execs.
void record_status_join(struct record_status_address address);

// The rest is safe in a signal handler and after vfork.

// Whether a program that was started now could join.
bool record_status_can_be_joined(struct record_status_address address);

// These do nothing unless the process has joined. An error of 0 means that the program, which is about to
// start, can reach neither the record folder nor this memory.
void record_status_add_file(void);
void record_status_add_failure(const char *program, int error);
