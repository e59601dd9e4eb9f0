#include "shim/children/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/child_note.h"
#include "shim/base/memory.h"
#include "shim/base/process.h"

enum { MAX_ARGUMENTS = 48, MAX_FIELDS = MAX_ARGUMENTS + 5 };

static char notes_path[SETTING_MAX_TEXT + HOST_NAME_MAX + sizeof "/" CHILD_NOTES_SUFFIX];
static const char *inherited_record_dir; // may be relative, unlike the setting

// The whole NAME=VALUE. Of several, the loader takes the last.
static const char *find_variable(char *const *environment, const char *name) {
  const char *found = NULL;
  size_t length = strlen(name);
  for (; environment && *environment; environment++)
    if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
      found = *environment;
  return found;
}

static const char *value_of(char *const *environment, const char *name, const char *otherwise) {
  const char *variable = find_variable(environment, name);
  return variable ? strchr(variable, '=') + 1 : otherwise;
}

// Copies the next item of a list, or nothing if that is too long. False after the last.
static bool next_item(const char **list, const char *separators, char item[PATH_MAX]) {
  if (!*list)
    return false;
  size_t length = strcspn(*list, separators);
  *(char *)mempcpy(item, *list, length < PATH_MAX ? length : 0) = '\0';
  *list = (*list)[length] ? *list + length + 1 : NULL;
  return true;
}

// A change of user or of root can put the library out of the loader's reach.
static const char *preload_defect(const char *list, char item[PATH_MAX]) {
  while (next_item(&list, " :", item))
    if (strncmp(basename(item), "libhiperr", strlen("libhiperr")) == 0)
      return strchr(item, '/') && access(item, R_OK) != 0 ? "where it cannot read hiperr's library" : NULL;
  return "without hiperr in LD_PRELOAD";
}

// A launcher inside a run records in a subfolder.
static bool is_our_record_dir(const char *folder) {
  return strncmp(folder, settings.record_dir, strlen(settings.record_dir)) == 0 ||
         strcmp(folder, inherited_record_dir) == 0;
}

static const char *environment_defect(char *const *environment, char item[PATH_MAX]) {
  const char *defect = preload_defect(value_of(environment, "LD_PRELOAD", ""), item);
  if (!defect && !is_our_record_dir(value_of(environment, "HIPERR_RECORD_DIR", "")))
    return "without this run's HIPERR_RECORD_DIR";
  return defect;
}

static bool is_program(const char *path, struct stat *status) {
  return stat(path, status) == 0 && S_ISREG(status->st_mode) && (status->st_mode & 0111);
}

// NULL where the start will fail, as it does all along PATH for callers that search by trying.
static const char *find_program(const struct child *child, char path[PATH_MAX], struct stat *status) {
  if (!child->is_searched || strchr(child->program, '/'))
    return is_program(child->program, status) ? child->program : NULL;
  for (const char *folders = value_of(environ, "PATH", "/bin:/usr/bin"); next_item(&folders, ":", path);) {
    size_t length = strlen(path);
    if (length + strlen(child->program) + 2 > PATH_MAX)
      continue;
    stpcpy(stpcpy(path + length, length ? "/" : ""), child->program);
    if (is_program(path, status))
      return path;
  }
  return NULL;
}

static bool changes_identity(const struct stat *program) {
  return ((program->st_mode & S_ISUID) && program->st_uid != getuid()) ||
         ((program->st_mode & S_ISGID) && program->st_gid != getgid());
}

struct note {
  size_t count, bytes;
  char letters[MAX_FIELDS];
  struct iovec pieces[2 * MAX_FIELDS];
};

static void add_field(struct note *note, enum child_field field, const char *text) {
  if (!text)
    return;
  size_t at = note->count++, size = strlen(text) + 1;
  note->letters[at] = (char)field;
  note->pieces[2 * at] = (struct iovec){&note->letters[at], 1};
  note->pieces[2 * at + 1] = (struct iovec){(void *)text, size};
  note->bytes += 1 + size;
}

