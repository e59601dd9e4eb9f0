// The report formats. Adding one takes a file here, and a row in outputs.c.
#ifndef HIPERR_CLI_REPORT_WRITERS_H
#define HIPERR_CLI_REPORT_WRITERS_H

#include "cli/report/state.h"

#include <jansson.h>

enum { JSON_REPORT_VERSION = 1 };

// Whether the files that the options name can be written.
bool outputs_check(const struct report_options *options, GError **error);

// Each returns false if it could not write everything.
bool write_json(struct report *report, FILE *out);
bool write_junit(struct report *report, FILE *out);
bool write_sarif(struct report *report, FILE *out);

// A finding as the terminal shows it, without colour. It is safe to print.
char *finding_text(const struct finding *finding);

// null for NULL; bytes that are not UTF-8 become U+FFFD.
json_t *json_text(const char *text);
// Takes over the document.
bool json_write_document(json_t *document, FILE *out);

#endif
