#include "cli/output/output.h"

#include "cli/input.h"
#include "cli/output/formats.h"
#include "cli/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const struct format {
  const char *option;
  size_t path_field;
  bool (*write)(const struct report *report, FILE *out);
} formats[] = {
    {"--json", offsetof(struct report_options, json), write_json},
    {"--junit", offsetof(struct report_options, junit), write_junit},
    {"--sarif", offsetof(struct report_options, sarif), write_sarif},
};

static const char *path_of(const struct format *format, const struct report_options *options) {
  return *(const char *const *)((const char *)options + format->path_field);
}

static bool cannot_write(const struct format *format, const char *path, int problem, GError **error) {
  return refuse(error, "%s: cannot write %s: %s", format->option, path, g_strerror(problem));
}

// 0, or the errno that opening it for writing would give.
static int write_problem(const char *path) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return EISDIR;
  if (!access(path, W_OK))
    return 0;
  if (errno != ENOENT || !*path)
    return errno;
  g_autofree char *folder = g_path_get_dirname(path);
  return access(folder, W_OK | X_OK) ? errno : 0;
}

// The file need not exist yet, but its folder does.
static char *resolve_path(const char *path) {
  char *resolved = realpath(path, NULL);
  if (resolved)
    return resolved;
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *resolved_folder = realpath(folder, NULL);
  return g_build_filename(resolved_folder ? resolved_folder : folder, file_name(path), NULL);
}

static bool is_same_path(const char *a, const char *b) {
  if (!a || !b)
    return false;
  // /dev/stdout and /dev/stderr may well lead to one terminal or log.
  if (g_str_has_prefix(a, "/dev/"))
    return g_str_equal(a, b);
  g_autofree char *whole_a = resolve_path(a);
  g_autofree char *whole_b = resolve_path(b);
  return g_str_equal(whole_a, whole_b);
}

// The option whose file this output would destroy, or NULL. A JSON report may renew its own baseline.
static const char *clashing_option(const struct format *format, const struct report_options *options) {
  const char *path = path_of(format, options);
  for (const struct format *earlier = formats; earlier < format; earlier++)
    if (is_same_path(path, path_of(earlier, options)))
      return earlier->option;
  if (format->write != write_json && is_same_path(path, options->baseline))
    return "--baseline";
  return is_same_path(path, options->suppressions) ? "--suppressions" : NULL;
}

bool outputs_check(const struct report_options *options, GError **error) {
  for (const struct format *format = formats; format < formats + G_N_ELEMENTS(formats); format++) {
    const char *path = path_of(format, options);
    if (!path)
      continue;
    int problem = write_problem(path);
    if (problem)
      return cannot_write(format, path, problem, error);
    const char *other = clashing_option(format, options);
    if (other)
      return refuse(error, "%s would overwrite %s, the file of %s", format->option, path, other);
  }
  return true;
}

bool outputs_write(const struct report *report, GError **error) {
  bool all_written = true;
  for (const struct format *format = formats; format < formats + G_N_ELEMENTS(formats); format++) {
    const char *path = path_of(format, &report->options);
    if (!path)
      continue;
    if (is_same_path(path, report->options.baseline) && !report_is_whole(report)) {
      all_written =
          all_written && refuse(error, "%s: the baseline %s is kept, as hiperr did not see a whole run",
                                format->option, path);
      continue;
    }
    // /dev/stdout may lead to a file that holds the command's output.
    FILE *out = fopen(path, g_str_has_prefix(path, "/dev/std") ? "ae" : "we");
    bool written = out && format->write(report, out);
    if (out && fclose(out))
      written = false;
    if (!written && all_written)
      all_written = cannot_write(format, path, errno, error);
  }
  return all_written;
}
