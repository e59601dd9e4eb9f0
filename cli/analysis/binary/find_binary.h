// Finds the file of a recorded module and its debug file, and makes sure that they are of the build that ran.
#pragma once

#include "cli/analysis/binary/binary.h"
#include "common/record.h"

// On failure, the error says whether it is missing or was rebuilt.
struct binary *find_binary(const char *path, const char *build_id, const struct record_module *recorded,
                           const char *sysroot, GError **error);
