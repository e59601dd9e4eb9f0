#include "cli/run/environment/folders.h"

#include <errno.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/message.h"

static char *scratch;

static char *new_folder(const char *parent, const char *prefix, const char *purpose) {
  char *real = g_mkdir_with_parents(parent, 0777) == 0 ? realpath(parent, NULL) : NULL;
  char *path = real ? g_strdup_printf("%s/%s-XXXXXX", real, prefix) : NULL;
  if (!path || !g_mkdtemp(path))
    fail("cannot make a folder for %s in '%s': %s", purpose, parent, g_strerror(errno));
  free(real);
  return path;
}

const char *scratch_folder(void) {
  if (!scratch) {
    g_autofree char *parent = realpath(g_get_tmp_dir(), NULL);
    bool usable = parent && !strpbrk(parent, UNSAFE_IN_PRELOAD);
    scratch = new_folder(usable ? parent : "/tmp", "hiperr", "temporary files");
    chmod(scratch, 0711);
    atexit(remove_scratch_folder);
  }
  return scratch;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
  (void)status, (void)kind, (void)position;
  remove(path);
  return 0;
}

void remove_folder(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void remove_scratch_folder(void) {
  if (scratch)
    remove_folder(scratch);
  g_clear_pointer(&scratch, g_free);
}

// The command may turn into another user. In the scratch folder, which nobody else can list, that user needs
// the folder's name, which only the command is told.
char *new_record_folder(const char *parent, const char *prefix) {
  char *path = new_folder(*parent ? parent : scratch_folder(), prefix, "records");
  struct stat model = {.st_mode = S_ISVTX | 0733};
  if (*parent)
    stat(parent, &model);
  chmod(path, (model.st_mode & ALLPERMS) | S_IRWXU);
  return path;
}