// Returns 0 or an errno. The C library's open, writev and close are cancellation points.
static int append(const struct note *note) {
  int file = (int)syscall(SYS_openat, AT_FDCWD, notes_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0)
    return errno;
  off_t size = lseek(file, 0, SEEK_END);
  if (size == 0)
    fchmod(file, 0666); // children of other users append too
  struct rlimit limit;
  bool would_be_killed = getrlimit(RLIMIT_FSIZE, &limit) == 0 && size + note->bytes > limit.rlim_cur;
  errno = would_be_killed ? EFBIG : ENOSPC; // the second is what a short write means
  bool is_written =
      !would_be_killed && syscall(SYS_writev, file, note->pieces, 2 * note->count) == (long)note->bytes;
  int error = is_written ? 0 : errno;
  syscall(SYS_close, file);
  return error;
}

// Too large for the stack that a program may give to the child of a clone.
struct buffers {
  char path[PATH_MAX], link[PATH_MAX], folder[PATH_MAX];
  struct note note;
};

// The descriptor's number would mean nothing to the reader of a note.
static const char *path_below_descriptor(int file, const char *below, char path[PATH_MAX]) {
  char link[] = "/proc/self/fd/##########";
  char *digit = strchr(link, '#');
  for (int rest = file; rest >= 10; rest /= 10)
    digit++;
  digit[1] = '\0';
  for (int rest = file; *digit == '#'; rest /= 10)
    *digit-- = (char)('0' + rest % 10);
  ssize_t length = readlink(link, path, PATH_MAX);
  if (length <= 0 || length + strlen(below) + 2 > PATH_MAX)
    return NULL;
  stpcpy(stpcpy(path + length, *below ? "/" : ""), below);
  return path;
}

// For a child that is followed, the reason is NULL, and the launcher only looks at the program's file.
static void write_note(const struct child *child, const char *program, const char *reason,
                       struct buffers *buffers) {
  struct note *note = &buffers->note;
  char *folder = syscall(SYS_getcwd, buffers->folder, PATH_MAX) > 0 ? buffers->folder : NULL;
  add_field(note, CHILD_REASON, reason ? reason : "");
  add_field(note, CHILD_PROGRAM, program);
  add_field(note, CHILD_FOLDER, reason || program[0] != '/' ? folder : NULL);
  add_field(note, CHILD_VARIABLE, reason ? find_variable(child->environment, "PATH") : NULL);
  add_field(note, CHILD_VARIABLE, find_variable(child->environment, "LD_LIBRARY_PATH"));
  for (size_t i = 0; reason && child->arguments && child->arguments[i] && i < MAX_ARGUMENTS; i++)
    add_field(note, CHILD_ARGUMENT, child->arguments[i + 1]);
  int error = append(note);
  // A child that is followed tells of its own failure to record, if it can.
  if (!error || (!reason && record_status_can_be_joined(settings.record_status)))
    return;
  if (program[0] != '/' && folder && strlen(folder) + strlen(program) + 2 <= PATH_MAX) {
    stpcpy(stpcpy(strchr(folder, '\0'), "/"), program);
    program = folder;
  }
  record_status_add_failure(program, reason ? error : 0);
}

static void note_child(struct child child, struct buffers *buffers) {
  if (child.program[0] != '/' && child.folder != AT_FDCWD)
    child.program = path_below_descriptor(child.folder, child.program, buffers->link);
  struct stat status;
  const char *reason = environment_defect(child.environment, buffers->path);
  const char *program = child.program ? find_program(&child, buffers->path, &status) : NULL;
  if (program && !reason && changes_identity(&status))
    reason = "setuid or setgid, for which the loader ignores LD_PRELOAD";
  if (program)
    write_note(&child, program, reason, buffers);
}

void watch_begin(void) {
  process_initialise();
  if (!settings.record_dir[0])
    return;
  inherited_record_dir = value_of(environ, "HIPERR_RECORD_DIR", settings.record_dir);
  char *host = stpcpy(stpcpy(notes_path, settings.record_dir), "/");
  gethostname(host, HOST_NAME_MAX + 1);
  stpcpy(host + strlen(host), CHILD_NOTES_SUFFIX);
}

void watch_child(const struct child *child) {
  if (!notes_path[0] || !child->program)
    return;
  int error = errno;
  struct buffers *buffers = memory_map(sizeof *buffers);
  if (buffers)
    note_child(*child, buffers);
  else
    record_status_add_failure(child->program, ENOMEM);
  memory_unmap(buffers, sizeof *buffers);
  errno = error;
}

void watch_module(const char *path) {
  struct buffers *buffers = notes_path[0] ? memory_map(sizeof *buffers) : NULL;
  if (buffers)
    write_note(&(struct child){0}, path, NULL, buffers);
  memory_unmap(buffers, sizeof *buffers);
}
