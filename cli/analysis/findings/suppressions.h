// Suppression files, in the sanitizers' kind:pattern syntax.
#pragma once

#include "cli/analysis/findings/finding.h"

// NULL if a line is malformed. `path` is for messages.
struct suppressions *suppressions_parse(const char *path, const char *text, size_t size, GError **error);
struct suppressions *suppressions_read(const char *path, GError **error);
void suppressions_free(struct suppressions *suppressions);

// Marks every line that matches as used.
bool suppressions_match(struct suppressions *suppressions, const struct incident *incident);

// Adds "PATH:LINE: unused suppression: TEXT", interned, for each line that has matched nothing.
void suppressions_list_unused(const struct suppressions *suppressions, GPtrArray *messages);

// The lines, interned and in alphabetical order, that suppress these findings and no unrelated ones. Where
// there is no such line, a comment says so.
GPtrArray *suppressions_for(const GPtrArray *findings);
