// The commands, options and exit statuses, as the tables that yield the parser, --help, the manual and the
// completion.
#pragma once

#include "cli/analysis/findings/report_options.h"
#include "common/settings.h"

enum command { COMMAND_RUN, COMMAND_COMPARE, COMMAND_EXPLORE, COMMAND_REPORT, COMMAND_DOCTOR, COMMAND_COUNT };

struct command_info {
  const char *name;
  const char *operands;
  const char *summary;
  const char *details;
};
extern const struct command_info command_table[COMMAND_COUNT];

// What a command line asks for.
struct request {
  enum command command;
  char **operands;
  struct settings settings;
  struct report_options report;
  const char *soft_gpu; // its target as given, which may be ""; NULL without the software GPU
  bool races;
  const char *runtime, *against; // as given; NULL if not
  double timeout;                // in seconds; 0 if none is given
  int jobs;
  int max_runs;
};
enum { DEFAULT_MAX_RUNS = 100, MAX_JOBS = 256 };

enum flag_group { GROUP_LAUNCH, GROUP_REPORT, GROUP_SETTINGS, GROUP_COUNT };
extern const char *const group_titles[GROUP_COUNT];

struct flag {
  const char *name;
  const char *argument; // NULL for a switch
  const char *help;
  enum flag_group group;
  unsigned commands; // a bit for each command that takes it
  // Returns what was expected if the value is wrong, else NULL.
  const char *(*parse)(void *field, const char *value);
  size_t field; // its offset in struct request
  char letter;
  bool is_argument_optional;     // it then follows an equals sign, and is "" if it is left out
  const struct setting *setting; // set in place of `parse` where the flag stands for a variable
};

// The command's own flags, then one for each setting of the library. The last has no name.
const struct flag *all_flags(void);

bool flag_is_for(const struct flag *flag, enum command command);
bool command_starts_a_program(enum command command);

// "compare, explore". The caller frees it.
char *commands_taking(const struct flag *flag);

// If the value is wrong, `problem` (of SETTING_MAX_PROBLEM bytes) says what would be right.
bool flag_apply(const struct flag *flag, const char *value, struct request *request, char *problem);

// "-j, --jobs N". The caller frees it.
char *flag_synopsis(const struct flag *flag);

struct exit_status_info {
  const char *status; // NULL after the last
  const char *meaning;
};
extern const struct exit_status_info exit_status_table[];
