// The SOFTHSA_* variables, and the log.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_GPUS = 8, MAX_THREADS = 1024, MAX_ISA_LENGTH = 63 };

// With SOFTHSA_OVERCOMMIT, a GPU grants this many times the memory that it reports.
enum { OVERCOMMIT_FACTOR = 16 };

struct settings {
  unsigned gpus;
  size_t gpu_memory, host_memory;
  char isa[MAX_ISA_LENGTH + 1]; // empty if the process's code decides
  bool execute;
  bool checks; // exact bounds, and events for an observer
  bool races;
  unsigned threads;
  bool avx2; // the interpreter may use it
  bool overcommit;
  bool log;
};

extern struct settings settings;

// Reads them once, however often it is called, and ends the process if a value is wrong.
void settings_read(void);

// False if a value is wrong, with a line that names it in `problem`.
bool settings_parse(struct settings *into, char *problem, size_t size);

void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define log_line(...) (settings.log ? print_line(__VA_ARGS__) : (void)0)
