#include "settings.h"

#include <ctype.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FAILURE_STATUS = 125, MAX_MEMORY_MB = 1 << 20 };

static const char blanks[] = " \t\r\n";

struct settings settings;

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

static size_t read_number(const char *name, size_t fallback, size_t least, size_t most) {
  const char *text = variable(name, NULL);
  if (!text)
    return fallback;
  char *end;
  size_t number = strtoull(text, &end, 10);
  if (!isdigit((unsigned char)*text) || !is_blank(end) || number < least || number > most)
    fatal("%s is '%s', but must be a whole number from %zu to %zu", name, text, least, most);
  return number;
}

static void read_isa(void) {
  const char *text = variable("SOFTHSA_ISA", "gfx90a:sramecc+:xnack-");
  size_t length = strcspn(text, blanks);
  if (strncasecmp(text, "gfx", 3) != 0 || length > MAX_ISA_LENGTH || !is_blank(text + length))
    fatal("SOFTHSA_ISA is '%s', but must be one AMD target, such as gfx1030 or gfx90a:sramecc+:xnack-", text);
  for (size_t i = 0; i < length; i++)
    settings.isa[i] = (char)tolower((unsigned char)text[i]);
}

static size_t usable_processors(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_THREADS;
}

static void read_all(void) {
  settings.gpus = read_number("SOFTHSA_GPUS", 2, 0, MAX_GPUS);
  settings.gpu_memory = read_number("SOFTHSA_MEM_MB", 1024, 1, MAX_MEMORY_MB) << 20;
  settings.host_memory = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  settings.threads = read_number("SOFTHSA_THREADS", usable_processors(), 1, MAX_THREADS);
  settings.avx2 = read_number("SOFTHSA_AVX2", 1, 0, 1);
  settings.overcommit = read_number("SOFTHSA_OVERCOMMIT", 0, 0, 1);
  settings.log = read_number("SOFTHSA_LOG", 0, 0, 1);
  read_isa();
  if (!read_number("SOFTHSA_EXECUTE", 1, 0, 1))
    settings.why_kernels_are_skipped = "SOFTHSA_EXECUTE is 0";
  else if (strcmp(settings.isa, "gfx90a") != 0 && strncmp(settings.isa, "gfx90a:", strlen("gfx90a:")) != 0)
    settings.why_kernels_are_skipped = "SOFTHSA_ISA is not gfx90a";
}

void settings_read(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_all);
}
