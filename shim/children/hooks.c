// The C library's ways to start a program. Each is watched, and then goes on unchanged. All need a hook of
// their own, as the C library's calls to itself cannot be interposed.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim/children/watch.h"
#include "shim/kernels/observer.h"
#include "shim/loader/loader.h"

#define HOOK __attribute__((visibility("default")))
#define FORWARDED(X) \
  X(execv)           \
  X(execve) X(execveat) X(execvp) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.

#if !__GLIBC_PREREQ(2, 34)
int execveat(int folder, const char *path, char *const arguments[], char *const environment[], int flags);
#endif

#define DECLARE(name) __typeof__(name) *(name);
static struct functions { FORWARDED(DECLARE) } next_functions;

// Before glibc 2.36, RTLD_NEXT gives the oldest version, which hands a file that is no program to the shell.
static void *newest_spawn(const char *name, void *next) {
  bool is_oldest = next == loader_look_up(RTLD_NEXT, name, "GLIBC_2.2.5");
  return is_oldest ? loader_look_up(RTLD_NEXT, name, "GLIBC_2.15") : next;
}

static void begin(void) {
#define FIND(name) next_functions.name = (__typeof__(name) *)loader_find_next(#name);
  FORWARDED(FIND)
  next_functions.posix_spawn = newest_spawn("posix_spawn", next_functions.posix_spawn);
  next_functions.posix_spawnp = newest_spawn("posix_spawnp", next_functions.posix_spawnp);
  watch_begin();
}

// At load, since the child of a fork cannot ask the loader. An earlier constructor may need them sooner.
__attribute__((constructor)) static void begin_once(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, begin);
}

static const struct functions *watched(const char *program, bool is_searched, char *const *arguments,
                                       char *const *environment) {
  begin_once();
  watch_child(&(struct child){program, AT_FDCWD, is_searched, arguments, environment});
  return &next_functions;
}

static const struct functions *watched_shell(const char *command) {
  return watched(command ? "/bin/sh" : NULL, false, (char *[]){"sh", "-c", (char *)command, NULL}, environ);
}

static const struct functions *watched_exec(const char *program, bool is_searched, char *const *arguments,
                                            char *const *environment) {
  observer_before_ending();
  return watched(program, is_searched, arguments, environment);
}

static const struct functions *watched_at(int file, const char *below, char *const *arguments,
                                          char *const *environment) {
  observer_before_ending();
  begin_once();
  watch_child(&(struct child){below, file, false, arguments, environment});
  return &next_functions;
}

HOOK int execv(const char *path, char *const arguments[]) {
  return watched_exec(path, false, arguments, environ)->execv(path, arguments);
}

HOOK int execve(const char *path, char *const arguments[], char *const environment[]) {
  return watched_exec(path, false, arguments, environment)->execve(path, arguments, environment);
}

HOOK int execvp(const char *name, char *const arguments[]) {
  return watched_exec(name, true, arguments, environ)->execvp(name, arguments);
}

HOOK int execvpe(const char *name, char *const arguments[], char *const environment[]) {
  return watched_exec(name, true, arguments, environment)->execvpe(name, arguments, environment);
}

HOOK int fexecve(int file, char *const arguments[], char *const environment[]) {
  return watched_at(file, "", arguments, environment)->fexecve(file, arguments, environment);
}

HOOK int execveat(int folder, const char *path, char *const arguments[], char *const environment[],
                  int flags) {
  const struct functions *next = watched_at(folder, path, arguments, environment);
  return next->execveat ? next->execveat(folder, path, arguments, environment, flags)
                        : (int)syscall(SYS_execveat, folder, path, arguments, environment, flags);
}

HOOK int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                     const posix_spawnattr_t *attributes, char *const arguments[],
                     char *const environment[]) {
  return watched(path, false, arguments, environment)
      ->posix_spawn(pid, path, actions, attributes, arguments, environment);
}

HOOK int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                      const posix_spawnattr_t *attributes, char *const arguments[],
                      char *const environment[]) {
  return watched(name, true, arguments, environment)
      ->posix_spawnp(pid, name, actions, attributes, arguments, environment);
}

HOOK int system(const char *command) {
  return watched_shell(command)->system(command);
}

HOOK FILE *popen(const char *command, const char *mode) {
  return watched_shell(command)->popen(command, mode);
}

enum list_form { LIST_PLAIN, LIST_SEARCHED, LIST_WITH_ENVIRONMENT };

static int execute_list(enum list_form form, const char *program, const char *first, va_list rest) {
  size_t count = 1;
  va_list counted;
  va_copy(counted, rest);
  while (va_arg(counted, char *))
    count++;
  va_end(counted);

  char *arguments[count + 1];
  arguments[0] = (char *)first;
  for (size_t i = 1; i <= count; i++)
    arguments[i] = va_arg(rest, char *);
  if (form == LIST_WITH_ENVIRONMENT)
    return execve(program, arguments, va_arg(rest, char **));
  return form == LIST_SEARCHED ? execvp(program, arguments) : execv(program, arguments);
}

#define LIST_HOOK(name, form)                                  \
  HOOK int name(const char *program, const char *first, ...) { \
    va_list rest;                                              \
    va_start(rest, first);                                     \
    int result = execute_list(form, program, first, rest);     \
    va_end(rest);                                              \
    return result;                                             \
  }

LIST_HOOK(execl, LIST_PLAIN)
LIST_HOOK(execlp, LIST_SEARCHED)
LIST_HOOK(execle, LIST_WITH_ENVIRONMENT)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
