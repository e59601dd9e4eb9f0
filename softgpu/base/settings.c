#include "settings.h"

#include "observer.h"

#include <ctype.h>
#include <pthread.h>
#include <regex.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FAILURE_STATUS = 125, MAX_MEMORY_MB = 1 << 20 };

static const char blanks[] = " \t\r\n";

struct settings settings;
const struct softhsa_observer *_Atomic observer;

// A kernel's name may be thousands of characters long.
static void print_formatted(const char *format, va_list arguments) {
  char *line = NULL;
  bool formatted = vasprintf(&line, format, arguments) >= 0;
  fprintf(stderr, "softhsa: %s\n", formatted ? line : format);
  if (formatted)
    free(line);
}

void print_line(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_formatted(format, arguments);
  va_end(arguments);
}

void fatal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_formatted(format, arguments);
  va_end(arguments);
  // Exit handlers would call HIP, which is waiting for us.
  _exit(FAILURE_STATUS);
}

// The value from its first character that is not blank; a blank value counts as unset.
static const char *variable(const char *name, const char *fallback) {
  const char *text = secure_getenv(name);
  if (!text)
    return fallback;
  text += strspn(text, blanks);
  return *text ? text : fallback;
}

static bool is_blank(const char *text) {
  return text[strspn(text, blanks)] == '\0';
}

struct problem {
  char *text;
  size_t size;
};

static size_t read_number(struct problem problem, const char *name, size_t fallback, size_t least,
                          size_t most) {
  const char *text = variable(name, NULL);
  if (!text)
    return fallback;
  char *end;
  size_t number = strtoull(text, &end, 10);
  if (!isdigit((unsigned char)*text) || !is_blank(end) || number < least || number > most)
    snprintf(problem.text, problem.size, "%s is '%.100s', but must be a whole number from %zu to %zu", name,
             text, least, most);
  return number;
}

static void read_isa(struct problem problem, char isa[MAX_ISA_LENGTH + 1]) {
  static const char target[] = "^gfx([6-9]|1[0-9])[0-9][0-9a-f](:(sramecc|xnack)[+-]){0,2}[ \t\r\n]*$";
  const char *text = variable("SOFTHSA_ISA", NULL);
  regex_t pattern;
  if (!text || regcomp(&pattern, target, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
    return;
  if (regexec(&pattern, text, 0, NULL, 0) != 0)
    snprintf(problem.text, problem.size,
             "SOFTHSA_ISA is '%.100s', but must be one AMD target, such as gfx942 or gfx90a:sramecc+:xnack-",
             text);
  else
    for (size_t i = 0; i < strcspn(text, blanks); i++)
      isa[i] = (char)tolower((unsigned char)text[i]);
  regfree(&pattern);
}

static size_t usable_processors(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_THREADS;
}

bool settings_parse(struct settings *into, char *text, size_t size) {
  struct problem problem = {text, size};
  *text = '\0';
  *into = (struct settings){
      .gpus = read_number(problem, "SOFTHSA_GPUS", 2, 0, MAX_GPUS),
      .gpu_memory = read_number(problem, "SOFTHSA_MEM_MB", 1024, 1, MAX_MEMORY_MB) << 20,
      .host_memory = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
      .execute = read_number(problem, "SOFTHSA_EXECUTE", 1, 0, 1),
      .checks = read_number(problem, "SOFTHSA_CHECKS", 1, 0, 1),
      .races = read_number(problem, "SOFTHSA_RACES", 0, 0, 1),
      .threads = read_number(problem, "SOFTHSA_THREADS", usable_processors(), 1, MAX_THREADS),
      .avx2 = read_number(problem, "SOFTHSA_AVX2", 1, 0, 1),
      .overcommit = read_number(problem, "SOFTHSA_OVERCOMMIT", 0, 0, 1),
      .log = read_number(problem, "SOFTHSA_LOG", 0, 0, 1),
  };
  read_isa(problem, into->isa);
  if (!*text && into->races && !(into->checks && into->execute))
    snprintf(text, size, "SOFTHSA_RACES is '1', but must be 0 if SOFTHSA_CHECKS or SOFTHSA_EXECUTE is");
  return !*text;
}

static void read_or_exit(void) {
  char problem[256];
  if (!settings_parse(&settings, problem, sizeof problem))
    fatal("%s", problem);
}

void settings_read(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_or_exit);
}
