// The settings, and the one table that yields their variables, flags and help.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/injection.h"
#include "common/record_status.h"
#include "common/text.h"

enum { EXIT_HIPERR_FAILED = 125, MAX_EXPLORE_KEYS = 8 };

enum mode { MODE_NATIVE, MODE_LEGACY, MODE_STICKY };
enum log_level { LOG_OFF, LOG_DIFFS, LOG_ERRORS, LOG_CALLS };

#define MEMORY_LIMIT_NONE UINT64_C(0)
#define MEMORY_LIMIT_DEVICE UINT64_MAX

struct settings {
  enum mode mode;
  enum log_level log;
  bool lists_allocations;
  size_t explore_key_count; // of the allocation sites that are to fail
  uint64_t explore_keys[MAX_EXPLORE_KEYS];
  struct record_status_address record_status;
  uint64_t memory_limit;
  struct injections injections;
  char log_file[SETTING_MAX_TEXT];
  char record_dir[SETTING_MAX_TEXT];
  char legacy_for[SETTING_MAX_TEXT];
};

struct setting {
  const char *variable;
  const char *flag; // without its dashes; NULL where only hiperr itself sets the variable
  const char *argument;
  const char *help;
  bool (*parse)(struct settings *settings, const char *value, char *problem);
};

extern const struct setting setting_table[];
extern const size_t setting_count;

const char *mode_name(enum mode mode);

// Gives zeroed settings their defaults.
void settings_set_defaults(struct settings *settings);

// Trims the value, and changes nothing if it is empty. If it is wrong, `problem` (of SETTING_MAX_PROBLEM
// bytes) says what would be right; the caller names the variable or the flag.
bool setting_apply(const struct setting *setting, const char *value, struct settings *settings,
                   char *problem);

// Applies every variable that is set, or prints what is wrong with one and returns false.
bool settings_read_environment(struct settings *settings);

// Whether the log file and the record folder could ever be written; if not, prints why. Creates nothing. A
// lack of permission counts only if `is_launcher`, as a program may have given up its privileges.
bool settings_check_paths(const struct settings *settings, bool is_launcher);

// Gives a sentence for each variable that looks like a setting, but is none.
void settings_visit_unknown_variables(void (*visit)(const char *sentence));

void settings_warn_of_unknown_variables(void);
