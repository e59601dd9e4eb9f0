#include "common/roll_call.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <unistd.h>

static struct roll_call *attach(int id) {
  void *roll = shmat(id, NULL, 0);
  return (intptr_t)roll == -1 ? NULL : roll;
}

struct roll_call *roll_call_open(char value[ROLL_CALL_MAX_VALUE]) {
  uint64_t token = 0;
  int id = getrandom(&token, sizeof token, 0) < 0 ? -1 : shmget(IPC_PRIVATE, sizeof(struct roll_call), 0666);
  if (id < 0)
    return NULL;
  struct roll_call *roll = attach(id);
  shmctl(id, IPC_RMID, NULL); // it lasts while the launcher has it attached, however that ends
  if (!roll)
    return NULL;
  roll->token = token | 1;
  snprintf(value, ROLL_CALL_MAX_VALUE, "%d:%" PRIu64, id, roll->token);
  return roll;
}

void roll_call_close(struct roll_call *roll) {
  shmdt(roll);
}

bool roll_call_parse(const char *value, struct roll_call_address *address) {
  char *end = NULL;
  address->id = (int)strtol(value, &end, 10);
  address->token = *end == ':' ? strtoull(end + 1, &end, 10) : 0;
  return address->token && !*end;
}

// Without a program, the report is of a file.
static void report(struct roll_call_address address, const char *program, int error) {
  int saved_errno = errno;
  struct roll_call *roll = address.token ? attach(address.id) : NULL;
  if (roll && roll->token == address.token) {
    uint32_t index = program ? roll->absent_count++ : roll->files++;
    if (program && index < ROLL_CALL_MAX_ABSENT) {
      roll->absent[index].pid = getpid();
      roll->absent[index].error = error;
      memcpy(roll->absent[index].program, program, strnlen(program, sizeof roll->absent->program - 1));
    }
  }
  if (roll)
    shmdt(roll);
  errno = saved_errno;
}

void roll_call_report_file(struct roll_call_address address) {
  report(address, NULL, 0);
}

void roll_call_report_absent(struct roll_call_address address, const char *program, int error) {
  report(address, program, error);
}
