// The report as JUnit XML.
#ifndef HIPERR_CLI_WRITERS_JUNIT_H
#define HIPERR_CLI_WRITERS_JUNIT_H

#include "cli/output/writers/contents.h"

#include <stdio.h>

// False if not everything could be written.
bool write_junit(const struct contents *contents, FILE *out);

#endif
