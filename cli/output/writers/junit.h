// The report as JUnit XML.
#pragma once

#include "cli/output/writers/contents.h"

#include <stdio.h>

// False if not everything could be written.
bool write_junit(const struct contents *contents, FILE *out);
