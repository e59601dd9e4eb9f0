// What the writers of JSON share.
#ifndef HIPERR_CLI_WRITERS_JSON_VALUES_H
#define HIPERR_CLI_WRITERS_JSON_VALUES_H

#include <jansson.h>
#include <stdbool.h>

// null for NULL; bytes that are not UTF-8 become U+FFFD.
json_t *json_text(const char *text);
// Takes over the document.
bool json_write_document(json_t *document, FILE *out);

#endif
