#include "cli/run/commands/commands.h"
#include "cli/run/options/arguments.h"
#include "cli/run/processes/process.h"

static int (*const commands[COMMAND_COUNT])(const struct request *request) = {
    [COMMAND_RUN] = run_command,         [COMMAND_COMPARE] = compare_command,
    [COMMAND_EXPLORE] = explore_command, [COMMAND_REPORT] = report_command,
    [COMMAND_DOCTOR] = doctor_command,
};

int main(int argc, char **argv) {
  static struct request request;
  survive_broken_pipes();
  read_arguments(argc, argv, &request);
  return commands[request.command](&request);
}
