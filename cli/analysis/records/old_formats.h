// The record files of earlier releases. Nothing else knows how they differ from today's.
#pragma once

#include "cli/analysis/records/record_file.h"

// As record_file_parse, for a file of any version.
struct record_file record_file_parse_any_version(const char *bytes, size_t size);
