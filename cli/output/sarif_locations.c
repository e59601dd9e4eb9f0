#include "cli/output/sarif_locations.h"

#include "cli/analysis/binary/source_files.h"
#include "cli/json.h"

#include <stdlib.h>
#include <string.h>

#define ROOT_ID "SRCROOT"

struct source_root source_root_find(const struct report *report) {
  const char *given = report->options.source_root ? report->options.source_root : ".";
  g_autofree char *resolved = realpath(given, NULL);
  g_autofree char *current = g_get_current_dir();
  // A path with . or .. in it is no prefix of what a compiler records.
  g_autofree char *joined = g_build_filename(g_path_is_absolute(given) ? "/" : current,
                                             g_str_equal(given, ".") ? "" : given, "/", NULL);
  bool is_plain = !strstr(joined, "/./") && !strstr(joined, "/../");
  char *whole = resolved ? g_build_filename(resolved, "/", NULL) : g_strdup(joined);
  return (struct source_root){g_strdup(is_plain ? joined : whole), whole};
}

void source_root_clear(struct source_root *root) {
  g_free(root->as_given);
  g_free(root->resolved);
}

static json_t *artifact(const char *scheme, const char *path) {
  g_autofree char *escaped = g_uri_escape_string(path, "/", false);
  return json_pack("{ss+}", "uri", scheme, escaped);
}

json_t *source_root_ids(const struct source_root *root) {
  return json_pack("{so}", ROOT_ID, artifact("file://", root->as_given));
}

static const char *below(const char *folder, const char *path) {
  return path && g_str_has_prefix(path, folder) ? path + strlen(folder) : NULL;
}

// NULL for a file outside the root. GitHub shows nothing on a symbolic link, so those are followed.
static char *relative_path(const struct source_root *root, const char *path) {
  bool is_absolute = g_path_is_absolute(path);
  g_autofree char *whole = g_build_filename(is_absolute ? "/" : root->resolved, path, NULL);
  g_autofree char *resolved = realpath(whole, NULL);
  const char *relative = below(root->resolved, resolved);
  // A distribution's libraries have relative paths too, so such a path counts only if its file is there.
  if (!relative && (is_absolute || resolved))
    relative = below(root->resolved, whole) ? below(root->resolved, whole) : below(root->as_given, whole);
  return g_strdup(relative);
}

bool source_root_holds(const struct source_root *root, const struct frame *frame) {
  g_autofree char *relative = frame->file && frame->line ? relative_path(root, frame->file) : NULL;
  return relative;
}

const struct frame *source_root_frame(const struct source_root *root, const struct site *site,
                                      const struct frame *start) {
  bool has_started = false;
  for (size_t i = 0; i < site->frame_count + site->script_frame_count; i++) {
    const struct frame *frame =
        i < site->frame_count ? &site->frames[i] : &site->script_frames[i - site->frame_count];
    has_started |= frame == start;
    if (has_started && source_root_holds(root, frame))
      return frame;
  }
  return start;
}

static json_t *artifact_location(const struct source_root *root, const char *path) {
  g_autofree char *relative = relative_path(root, path);
  if (!relative && g_path_is_absolute(path))
    return artifact("file://", path);
  json_t *location = artifact("", relative ? relative : path + (g_str_has_prefix(path, "./") ? 2 : 0));
  json_object_set_new(location, "uriBaseId", json_string(ROOT_ID));
  return location;
}

// GitHub requires a whole region, so a frame without a line gets the start of its file.
static json_t *region(const struct frame *frame) {
  const char *source = source_files_line(frame->file, frame->line);
  int line = frame->file && frame->line ? frame->line : 1;
  json_int_t width = source && *source ? g_utf8_strlen(source, (gssize)strlen(source)) : 1;
  return json_pack("{si si si sI}", "startLine", line, "startColumn", 1, "endLine", line, "endColumn",
                   width + 1);
}

json_t *sarif_location(const struct source_root *root, const struct frame *frame) {
  const char *path = frame->file ? frame->file : frame->module ? frame->module : frame->place;
  json_t *location = json_pack("{s{so so}}", "physicalLocation", "artifactLocation",
                               artifact_location(root, path), "region", region(frame));
  if (frame->function)
    json_object_set_new(location, "logicalLocations",
                        json_pack("[{so}]", "fullyQualifiedName", json_text(frame->function)));
  return location;
}
