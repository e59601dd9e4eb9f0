// The files that a report writes. A new format takes a file in this folder, and a row in outputs.c.
#pragma once

#include "cli/output/writers/contents.h"

// Whether the files that the options name can be written.
bool outputs_check(const struct report_options *options, GError **error);
// A file that fails does not stop the others.
bool outputs_write(const struct contents *contents, GError **error);
