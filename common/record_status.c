#include "common/record_status.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <unistd.h>

static struct record_status *attach(int id) {
  void *status = shmat(id, NULL, 0);
  return (intptr_t)status == -1 ? NULL : status;
}

struct record_status *record_status_open(char value[RECORD_STATUS_MAX_VALUE]) {
  uint64_t token = 0;
  int id =
      getrandom(&token, sizeof token, 0) < 0 ? -1 : shmget(IPC_PRIVATE, sizeof(struct record_status), 0666);
  if (id < 0)
    return NULL;
  struct record_status *status = attach(id);
  shmctl(id, IPC_RMID, NULL); // it lasts while the launcher has it attached, however that ends
  if (!status)
    return NULL;
  status->token = token | 1;
  snprintf(value, RECORD_STATUS_MAX_VALUE, "%d:%" PRIu64, id, status->token);
  return status;
}

void record_status_close(struct record_status *status) {
  shmdt(status);
}

bool record_status_parse(const char *value, struct record_status_address *address) {
  char *end = NULL;
  address->id = (int)strtol(value, &end, 10);
  address->token = *end == ':' ? strtoull(end + 1, &end, 10) : 0;
  return address->token && !*end;
}

static struct record_status *attach_checked(struct record_status_address address) {
  struct record_status *status = address.token ? attach(address.id) : NULL;
  if (!status || status->token == address.token)
    return status;
  shmdt(status);
  return NULL;
}

static struct record_status *joined;

void record_status_join(struct record_status_address address) {
  joined = attach_checked(address);
}

bool record_status_can_be_joined(struct record_status_address address) {
  struct record_status *status = attach_checked(address);
  return status && shmdt(status) == 0;
}

void record_status_add_file(void) {
  if (joined)
    joined->files++;
}

void record_status_add_failure(const char *program, int error) {
  uint32_t index = joined ? joined->failure_count++ : RECORD_STATUS_MAX_FAILURES;
  if (index >= RECORD_STATUS_MAX_FAILURES)
    return;
  joined->failures[index].pid = getpid();
  joined->failures[index].error = error;
  memcpy(joined->failures[index].program, program, strnlen(program, sizeof joined->failures->program - 1));
}
