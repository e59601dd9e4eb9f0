// How the launcher learns of records that never reach it. The roll is System V shared memory, as a process
// that cannot record may have no descriptor, inode or permission to spare. It reaches one host only.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ROLL_CALL_VARIABLE "HIPERR_ROLL_CALL"

enum { ROLL_CALL_MAX_VALUE = 48, ROLL_CALL_MAX_ABSENT = 15 };

struct roll_call_address {
  int id;
  uint64_t token; // tells the roll from other memory with that id; 0 if there is no launcher
};

// Any user can write here, so the launcher trusts no count and no NUL.
struct roll_call {
  uint64_t token;
  _Atomic uint32_t files;        // record files created
  _Atomic uint32_t absent_count; // may exceed ROLL_CALL_MAX_ABSENT
  struct {
    int32_t pid;
    int32_t error;
    char program[256];
  } absent[ROLL_CALL_MAX_ABSENT];
};

// For the launcher, which puts `value` into ROLL_CALL_VARIABLE. NULL with errno if there can be no roll.
struct roll_call *roll_call_open(char value[ROLL_CALL_MAX_VALUE]);
void roll_call_close(struct roll_call *roll);

bool roll_call_parse(const char *value, struct roll_call_address *address);

// For a process. Both are safe in a signal handler and after vfork, and do nothing without a launcher.
void roll_call_report_file(struct roll_call_address address);
void roll_call_report_absent(struct roll_call_address address, const char *program, int error);
