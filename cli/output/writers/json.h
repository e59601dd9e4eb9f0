// The report as JSON.
#ifndef HIPERR_CLI_WRITERS_JSON_H
#define HIPERR_CLI_WRITERS_JSON_H

#include "cli/output/writers/contents.h"

#include <stdio.h>

// False if not everything could be written.
bool write_json(const struct contents *contents, FILE *out);

#endif
