// Offload bundles: the form in which clang puts device code into a program, one code object for each target.
#pragma once

#include <stddef.h>

enum { TARGET_LIST_BYTES = 512 };

// Gets the targets of one bundle, each followed by a space: "gfx1030 gfx90a:xnack- ".
typedef void bundle_visitor(const char *targets, void *context);

void bundles_visit_section(const char *section, size_t size, bundle_visitor *visit, void *context);

// The program's come first, and then its libraries' in the order in which they were loaded.
void bundles_visit_process(bundle_visitor *visit, void *context);
