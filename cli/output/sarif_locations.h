// Where a SARIF result points.
#pragma once

#include "cli/analysis/findings/report.h"

#include <jansson.h>

struct source_root {
  // Each ends in a slash. The compiler may have seen the root with or without its symbolic links.
  char *as_given, *resolved;
};

struct source_root source_root_find(const struct report *report);
void source_root_clear(struct source_root *root);
// The value of "originalUriBaseIds".
json_t *source_root_ids(const struct source_root *root);

bool source_root_holds(const struct source_root *root, const struct frame *frame);
// An annotation can only be shown on the project's own files, so this is the first frame in one of those from
// `start` outwards, or else `start`.
const struct frame *source_root_frame(const struct source_root *root, const struct site *site,
                                      const struct frame *start);
json_t *sarif_location(const struct source_root *root, const struct frame *frame);
